"""Shares from the draft's page to the last rating, and caps that can always be met."""

import re
from collections import Counter
from random import Random

import pytest
from bs4 import BeautifulSoup
from django.db.models import Count, Sum

from campaigns.collecting.progress import progress
from campaigns.models import Campaign
from campaigns.planning import launch as launching
from campaigns.planning.drafts import workload_of
from campaigns.planning.launch import launch
from campaigns.planning.planner import Planner
from campaigns.planning.workload import dealt
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_draft, make_testset, rate
from tests.campaigns.planning.outlines import ratio, segment_words, system_spread
from tests.campaigns.planning.wmt24 import wmt24_testset

GOAL = {"kind": "best", "budget": 100}


def uneven_testset(project, size=30, systems="abc"):
    """Sources and documents of many lengths, and some identical outputs."""
    random = Random(1)
    outputs = {
        name: [f"{name} says {n} here" if n % k else "the same words" for n in range(size)]
        for k, name in enumerate(systems, 2)
    }
    source = [" ".join([f"w{n}"] * segment_words(random)) for n in range(size)]
    places = [Place(f"doc{n * n // 100}") for n in range(size)]
    return make_testset(project, size, source=source, outputs=outputs, places=places)


def reserved(campaign):
    rows = campaign.assignments.values_list("reserved").annotate(Count("pk"), Sum("item__words"))
    return {place: [screens, words] for place, screens, words in rows}


def page_of(editor, campaign, query=""):
    return BeautifulSoup(editor.get(campaign.get_absolute_url() + query).text, "lxml")


def share_rows(page):
    return [[cell.text for cell in row.select("th, td")] for row in page.select("#shares tbody tr")]


@pytest.mark.parametrize(
    ("protocol", "plan"),
    [
        ("da", {"double_share": 0.3, "controls": 0.2}),
        ("esa", {"by_document": True, "scores_document": True, "stretch": 3, "controls": 0.3}),
        ("sxs-adequacy", {"raters_per_item": 2, "controls": 0.2}),
        ("ranking", {"by_document": True, "raters_per_item": 3, "controls": 0.2}),
        ("postedit", {"raters_per_item": 2}),
    ],
)
def test_the_launch_deals_what_the_plan_has_shown(project, editor, protocol, plan):
    campaign = make_draft(uneven_testset(project), protocol, 4, dealing="shares", **plan)
    shown = [row[:3] for row in share_rows(page_of(editor, campaign))]
    launch(campaign)
    raters = list(campaign.participants.all())
    assert shown == [[r.name, f"{r.screens_left:,}", f"{r.words_left:,}"] for r in raters]
    assert reserved(campaign) == {r.pk: [r.screens_left, r.words_left] for r in raters}
    assert ratio([rater.words_left for rater in raters]) <= 1.1
    seats = campaign.assignments.values_list("item", "reserved")
    assert len(set(seats)) == campaign.planned
    assert campaign.workload["shares"] == []


def test_a_quick_rater_does_their_share_and_no_more(project):
    campaign = make_campaign(make_testset(project, 7, "abc"), raters=3, dealing="shares")
    assert [len(rate(rater)) for rater in campaign.participants.all()] == [7, 7, 7]


def test_a_crowds_places_follow_the_named_raters(project, editor):
    campaign = make_draft(make_testset(project, 12), raters=1, crowd_size=3)
    page = page_of(editor, campaign)
    expected = [["rater1", "6", "18"], ["Each of 3 crowd workers", "6", "18"]]
    assert [row[:3] for row in share_rows(page)] == expected
    assert "named raters’ amounts are not fixed" in page.text
    launch(campaign)
    rater = campaign.participants.get()
    assert reserved(campaign) == {place: [6, 18] for place in (rater.pk, -1, -2, -3)}
    assert rater.screens_left == 0  # In a pool, they have no fixed share.


@pytest.mark.parametrize("plan", [{}, {"cap": 6}, {"raters_per_item": 2}])
def test_a_pool_reserves_nothing_unless_its_cap_could_strand_a_screen(project, editor, plan):
    campaign = make_draft(make_testset(project), **plan)
    page = page_of(editor, campaign)
    assert "These amounts are not fixed" in page.text and not share_rows(page)
    launch(campaign)
    assert list(reserved(campaign)) == [0]


def advised_cap(testset, **plan):
    with pytest.raises(InputError, match="must be allowed") as refusal:
        make_draft(testset, cap=1, **plan)
    return int(re.search(r"allowed (\d+) screens", str(refusal.value))[1])


def finish(campaign, random=None):
    """The raters come one after the other or, with `random`, for a few screens at a time."""
    raters = list(campaign.participants.all())
    while raters:
        rater = random.choice(raters) if random else raters[0]
        if not rate(rater, most=random.choice([1, 5, 30]) if random else None):
            raters.remove(rater)
    found = progress(Campaign.objects.get(pk=campaign.pk))
    assert found.filled == found.planned
    real = campaign.items.filter(kind="system")
    rated = campaign.assignments.filter(item__in=real, revision__gt=0)
    assert Counter(rated.values_list("item", flat=True)) == dict(real.values_list("pk", "seats"))


