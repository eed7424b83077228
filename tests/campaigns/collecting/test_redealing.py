"""Shares, and what happens to seats when raters leave, are capped or are excluded."""

from collections import Counter
from itertools import permutations

import pytest
from django.db import connection

from campaigns.collecting import answers, crowd, raters, redealing, reserving
from campaigns.collecting.blinding import progress_for_rater
from campaigns.collecting.progress import progress
from campaigns.models import Campaign
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from tests.builders import ApiClient, make_campaign, make_testset, rate
from tests.campaigns.answers import work


@pytest.fixture
def shares(project):
    return make_campaign(make_testset(project, 12), raters=3, dealing="shares")


def everyone(campaign):
    return list(campaign.participants.all())


def amounts(campaign):
    return [rater.share_screens for rater in everyone(campaign)]


def counts(campaign):
    found = progress(campaign)
    return found.filled, found.flagged, found.stranded, found.planned


def test_a_quick_rater_does_their_own_share_and_its_count_stands_still(shares):
    quick = everyone(shares)[0]
    api = ApiClient(quick.token)
    item, seen = api.get("/api/v1/rate/next/").json(), []
    while item:
        reply = api.post(f"/api/v1/rate/{item['assignment']}/", {"key": "k", "scores": [1]}).json()
        item = reply["next"]
        seen.append((reply["progress"]["done"], reply["progress"]["expected"]))
    assert seen == [(done, 8) for done in range(1, 9)]
    assert [len(rate(rater)) for rater in everyone(shares)] == [0, 8, 8]


def test_a_dropouts_rest_is_divided_and_they_get_no_more(shares):
    dropout, *others = everyone(shares)
    rate(dropout, most=2)
    assert redealing.move_rest(dropout, others) == 6
    assert amounts(shares) == [2, 11, 11]
    rate(others[0])
    raters.exclude(others[0], "Simulated")
    assert len(rate(others[1])) == 22 and not rate(dropout)
    assert counts(shares) == (24, 0, 0, 24)


def test_part_of_a_share_goes_to_a_new_rater(shares):
    (new,) = raters.add(shares, ["new"])
    assert not rate(new)
    assert redealing.move_rest(everyone(shares)[0], [new], screens=4) == 4
    assert amounts(shares) == [4, 8, 8, 4]
    assert [len(rate(rater)) for rater in everyone(shares)] == [4, 8, 8, 4]


def test_what_the_others_have_already_stays_with_its_rater(project):
    campaign = make_campaign(make_testset(project), dealing="shares", raters_per_item=2)
    one, other = everyone(campaign)
    rate(one, most=1)
    assert redealing.move_rest(one, [other]) == 0
    assert len(rate(one)) == 11 and one.cap is None


def test_a_rest_goes_only_to_raters_who_can_work(shares):
    one, revoked, _ = everyone(shares)
    raters.revoke(revoked)
    for to in ([], [one], [revoked]):
        with pytest.raises(InputError):
            redealing.move_rest(one, to)
    assert amounts(shares) == [12, 0, 12]


@pytest.mark.parametrize("order", list(permutations(range(3), 2)), ids=str)
@pytest.mark.parametrize("dealing", ["pool", "shares"])
def test_the_advised_cap_fills_every_seat_whoever_comes_first(project, dealing, order):
    plan = {"raters": 3, "raters_per_item": 2, "cap": 8, "dealing": dealing}
    campaign = make_campaign(make_testset(project, 6), **plan)
    for index in (*order, 0, 1, 2):
        rate(everyone(campaign)[index])
    assert set(Counter((r.segment, r.system) for r in ratings_of(campaign)).values()) == {2}
    assert counts(campaign) == (24, 0, 0, 24)


@pytest.mark.parametrize("is_set_before", [True, False])
def test_a_capped_raters_pages_come_free_at_once(project, is_set_before):
    campaign = make_campaign(make_testset(project, 3, "abc"), by_document=True)
    capped, other = everyone(campaign)
    if not is_set_before:
        rate(capped, most=1)
    raters.set_cap(capped, 2)
    rate(capped, most=1)
    assert len(rate(other)) == 6
    rate(capped)
    assert [rater.done for rater in everyone(campaign)] == [3, 6]


