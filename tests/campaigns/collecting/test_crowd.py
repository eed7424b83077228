"""The open link."""

from collections import Counter

import pytest

from campaigns.collecting import crowd, raters
from campaigns.collecting.states import set_state
from campaigns.planning import shares
from campaigns.ratings.judgements import ratings_of
from tests.browser.steps import read_csv
from tests.builders import ApiClient, make_campaign, make_testset, rate
from tests.campaigns.answers import work


@pytest.fixture
def campaign(project):
    return make_campaign(make_testset(project, 12), raters=0, crowd_size=3, controls=0.2)


def enter(client, campaign, worker):
    return client.post(f"/c/{campaign.crowd_token}/", {"worker": worker})


def code(rater):
    return ApiClient(rater.token).get("/api/v1/rate/code/").json()["code"]


def test_workers_get_equal_shares_and_each_a_code_at_the_end(campaign, editor):
    for name in "abc":
        worker = crowd.join(campaign, name)
        assert code(worker) is None
        work(worker, most=9)
        assert code(worker) is None
        work(worker)
        assert code(worker) == code(worker) is not None
    assert Counter(r.rater for r in ratings_of(campaign)) == dict.fromkeys("abc", 10)
    rows = read_csv(editor.get(f"/campaigns/{campaign.pk}/workers.csv").getvalue())
    assert len({row["code"] for row in rows}) == 3


@pytest.mark.parametrize(("size", "plan"), [(10, {}), (35, {"controls": 0.1})])
def test_workers_who_come_one_after_another_fill_every_seat(project, size, plan):
    plan |= {"crowd_size": 5, "raters_per_item": 2}
    campaign = make_campaign(make_testset(project, size), raters=0, **plan)
    loads = [len(rate(crowd.join(campaign, name))) for name in "abcde"]
    assert sum(loads) == campaign.planned and max(loads) - min(loads) <= 1


def test_nobody_joins_while_all_that_is_left_is_in_other_hands(campaign):
    crowd.set_limit(campaign, 9)
    for name in "abc":
        work(crowd.join(campaign, name), most=1)
    with pytest.raises(crowd.Full):
        crowd.join(campaign, "d")


@pytest.mark.parametrize("name", ["worker", "PROLIFIC_PID", "workerId"])
def test_the_link_takes_the_id_but_looking_at_it_takes_no_place(campaign, client, name):
    assert 'value="A1B2"' in client.get(f"/c/{campaign.crowd_token}/?{name}=A1B2").text
    assert not campaign.participants.exists()


def test_a_worker_comes_back_to_their_place_when_all_are_taken(campaign, client):
    links = [enter(client, campaign, name).url for name in "abc"]
    assert "No place is free" in enter(client, campaign, "d").text
    assert enter(client, campaign, " A ").url == links[0]


def test_the_door_says_when_it_admits_nobody_new(campaign, client):
    address = f"/c/{campaign.crowd_token}/"
    assert "no new workers" not in client.get(address).text
    set_state(campaign, "paused")
    assert "try again later" in enter(client, campaign, "a").text
    set_state(campaign, "open")
    for name in "abc":
        enter(client, campaign, name)
    page = client.get(address).text
    assert "no new workers" in page and 'name="worker"' in page
    assert "return the task" in enter(client, campaign, "d").text


def test_a_dropout_is_replaced(campaign, client):
    dropout, *others = (crowd.join(campaign, name) for name in "abc")
    work(dropout, most=1)
    for worker in others:
        work(worker)
    raters.revoke(dropout)
    assert "cannot be used" in enter(client, campaign, "a").text
    work(crowd.join(campaign, "d"))
    assert sum(r.kind == "system" for r in ratings_of(campaign)) == 24


def test_the_link_never_leads_to_an_invited_raters_page(campaign, client):
    shares.add_raters(campaign, ["expert"])
    assert "cannot be used" in enter(client, campaign, "Expert").text


@pytest.mark.parametrize("worker", ["", "{{%PROLIFIC_PID%}}", "x" * 121, "a\0b"])
def test_a_bad_id_is_refused(campaign, client, worker):
    assert "Copy your id" in enter(client, campaign, worker).text
    assert not campaign.participants.exists()


def test_only_an_open_campaign_with_a_crowd_admits_workers(campaign, client, project):
    assert enter(client, make_campaign(campaign.testset), "a").status_code == 404
    set_state(campaign, "paused")
    assert "No place is free" in enter(client, campaign, "a").text


def test_a_fixed_code_stays_secret_until_it_is_earned(project, client):
    campaign = make_campaign(make_testset(project), raters=0, crowd_size=1, crowd_code="C0FFEE")
    worker = crowd.join(campaign, "a")
    work(worker, most=2)
    assert code(worker) is None and "C0FFEE" not in client.get(worker.get_absolute_url()).text
    set_state(campaign, "closed")
    assert code(worker) == "C0FFEE"
