from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

import pytest
from django.db import connection

from campaigns.collecting import raters, redealing
from campaigns.collecting.progress import progress
from campaigns.models import Judgement
from campaigns.ratings.judgements import ratings_of
from tests.builders import ApiClient, make_campaign, make_testset
from tests.running_site import wait_for
from tests.scheduling import sweep


def simulated_rater(token):
    api, random = ApiClient(token), Random(1)
    try:
        item = api.get("/api/v1/rate/next/").data
        while item:
            body = {"key": "k", "scores": [random.randint(0, 6) for _ in item["candidates"]]}
            for status in [201, 200] if random.random() < 0.1 else [201]:
                reply = api.post(f"/api/v1/rate/{item['assignment']}/", body)
                assert reply.status_code == status
            item = reply.json()["next"]
    finally:
        connection.close()


@pytest.mark.parametrize("size", sweep([200, 1000], short=1))
def test_twelve_raters_at_once_cover_the_items_as_planned(transactional_db, project, size):
    testset = make_testset(project, size)
    campaign = make_campaign(testset, "sxs-adequacy", raters=12, raters_per_item=2)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(simulated_rater, campaign.participants.values_list("token", flat=True)))
    ratings = list(ratings_of(campaign))
    planned = {(n + 1, system): 2 for n in range(size) for system in ("alpha", "beta")}
    assert Counter((r.segment, r.system) for r in ratings) == planned
    assert len({(r.rater, r.segment, r.system) for r in ratings}) == len(ratings)
    assert Judgement.objects.count() == campaign.planned == 2 * size
    assert len({r.rater for r in ratings}) == 12


@pytest.mark.parametrize("dealing", ["pool", "shares"])
def test_seats_are_dealt_again_while_raters_work(transactional_db, project, dealing):
    plan = {"raters": 6, "raters_per_item": 2, "dealing": dealing}
    campaign = make_campaign(make_testset(project, 60), **plan)
    everyone = list(campaign.participants.all())
    with ThreadPoolExecutor(6) as pool:
        working = pool.map(simulated_rater, [rater.token for rater in everyone])
        wait_for(lambda: Judgement.objects.count() > 20, "the first ratings")
        raters.exclude(everyone[0], "Simulated")
        raters.set_cap(everyone[1], 10)
        list(working)
    redealing.finish_settling()  # The worker does so after a late answer has filled a maximum.
    for rater in everyone:
        simulated_rater(rater.token)
    counting = [r for r in ratings_of(campaign) if r.rater != everyone[0].name]
    seats = Counter((r.segment, r.system) for r in counting)
    assert len(seats) == 120 and min(seats.values()) == 2
    assert len(counting) <= 241  # The capped rater's last answer can be a late one.
    assert progress(campaign).filled == 240
    assert not campaign.participants.filter(screens_left__gt=0).exists()