def test_a_late_answer_that_reaches_the_cap_counts_and_frees_the_rest(shares):
    one, *others = everyone(shares)
    late = answers.next_item(one)
    raters.set_cap(one, 0)
    raters.set_cap(one, 1)
    raters.revoke(others[0])
    assert everyone(shares)[0].screens_left == 1
    assert answers.submit(one, late.pk, answers.Submission("late", {"scores": [1]})).next is None
    redealing.finish_settling()
    assert amounts(shares)[0] == 1 and counts(shares) == (1, 0, 0, 24)
    rate(others[1])
    assert counts(shares) == (24, 0, 0, 24)


@pytest.mark.parametrize("dealing", ["pool", "shares"])
def test_an_excluded_rater_gets_no_more_and_their_seats_are_dealt_again(project, dealing):
    campaign = make_campaign(make_testset(project), dealing=dealing)
    careless, careful = everyone(campaign)
    rate(careless, most=3)
    raters.exclude(careless, "Simulated")
    assert counts(campaign) == (0, 0, 0, 12) and not rate(careless)
    assert len(rate(careful)) == 12
    raters.include(careless)
    assert counts(campaign) == (12, 0, 0, 12) and len(list(ratings_of(campaign))) == 15


def test_including_a_rater_again_withdraws_what_was_to_replace_them(shares):
    one = everyone(shares)[0]
    rate(one)
    raters.exclude(one, "By mistake")
    assert amounts(shares) == [8, 12, 12]
    raters.include(one)
    assert amounts(shares) == [8, 8, 8]


def owners(campaign):
    """Whose each open seat's item is."""
    held = campaign.assignments.filter(pending=True).values_list("item", "participant")
    free = campaign.assignments.filter(participant=None).values_list("item", "reserved")
    return sorted([*held, *free])


UNDONE = {
    "exclusion": (lambda rater: raters.exclude(rater, "By mistake"), raters.include),
    "link": (raters.revoke, raters.renew_link),
    "maximum": (lambda rater: raters.set_cap(rater, 3), lambda rater: raters.set_cap(rater, 50)),
}


@pytest.mark.parametrize("mistake", UNDONE)
@pytest.mark.parametrize("plan", [{}, {"raters_per_item": 2}, {"by_document": True}], ids=str)
def test_undoing_a_mistake_gives_every_rater_their_own_share_back(project, mistake, plan):
    testset = make_testset(project, 12, places=[Place(f"doc{n // 2}") for n in range(12)])
    campaign = make_campaign(testset, raters=4, dealing="shares", **plan)
    rate(everyone(campaign)[0], most=1)
    booked = amounts(campaign), owners(campaign)
    make, undo = UNDONE[mistake]
    make(everyone(campaign)[0])
    assert amounts(campaign) != booked[0]
    undo(everyone(campaign)[0])
    assert (amounts(campaign), owners(campaign)) == booked


def test_what_others_have_begun_or_were_moved_is_not_given_back(shares):
    one, quick, other = everyone(shares)
    raters.revoke(one)
    assert len(rate(quick)) == 12
    raters.renew_link(one)
    assert amounts(shares) == [4, 12, 8]
    redealing.move_rest(one, [other])
    raters.set_cap(one, None)
    assert amounts(shares) == [0, 12, 12]


def test_a_replacement_takes_over_all_of_an_excluded_raters_share(shares, editor):
    one = everyone(shares)[0]
    rate(one, most=3)
    raters.exclude(one, "Simulated")
    (new,) = raters.add(shares, ["new"])
    assert "Nobody has begun 8 screens" in editor.get(f"/raters/{one.pk}/").text
    reply = editor.post(f"/raters/{one.pk}/", {"action": "move", "to": [new.pk]}, follow=True)
    assert "Moved 8 screens from rater1 to new" in reply.text
    assert amounts(shares) == [3, 8, 8, 8]
    assert [len(rate(rater)) for rater in everyone(shares)] == [0, 8, 8, 8]
    assert counts(shares) == (24, 0, 0, 24)


def test_a_closed_campaign_deals_again_only_once_it_is_reopened(shares, api):
    one = everyone(shares)[0]
    rate(one)
    route = f"/api/v1/campaigns/{shares.pk}/"
    api.patch(route, {"state": "closed"})
    raters.exclude(one, "Simulated")
    assert amounts(shares) == [8, 8, 8] and progress(shares).filled == 0
    api.patch(route, {"state": "open"})
    assert amounts(shares) == [8, 12, 12]


