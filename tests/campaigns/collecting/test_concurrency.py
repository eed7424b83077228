from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from random import Random

from django.db import connection

from campaigns.models import Judgement
from campaigns.ratings.judgements import ratings_of
from tests.builders import ApiClient, make_campaign, make_testset


def simulated_rater(token):
    api, random = ApiClient(token), Random(1)
    try:
        item = api.get("/api/v1/rate/next/").json()
        while item:
            body = {"key": "k", "scores": [random.randint(0, 6) for _ in item["candidates"]]}
            for status in [201, 200] if random.random() < 0.1 else [201]:
                reply = api.post(f"/api/v1/rate/{item['assignment']}/", body)
                assert reply.status_code == status
            item = reply.json()["next"]
    finally:
        connection.close()


def test_twelve_raters_at_once_cover_a_thousand_items_as_planned(transactional_db, project):
    testset = make_testset(project, 1000)
    campaign = make_campaign(testset, "sxs-adequacy", raters=12, raters_per_item=2)
    with ThreadPoolExecutor(12) as pool:
        list(pool.map(simulated_rater, campaign.participants.values_list("token", flat=True)))
    ratings = list(ratings_of(campaign))
    planned = {(segment, system): 2 for segment in range(1, 1001) for system in ("alpha", "beta")}
    assert Counter((r.segment, r.system) for r in ratings) == planned
    assert len({(r.rater, r.segment, r.system) for r in ratings}) == len(ratings)
    assert Judgement.objects.count() == campaign.planned == 2000
    assert len({r.rater for r in ratings}) == 12
