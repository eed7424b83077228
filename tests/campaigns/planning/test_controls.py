"""Control items: how they are made, and where they are hidden."""

from collections import Counter
from itertools import pairwise
from random import Random

import pytest
import regex
from django.utils import timezone

from campaigns.collecting.progress import progress
from campaigns.collecting.seats import LEASE
from campaigns.models import Campaign
from campaigns.planning.controls import degraded
from campaigns.planning.orders import ROUND, shown_order
from campaigns.planning.planner import Planner
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from evalsite.common.scripts import pieces, words
from tests.builders import make_campaign, make_draft, make_testset, rate
from tests.campaigns.answers import texts, work

SENTENCES = {
    "de": [
        "Der Zug nach Basel fährt heute erst um neun Uhr ab.",
        "Wir kaufen Brot, Käse und Wein.",
    ],
    "zh": ["开往巴塞尔的火车今天九点才出发。", "我们买了面包、奶酪和葡萄酒。"],
    "th": ["วันนี้รถไฟไปบาเซิลออกตอนเก้าโมง", "เราซื้อขนมปังชีสและไวน์ที่ตลาด"],
    "ar": ["يغادر القطار إلى بازل اليوم عند التاسعة.", "اشترينا الخبز والجبن من السوق أمس."],
}


def distances(campaign):
    """For each control row, how many screens after the same rater's original it came."""
    rows = list(ratings_of(campaign))
    first = {(r.rater, r.segment, r.system): r.number for r in rows[::-1] if r.kind == "system"}
    return [r.number - first[r.rater, r.segment, r.system] for r in rows if r.kind != "system"]


@pytest.mark.parametrize("language", SENTENCES)
def test_a_degraded_text_keeps_its_ends_and_its_letters_whole(language):
    text, donor = SENTENCES[language]
    letters = set(regex.findall(r"\X", text + donor))
    for seed in range(30):
        worse = degraded(text, [donor], Random(seed))
        assert len(set(words(worse)) - set(words(text))) >= 2
        assert worse.startswith(pieces(text)[0]) and worse.endswith(pieces(text)[-1])
        assert set(regex.findall(r"\X", worse)) <= letters and "  " not in worse
        assert 0.6 < len(worse) / len(text) < 1.5


def test_without_a_donor_the_words_are_reversed():
    assert degraded("So geht das nicht.", [], Random(1)) == "So das geht nicht."


@pytest.mark.parametrize("text", ["", " ", "Ja."])
def test_a_text_that_cannot_be_degraded_says_so(text):
    assert degraded(text, ["Ja."], Random(1)) is None


def test_controls_have_their_share_and_follow_their_original_at_a_distance(project):
    campaign = make_campaign(make_testset(project, 32), raters_per_item=2, controls=0.2)
    for rater in campaign.participants.all():
        rate(rater)
    kinds = Counter(r.kind for r in ratings_of(campaign) if r.rater == "rater1")
    assert kinds == {"system": 64, "degraded": 8, "repeat": 4, "reference": 4}
    assert min(distances(campaign)) > 10
    for row in ratings_of(campaign):
        own = f"variant {['alpha', 'beta'].index(row.system)} of {row.segment}"
        assert (row.target == own) == (row.kind in ("system", "repeat"))
        assert (row.target == f"human wording of {row.segment}") == (row.kind == "reference")


@pytest.mark.parametrize(("size", "raters"), [(1, 1), (3, 1), (4, 2), (6, 3), (10, 2)])
def test_every_rater_of_a_small_campaign_is_checked(project, size, raters):
    campaign = make_campaign(make_testset(project, size), raters=raters, controls=0.1)
    for _ in range(campaign.planned):
        for rater in campaign.participants.all():
            rate(rater, most=1)
    checked = {r.rater for r in ratings_of(campaign) if r.kind == "degraded"}
    assert len(checked) == raters and min(distances(campaign)) > 1
    assert progress(campaign).filled == campaign.planned


def test_neither_id_nor_payload_nor_neighbours_give_a_control_away(project):
    campaign = make_campaign(make_testset(project, 25), raters=1, controls=0.3)
    seen = work(campaign.participants.get())
    assert {b["assignment"] - a["assignment"] for a, b in pairwise(seen)} == {1}
    assert len({(*item, *item["candidates"][0]) for item in seen}) == 1
    assert len({(item["source"], item["before"], item["after"]) for item in seen}) == 25
    assert sum(a["source"] == b["source"] for a, b in pairwise(seen)) < 6


def test_after_the_first_gap_every_position_is_as_likely_to_hold_a_control(project):
    campaign, found = make_draft(make_testset(project, 24), raters=1, controls=0.2), Counter()
    for campaign.seed in range(100):
        (block,) = Planner(campaign).batches()
        found.update(n // 10 for n, page in enumerate(block.pages) if page.original is not None)
    assert all(200 < found[tenth] < 290 for tenth in range(1, 6))


@pytest.mark.parametrize("protocol", ["sxs-adequacy", "ranking", "adequacy-fluency", "esa", "mqm"])
def test_controls_work_in_every_rating_protocol(project, protocol):
    campaign = make_campaign(make_testset(project, 12), protocol, raters=1, controls=0.3)
    seen = work(campaign.participants.get())
    rows = list(ratings_of(campaign))
    assert {r.kind for r in rows} == {"system", "repeat", "degraded", "reference"}
    altered = {(r.item, r.position) for r in rows if r.kind in ("degraded", "reference")}
    assert len(altered) == len(dict(altered)) and min(distances(campaign)) > 1
    assert len({len(texts(item)) for item in seen}) == 1


def test_sides_stay_balanced_within_a_block(project):
    campaign = make_campaign(make_testset(project, 40), "sxs-adequacy", raters=1, controls=0.2)
    rate(campaign.participants.get())
    real = [r for r in ratings_of(campaign) if r.kind == "system" and r.system == "alpha"]
    assert Counter(r.position for r in real) == {1: 20, 2: 20}


@pytest.mark.parametrize("count", [2, 3, 4, 5])
def test_each_text_stands_equally_often_at_each_position(count):
    orders = [shown_order(count, 7 * ROUND + turn) for turn in range(ROUND)]
    assert set(Counter(pair for o in orders for pair in enumerate(o)).values()) == {ROUND // count}


def test_the_reference_that_raters_compare_with_is_never_a_control(project):
    campaign = make_campaign(
        make_testset(project, 20), controls=0.4, settings={"against": "reference"}
    )
    assert set(campaign.items.values_list("kind", flat=True)) == {"system", "repeat", "degraded"}


def test_whoever_takes_over_gets_no_control_without_its_original(project):
    campaign = make_campaign(make_testset(project, 20), controls=0.4)
    leaver, stayer = campaign.participants.all()
    rate(leaver, most=15)
    campaign.participants.filter(pk=leaver.pk).update(last_seen=timezone.now() - 2 * LEASE)
    rate(stayer)
    assert min(distances(campaign)) > 0
    assert sum(r.kind == "system" for r in ratings_of(campaign)) == 40
    after = Campaign.objects.get(pk=campaign.pk)
    assert len(list(ratings_of(campaign))) == after.planned < campaign.planned


@pytest.mark.parametrize("plan", [{"controls": 0.6}, {"controls": 0.1, "protocol": "postedit"}])
def test_controls_that_cannot_be_had_are_refused(project, plan):
    with pytest.raises(InputError, match="ontrols"):
        make_draft(make_testset(project), **plan)