def test_seats_that_nobody_can_take_wait_for_a_new_rater(project):
    campaign = make_campaign(make_testset(project), dealing="shares", raters_per_item=2)
    raters.revoke(everyone(campaign)[0])
    assert counts(campaign) == (0, 0, 12, 24)
    raters.add(campaign, ["new"])
    assert amounts(campaign) == [0, 12, 12] and progress(campaign).stranded == 0


@pytest.mark.parametrize("dealing", ["pool", "shares"])
def test_flagged_screens_go_to_someone_else_if_the_researcher_wishes(project, dealing):
    campaign = make_campaign(make_testset(project, 2), dealing=dealing)
    one, other = everyone(campaign)
    (flagged,) = work(one, lambda item: {"flagged": True}, most=1)
    rate(one), rate(other)
    assert counts(campaign) == (3, 1, 0, 4)
    assert redealing.deal_flagged(campaign) == 1
    assert not rate(one)
    assert [item["candidates"] for item in work(other)] == [flagged["candidates"]]
    assert counts(campaign) == (4, 0, 0, 4)


def test_a_replacement_translates_under_the_conditions_of_the_seat(project):
    plan = {"raters": 3, "raters_per_item": 2, "dealing": "shares"}
    campaign = make_campaign(make_testset(project), "postedit", **plan)
    planned = Counter((row.item_id, *row.order) for row in campaign.assignments.all())
    careless, *others = everyone(campaign)
    work(careless)
    raters.exclude(careless, "Simulated")
    for rater in others:
        work(rater)
    counting = campaign.assignments.filter(participant__in=others, number__isnull=False)
    assert Counter((row.item_id, *row.order) for row in counting) == planned


def test_a_worker_finishes_dealing_that_was_cut_short(shares, monkeypatch):
    one = everyone(shares)[0]
    rate(one, most=3)

    def killed(*arguments):
        raise KeyboardInterrupt

    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(reserving, "reserve", killed)
        raters.exclude(one, "Simulated")
    assert amounts(shares) == [3, 8, 8]
    redealing.finish_settling()
    assert amounts(shares) == [3, 12, 12] and not Campaign.objects.get().is_unsettled


def test_seats_that_come_free_as_the_dealing_ends_are_dealt_too(shares, monkeypatch):
    deal, leaving = redealing._deal_vacancies, everyone(shares)[:1]

    def deal_and_meanwhile_free_more(campaign):
        deal(campaign)
        while leaving:
            shares.participants.filter(pk=leaving[0].pk).update(cap=0)
            reserving.take_back(leaving.pop())

    monkeypatch.setattr(redealing, "_deal_vacancies", deal_and_meanwhile_free_more)
    redealing.settle(shares)
    assert amounts(shares) == [0, 12, 12]


def test_a_crowd_worker_gets_no_code_for_no_work_and_no_place_when_none_is_left(project):
    campaign = make_campaign(make_testset(project, 1), raters=0, crowd_size=1)
    crowd.set_limit(campaign, 5)
    idle = crowd.join(campaign, "idle")
    with pytest.raises(crowd.Full):
        crowd.join(campaign, "early")
    campaign.participants.update(last_seen=idle.last_seen.replace(year=2000))
    worker = crowd.join(campaign, "replacement")
    assert progress_for_rater(worker)["expected"] == len(rate(worker)) == 2
    idle, worker = everyone(campaign)
    assert crowd.completion_code(worker) and not crowd.completion_code(idle)


def steps_of_a_rating(rater):
    """The most instructions that SQLite runs for one of the next ratings."""
    steps, assignment = [], answers.next_item(rater)

    def count():
        steps[-1] += 1

    for _ in range(4):
        steps.append(0)
        connection.connection.set_progress_handler(count, 1)
        submission = answers.Submission("key", {"scores": [1]})
        assignment = answers.submit(rater, assignment.pk, submission).next
        connection.connection.set_progress_handler(None, 1)
    return max(steps)


@pytest.mark.sqlite
@pytest.mark.parametrize("plan", [{}, {"dealing": "shares"}, {"cap": 10_000}], ids=str)
def test_a_rating_reads_no_more_in_a_larger_or_later_campaign(project, plan):
    steps = []
    for segments, done in ((10, 0), (300, 60)):
        testset = make_testset(project, segments)
        rater = everyone(make_campaign(testset, raters=3, raters_per_item=2, **plan))[-1]
        rate(rater, most=done)
        steps.append(steps_of_a_rating(rater))
    assert steps[1] < 1.1 * steps[0]
