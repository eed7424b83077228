"""The rater's API."""

import json
from collections import Counter

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from campaigns.collecting import raters
from campaigns.collecting.progress import progress
from campaigns.collecting.seats import LEASE
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Judgement
from campaigns.planning import shares
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from tests.builders import ApiClient, make_campaign, make_testset, rate


class Rater:
    def __init__(self, participant):
        self.row, self.api = participant, ApiClient(participant.token)

    def next(self):
        return self.api.get("/api/v1/rate/next/")

    def send(self, item, scores=(50,), key="key", **more):
        body = json.dumps({"key": key, "scores": scores, **more})
        path = f"/api/v1/rate/{item['assignment']}/"
        return self.api.post(path, body, content_type="application/json")


@pytest.fixture
def campaign(project):
    return make_campaign(make_testset(project, 2))


@pytest.fixture
def one(campaign):
    return Rater(campaign.participants.first())


@pytest.fixture
def other(campaign):
    return Rater(campaign.participants.last())


def test_a_retry_is_stored_once(one):
    item = one.next().json()
    assert one.next().json() == item
    first, retry = one.send(item), one.send(item)
    assert (first.status_code, retry.status_code) == (201, 200)
    assert first.json() == retry.json()
    assert Judgement.objects.count() == 1


def test_the_newest_revision_counts_and_a_late_retry_does_not_undo_it(campaign, one):
    item = one.next().json()
    for key, score in (("a", 10), ("b", 90), ("a", 10)):
        one.send(item, [score], key, seconds=3)
    assert [(r.score, r.seconds) for r in ratings_of(campaign)] == [(90, 6)]
    assert Judgement.objects.count() == 2
    assert one.api.get("/api/v1/rate/answered/1/").json()["answer"]["scores"] == [90]


@pytest.mark.parametrize(
    "scores", [[101], [-1], [1.5], ["5"], [True], [None], [], [1, 2], 5, [float("nan")], [10**400]]
)
def test_a_bad_score_is_refused(one, scores):
    assert one.send(one.next().json(), scores).status_code == 400
    assert not Judgement.objects.exists()


def test_nobody_answers_for_another_rater(one, other):
    assert other.send(one.next().json()).status_code == 404


@pytest.mark.parametrize("number", [2**31, 2**63 - 1, 2**63, 10**30])
def test_an_id_too_large_for_the_database_is_not_found(one, number):
    assert one.send({"assignment": number}).status_code == 404
    assert one.api.get(f"/api/v1/rate/{number}/page/").status_code == 404
    assert one.api.get(f"/api/v1/rate/answered/{number}/").status_code == 404


def test_a_paused_campaign_takes_the_open_answer_and_a_closed_one_does_not(campaign, one):
    item = one.next().json()
    set_state(campaign, "paused")
    assert one.next().status_code == 409
    assert one.send(item).json()["next"] is None
    set_state(campaign, "closed")
    assert one.send(item, key="new").status_code == 409
    assert one.send(item).status_code == 200
    assert Judgement.objects.count() == 1


def test_an_older_tabs_pause_button_leaves_a_closed_campaign_closed(campaign, editor):
    set_state(campaign, "closed")
    page = editor.post(f"/campaigns/{campaign.pk}/state/", {"state": "paused"}, follow=True)
    campaign.refresh_from_db()
    assert campaign.state == "closed" and b"closed meanwhile" in page.content


def test_a_revoked_rater_is_shut_out_and_their_items_go_to_others(campaign, client, one, other):
    one.send(one.next().json())
    raters.revoke(one.row)
    assert one.next().status_code == 401
    assert client.get(one.row.get_absolute_url()).status_code == 404
    assert len(rate(other.row)) == 3
    assert set(Counter((r.segment, r.system) for r in ratings_of(campaign)).values()) == {1}


def test_a_campaign_that_is_being_deleted_takes_no_answer(campaign, client, one):
    item = one.next().json()
    Campaign.objects.update(state=Campaign.State.DELETING)
    assert one.send(item).status_code == 401
    assert client.get(one.row.get_absolute_url()).status_code == 404


def test_an_abandoned_item_returns_to_the_pool_and_a_late_answer_is_kept(campaign, one, other):
    item = one.next().json()
    assert len(rate(other.row)) == 2
    campaign.participants.update(last_seen=timezone.now() - 2 * LEASE)
    assert len(rate(other.row)) == 2
    assert one.send(item).status_code == 201
    assert len(list(ratings_of(campaign))) == 5


def test_seats_that_only_a_new_rater_can_fill_are_stranded(project):
    campaign = make_campaign(make_testset(project, 6, ["alpha"]), raters=3, raters_per_item=2)
    one, other, last = campaign.participants.all()
    rate(one, most=4)
    raters.set_cap(one, 4)
    assert progress(campaign).stranded == 0
    raters.revoke(other)
    assert len(rate(last)) == 6
    assert progress(campaign).stranded == 2


def test_a_cap_stops_a_rater_and_a_new_rater_takes_the_rest(campaign, one, other):
    for rater in (one, other):
        raters.set_cap(rater.row, 1)
        assert len(rate(rater.row)) == 1
    assert one.next().status_code == 204
    assert progress(campaign).stranded == 2
    (added,) = shares.add_raters(campaign, ["late"])
    assert len(rate(added)) == 2


@pytest.mark.parametrize(
    ("plan", "items"),
    [
        ({}, 12),
        ({"dealing": "shares"}, 12),
        ({"cap": 12}, 12),
        ({"cap": 16, "controls": 0.25}, 16),
        ({"cap": 12, "by_document": True}, 12),
        ({"controls": 0.25}, 16),
        ({"by_document": True}, 12),
        ({"protocol": "sxs-adequacy"}, 6),
    ],
)
def test_saving_and_getting_the_next_takes_at_most_ten_queries(project, plan, items):
    rater = Rater(make_campaign(make_testset(project), raters=1, **plan).participants.get())
    item, counts = rater.next().json(), []
    while item:
        with CaptureQueriesContext(connection) as queries:
            item = rater.send(item, [1] * len(item["candidates"])).json()["next"]
        counts.append(len(queries))  # With the two that begin and end the transaction.
    assert len(counts) == items and max(counts) <= 10


@pytest.mark.parametrize("protocol", protocols())
def test_nothing_sent_to_a_rater_names_a_system(project, client, protocol):
    campaign = make_campaign(make_testset(project), protocol, name="alpha against beta")
    rater = Rater(campaign.participants.first())
    sent = rater.next().content + client.get(rater.row.get_absolute_url()).content
    assert b"alpha" not in sent and b"beta" not in sent
    assert (b"source sentence" in sent) == (campaign.settings.against == "source")
