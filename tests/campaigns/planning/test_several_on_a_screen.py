"""Plans of ESA and MQM with several translations on a screen."""

from collections import Counter, defaultdict
from itertools import combinations, product
from random import Random

import pytest

from campaigns.collecting import raters
from campaigns.collecting.additions import add_outputs
from campaigns.models import Campaign
from campaigns.planning.copying import draft_of, propose, save_copy
from campaigns.planning.drafts import workload_of
from campaigns.planning.planner import Planner
from campaigns.protocols import protocols
from campaigns.protocols.meetings import EvenScreens
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from tests.builders import make_campaign, make_draft, make_testset, rate, shown_texts
from tests.campaigns.planning.wmt24 import wmt24_testset

THIRTEEN = [f"system{letter}" for letter in "ABCDEFGHIJKLM"]


def several(testset, per_screen=3, protocol="esa", **plan):
    options = protocols()[protocol].read_options({"per_screen": per_screen})
    return make_campaign(testset, protocol, settings={"options": options}, **plan)


def spread(counts, keys):
    values = [counts[key] for key in keys]
    return max(values) - min(values)


@pytest.mark.parametrize(("systems", "size"), [(13, 3), (13, 2), (13, 4), (5, 3), (4, 3), (3, 4)])
def test_systems_meet_and_take_each_column_evenly(systems, size):
    deal = EvenScreens(size, Random(1)).deal
    met, columns, sizes = Counter(), Counter(), set()
    for _ in range(100):
        screens = deal([{"text": str(n), "outputs": [n]} for n in range(systems)])
        screens = [[text["outputs"][0] for text in screen] for screen in screens]
        assert sorted(n for screen in screens for n in screen) == list(range(systems))
        assert len(screens) == -(-systems // size)
        for screen in screens:
            sizes.add(len(screen))
            met.update(combinations(sorted(screen), 2))
            columns.update((n, column, len(screen)) for column, n in enumerate(screen))
    assert max(sizes) - min(sizes) <= 1
    assert spread(met, combinations(range(systems), 2)) <= 3
    for n in range(systems):
        for size in sizes:
            assert spread(columns, [(n, column, size) for column in range(size)]) <= 3


def test_in_a_document_each_system_keeps_its_column_although_two_agree_on_a_segment(project):
    outputs = {name: [f"{name} {n}" for n in range(6)] for name in "abc"}
    outputs["b"][1] = outputs["a"][1]
    testset = make_testset(project, 6, outputs=outputs)
    campaign = several(testset, by_document=True, scores_document=True)
    pages = {}
    for item in campaign.items.all():
        pages.setdefault(item.batch, []).append([text["outputs"] for text in item.candidates])
    assert [len(page) for page in pages.values()] == [4, 4]
    assert all(row == page[0] and len(row) == 3 for page in pages.values() for row in page)


def by_variant(text):
    return 10 + 5 * int(text.split()[1]) if text.split()[1].isdigit() else 0


def rate_in_turn(campaign, score=by_variant):
    team = list(campaign.participants.all())
    while sum(len(rate(rater, score, most=1)) for rater in team):
        pass
    return [rating for rating in ratings_of(campaign) if rating.kind == "system"]


def widest_gap(ratings):
    """Between how often a system stood in one column and in another, on screens of one size."""
    sizes = Counter((r.rater, r.item) for r in ratings)
    counts = Counter((r.system, sizes[r.rater, r.item], r.position) for r in ratings)
    return max(
        spread(counts, [(system, size, column + 1) for column in range(size)])
        for system, size, _ in counts
    )


def test_identical_outputs_share_a_column_and_still_meet_the_others_evenly():
    deal, met = EvenScreens(3, Random(1)).deal, Counter()
    for segment in range(200):
        groups = [[0, 1]] if segment % 2 else [[0], [1]]
        groups += [[n] for n in range(2, 7)]
        for screen in deal([{"text": "", "outputs": group} for group in groups]):
            met.update(combinations(sorted(n for text in screen for n in text["outputs"]), 2))
    assert met[0, 1] == 100
    for system in range(7):
        assert spread(met, [(system, other) for other in range(max(system + 1, 2), 7)] or [0]) <= 4


def test_of_two_systems_the_next_order_does_not_follow_from_the_last():
    deal = EvenScreens(2, Random(1)).deal
    pair = [{"text": "", "outputs": [n]} for n in range(2)]
    firsts = [deal(pair)[0][0]["outputs"][0] for _ in range(200)]
    assert abs(sum(firsts) - 100) <= 2
    assert sum(a == b for a, b in zip(firsts[::2], firsts[1::2], strict=True)) > 10


@pytest.mark.parametrize("plan", [{}, {"controls": 0.2, "dealing": "shares"}])
def test_each_rater_sees_each_system_in_each_column_about_equally_often(project, plan):
    ratings = rate_in_turn(several(make_testset(project, 60, THIRTEEN[:5]), raters=2, **plan))
    assert len(ratings) == 300 and all(r.score == by_variant(r.target) for r in ratings)
    for rater in ("rater1", "rater2"):
        assert widest_gap([r for r in ratings if r.rater == rater]) <= 4
    assert widest_gap(ratings) <= 5


def test_three_raters_of_a_page_see_each_system_in_another_column(project):
    campaign = several(
        make_testset(project, 3, "abc"), raters=3, raters_per_item=3, by_document=True
    )
    columns = defaultdict(set)
    for rating in rate_in_turn(campaign):
        columns[rating.system, rating.rater].add(rating.position)
    assert all(len(own) == 1 for own in columns.values())
    for system in "abc":
        assert sorted(min(columns[system, f"rater{n}"]) for n in (1, 2, 3)) == [1, 2, 3]


def test_a_page_that_is_dealt_again_has_one_order_from_top_to_bottom(project):
    campaign = several(make_testset(project, 3, "abc"), by_document=True)
    first, second = campaign.participants.all()
    rate(first, by_variant, most=1)
    raters.revoke(first)
    rate(second, by_variant)
    own = [r for r in ratings_of(campaign) if r.rater == second.name]
    assert all(r.score == by_variant(r.target) for r in ratings_of(campaign))
    assert len(own) == 9 and len({(r.system, r.position) for r in own}) == 3


def test_segments_that_a_system_lacks_are_left_out_for_all(project):
    outputs = {name: [f"variant {i} of {n}" for n in range(6)] for i, name in enumerate("abcd")}
    outputs["d"][2] = None
    ratings = rate_in_turn(several(make_testset(project, 6, outputs=outputs)))
    assert Counter(r.system for r in ratings) == dict.fromkeys("abcd", 5)


def test_the_plan_counts_fewer_screens_and_less_time_than_one_by_one(project):
    long = {"source": [f"word{n} " * 30 for n in range(6)]}
    long["outputs"] = {name: [f"{name}{n} " * 30 for n in range(6)] for name in "abcdef"}
    testset = make_testset(project, 6, **long)
    alone, together = (
        workload_of(make_draft(testset, "esa", settings={"options": {"per_screen": size}}))
        for size in (1, 3)
    )
    assert (alone.assignments, together.assignments) == (36, 12)
    assert together.words == alone.words / 3
    assert together.seconds / alone.seconds == pytest.approx(76 / 120)


def test_shares_and_a_cap_are_kept(project):
    campaign = several(make_testset(project, 12, THIRTEEN), raters=3, dealing="shares", cap=20)
    ratings = rate_in_turn(campaign)
    assert [rater.done for rater in campaign.participants.all()] == [20, 20, 20]
    assert set(Counter((r.rater, r.system) for r in ratings).values()) == {4}


def test_a_control_changes_one_column_of_a_page_that_the_rater_has_seen(project):
    outputs = {
        c: [f"variant {i} of {c}{n} and {c} more" for n in range(18)] for i, c in enumerate("abcde")
    }
    campaign = several(
        make_testset(project, 18, outputs=outputs),
        raters=1,
        controls=0.3,
        by_document=True,
        scores_document=True,
    )
    rate(campaign.participants.get(), len)
    screens = defaultdict(list)
    for rating in ratings_of(campaign):
        screens[rating.item].append(rating)
    real = {
        (rows[0].segment, *sorted(r.system for r in rows))
        for rows in screens.values()
        if rows[0].kind == "system"
    }
    degraded = [rows for rows in screens.values() if any(r.kind == "degraded" for r in rows)]
    assert degraded
    for rows in degraded:
        assert sorted(r.kind for r in rows) == ["degraded", *["repeat"] * (len(rows) - 1)]
        assert (rows[0].segment, *sorted(r.system for r in rows)) in real
        assert all((r.target in outputs[r.system]) == (r.kind == "repeat") for r in rows)
    wholes = Counter(r.system for rows in screens.values() for r in rows if r.kind == "document")
    assert wholes == dict.fromkeys("abcde", 6)


@pytest.mark.parametrize(("size", "added", "screens"), [(3, 1, 1), (3, 2, 1), (3, 3, 2), (2, 1, 1)])
def test_an_added_system_is_rated_beside_old_ones_which_take_turns(project, size, added, screens):
    testset = make_testset(project, 12, THIRTEEN[: 6 + added])
    ids = list(
        testset.outputs.filter(is_reference=False).order_by("pk").values_list("pk", flat=True)
    )
    campaign = several(testset, size, outputs=ids[:6])
    rate_in_turn(campaign)
    assert add_outputs(campaign, ids[6:]) == 12 * screens
    later = [r for r in rate_in_turn(campaign) if r.rating_round == 2]
    counts = Counter(r.system for r in later)
    assert [counts[name] for name in THIRTEEN[6 : 6 + added]] == [12] * added
    assert spread(counts, THIRTEEN[:6]) == 0 < counts[THIRTEEN[0]]
    assert min(Counter(r.item for r in later).values()) > 1


def test_a_later_campaign_rates_only_changed_texts_and_milder_raters_are_no_gain(project, api):
    outputs = {c: [f"variant {i} of {n}" for n in range(20)] for i, c in enumerate("abcd")}
    outputs["new"] = [f"{text} again" if n % 2 else text for n, text in enumerate(outputs["d"])]
    testset = make_testset(project, 20, outputs=outputs)
    ids = list(
        testset.outputs.filter(is_reference=False).order_by("pk").values_list("pk", flat=True)
    )
    first = several(testset, outputs=ids[:4])
    rate_in_turn(first)
    second = several(testset, reuse=[first.pk])
    assert second.planned == 10
    rate_in_turn(second, lambda text: by_variant(text) + 30)
    results = api.get(f"/api/v1/campaigns/{second.pk}/results/").json()
    adjusted = {system["name"]: system["adjusted"] for system in results["systems"]}
    assert adjusted["new"] == pytest.approx(adjusted["d"])
    assert adjusted["new"] - adjusted["a"] == pytest.approx(15)


@pytest.mark.parametrize(("before", "now", "cause"), [(1, 3, "one translation"), (3, 1, "several")])
def test_scores_given_alone_and_side_by_side_are_not_mixed(project, before, now, cause):
    testset = make_testset(project, 3, "abc")
    with pytest.raises(InputError, match=f"its raters saw {cause}"):
        several(testset, now, reuse=[several(testset, before).pk])


def test_a_copy_keeps_the_number_of_translations(project):
    source = several(make_testset(project, 3, "abc"), protocol="mqm")
    copy = save_copy(
        source, draft_of(source, source.testset, propose(source, source.testset).values)
    )
    assert copy.settings.options["per_screen"] == 3 and workload_of(copy).items == 3


def test_settings_that_were_stored_without_the_option_mean_one(project):
    campaign = make_campaign(make_testset(project, 3), "esa", raters=1)
    Campaign.objects.update(settings_json=campaign.settings_json | {"options": {}})
    rater = Campaign.objects.get().participants.get()
    assert [len(shown_texts(each)) for each in rate(rater)] == [1] * 6


@pytest.mark.parametrize("size", [0, 5, 2.5, "3", True])
def test_another_number_is_refused(project, api, size):
    testset = make_testset(project, 3)
    body = {"name": "N", "testset": testset.pk, "protocol": "esa", "raters": ["A"]}
    body |= {"outputs": [o.pk for o in testset.outputs.all()], "options": {"per_screen": size}}
    reply = api.post("/api/v1/campaigns/", body)
    assert reply.status_code == 400 and "from 1 to 4" in reply.text


def test_wmt24s_thirteen_systems_meet_evenly_although_some_outputs_are_identical(project, shared):
    testset = wmt24_testset(project, shared / "data")
    ids = list(testset.outputs.order_by("pk").values_list("pk", flat=True))
    plan = {"outputs": ids, "segments": 400}
    draft = make_draft(testset, "esa", settings={"options": {"per_screen": 3}}, **plan)
    apart, columns, identical = Counter(), Counter(), Counter()
    for page in (page for batch in Planner(draft).batches() for page in batch.pages):
        texts = [text["outputs"] for text in page.screens[0].candidates]
        columns.update((pk, n, len(texts)) for n, text in enumerate(texts) for pk in text)
        identical.update(pair for text in texts for pair in combinations(text, 2))
        apart.update(tuple(sorted(p)) for a, b in combinations(texts, 2) for p in product(a, b))
    met = apart + identical
    assert max(identical.values()) > 20
    assert spread(met, combinations(ids, 2)) <= 5
    for pk, size in product(ids, (2, 3)):
        assert spread(columns, [(pk, column, size) for column in range(size)]) <= 4