def test_60_screens_for_two_of_three_raters_are_finished_under_a_cap_of_40(project):
    testset, plan = make_testset(project, 30), {"raters": 3, "raters_per_item": 2}
    assert advised_cap(testset, **plan) == 40
    campaign = make_campaign(testset, cap=40, **plan)
    finish(campaign)
    assert [rater.done for rater in campaign.participants.all()] == [40] * 3


@pytest.mark.parametrize(
    "plan",
    [
        {"raters_per_item": 2},
        {"raters_per_item": 3, "controls": 0.3},
        {"double_share": 0.4},
        {"raters_per_item": 2, "by_document": True, "scores_document": True},
        {"double_share": 0.5, "by_document": True, "controls": 0.2, "dealing": "shares"},
        {"raters_per_item": 2, "goal": {"kind": "best", "budget": 50}},
    ],
)
def test_a_plan_with_the_advised_cap_is_finished(project, plan):
    testset = uneven_testset(project, 13, "ab")
    cap = advised_cap(testset, raters=4, **plan)
    for random in (None, Random(1)):
        finish(make_campaign(testset, raters=4, cap=cap, **plan), random)


@pytest.mark.parametrize(
    ("raters", "seats", "safe"),
    [(3, 1, 34), (3, 2, 50), (5, 2, 25), (6, 3, 25), (4, 3, 34)],
)
def test_with_a_goal_the_cap_must_be_enough_in_any_order(project, raters, seats, safe):
    """With 3 raters and 2 seats, two of them could rate 49 of the 50 screens between them."""
    plan = {"raters": raters, "raters_per_item": seats, "goal": GOAL}
    assert advised_cap(make_testset(project, 80), **plan) == safe


def test_a_goal_takes_no_shares(project):
    with pytest.raises(InputError, match="Choose the pool, or no goal") as refusal:
        make_draft(make_testset(project), goal=GOAL, dealing="shares")
    assert refusal.value.field == "dealing"


def test_a_launch_stops_if_the_raters_change_after_the_dealing(project, monkeypatch):
    campaign = make_draft(make_testset(project), dealing="shares")

    def deal_and_revoke(planner):
        campaign.participants.filter(name="rater1").update(revoked=True)
        return dealt(planner)

    monkeypatch.setattr(launching, "dealt", deal_and_revoke)
    with pytest.raises(InputError, match="changed during its launch"):
        launch(campaign)


@pytest.mark.parametrize(
    ("plan", "lead", "warning"),
    [
        ({}, "Each of 2 of the 5 raters gets about 6 screens", "The other 3 raters have no work"),
        ({"dealing": "shares"}, "Each of 4 of the 5 raters gets 3 screens", "other rater has no"),
        ({"dealing": "shares", "stretch": 1}, "Each of 5 raters gets 2 to 3", "more than 10%"),
    ],
)
def test_the_plan_says_how_many_raters_have_work(project, editor, plan, lead, warning):
    page = page_of(editor, make_draft(make_testset(project), raters=5, by_document=True, **plan))
    assert lead in page.select_one(".lead").text
    assert warning in page.select_one(".warning").text


def test_the_plan_lists_many_raters_a_page_at_a_time(project, editor):
    campaign = make_draft(make_testset(project, 120), raters=120, dealing="shares")
    assert len(share_rows(page_of(editor, campaign))) == 50
    last = share_rows(page_of(editor, campaign, "?page=3"))
    assert (len(last), last[-1][:3]) == (20, ["rater120", "2", "6"])


def test_a_workload_that_an_earlier_release_stored_is_worked_out_again(project):
    campaign = make_draft(make_testset(project), crowd_size=1)
    campaign.workload = {"basis": campaign.workload["basis"], "raters": 3, "segments": 6}
    campaign.save()
    assert workload_of(campaign).shares == [[4, 12]] * 3


def test_wmt24s_documents_are_shared_fairly(project, shared):
    testset = wmt24_testset(project, shared / "data")
    outputs = list(testset.outputs.values_list("pk", flat=True))
    plan = {"outputs": outputs, "by_document": True, "dealing": "shares"}
    for raters, segments, controls in ((15, 350, 0), (15, 300, 0.2), (6, 60, 0)):
        draft = make_draft(testset, "esa", raters, segments=segments, controls=controls, **plan)
        holdings = dealt(Planner(draft))
        assert ratio(holdings.words) <= 1.1 and ratio(holdings.screens) <= 1.2
        assert system_spread(holdings, outputs) <= 1
        pieces = [piece for batch in holdings.batches for piece in batch.pieces]
        assert max(piece.screens - piece.controls for piece in pieces) <= 10


@pytest.mark.parametrize("seed", range(8))
def test_the_share_rated_twice_is_one_of_segments_however_long_the_documents_are(project, seed):
    lengths = [1] * 12 + [2, 3, 5, 8, 10, 10, 10, 10, 10, 10, 10]
    places = [Place(f"doc{n}") for n, length in enumerate(lengths) for _ in range(length)]
    testset = make_testset(project, 100, "a", places=places)
    campaign = make_campaign(testset, by_document=True, double_share=0.1, seed=seed)
    assert campaign.planned == 110
