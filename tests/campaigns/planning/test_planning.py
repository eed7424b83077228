from collections import Counter

import pytest

from campaigns.planning import shares
from campaigns.planning.planner import Planner
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_draft, make_testset, rate, shown_texts


def sample(campaign):
    return [segment.number for segment in Planner(campaign).segments]


def test_the_seed_decides_the_sample(project):
    testset = make_testset(project, 50)
    first, again, other = (sample(make_draft(testset, segments=10, seed=s)) for s in (1, 1, 2))
    assert first == again != other
    assert len(set(first)) == 10


def test_only_source_original_segments_are_sampled_by_default(project):
    testset = make_testset(project, 4, places=[Place(origlang=tag) for tag in ("en", "de") * 2])
    assert sorted(sample(make_draft(testset))) == [1, 3]
    assert len(sample(make_draft(testset, only_original=False))) == 4


@pytest.mark.parametrize(
    ("plan", "reason"),
    [
        ({"raters_per_item": 3}, "needs 3 different raters"),
        ({"segments": 7}, "Only 6 of the 6"),
        ({"cap": 5}, "must be allowed 6 screens"),
        ({"raters_per_item": 2, "double_share": 0.5}, "Choose either"),
        ({"outputs": [0]}, "does not belong"),
    ],
)
def test_a_plan_that_cannot_be_met_is_refused(project, plan, reason):
    with pytest.raises(InputError, match=reason):
        make_draft(make_testset(project), **plan)
    assert not project.campaigns.exists()


def test_side_by_side_compares_all_pairs_or_each_with_a_baseline(project):
    testset = make_testset(project, 2, systems="abcd")
    baseline = testset.outputs.get(system__name="a").pk
    assert make_campaign(testset, "sxs-adequacy").planned == 2 * 6
    assert make_campaign(testset, "sxs-adequacy", settings={"baseline": baseline}).planned == 2 * 3


def test_a_share_is_rated_twice(project):
    campaign = make_campaign(make_testset(project, 20), double_share=0.15)
    for rater in campaign.participants.all():
        rate(rater)
    times = Counter((r.segment, r.system) for r in ratings_of(campaign))
    assert Counter(times.values()) == {1: 34, 2: 6}


def test_identical_outputs_are_shown_once_and_count_for_each(project):
    testset = make_testset(project, 1, outputs={"a": ["same"], "b": ["same"], "c": ["other"]})
    campaign = make_campaign(testset, raters=1)
    assert len(rate(campaign.participants.get(), {"same": 80, "other": 30}.get)) == 2
    assert {r.system: r.score for r in ratings_of(campaign)} == {"a": 80, "b": 80, "c": 30}


def test_sides_are_balanced_and_scores_follow_their_system(project):
    campaign = make_campaign(make_testset(project, 200), "sxs-adequacy", raters_per_item=2)
    for rater in campaign.participants.all():
        answered = rate(rater, lambda text: 5 if "variant 0" in text else 2)
        assert sum("variant 0" in shown_texts(assignment)[0] for assignment in answered) == 100
    assert {(r.system, r.score) for r in ratings_of(campaign)} == {("alpha", 5), ("beta", 2)}


def test_a_campaign_stopped_halfway_is_balanced(project):
    campaign = make_campaign(make_testset(project, 30, systems="abc"), raters=3)
    for rater, most in zip(campaign.participants.all(), (7, 20, 11), strict=True):
        rate(rater, most=most)
        mix = Counter(r.system for r in ratings_of(campaign) if r.rater == rater.name)
        assert max(mix.values()) - min(mix.values()) <= 1 and len(mix) == 3


def test_a_rated_reference_is_not_also_shown_as_the_reference(project):
    testset = make_testset(project)
    everything = list(testset.outputs.values_list("pk", flat=True))
    with pytest.raises(InputError, match="not among the systems"):
        make_draft(testset, outputs=everything, settings={"against": "reference"})


def test_context_stops_at_the_edge_of_a_document(project):
    passage = make_campaign(make_testset(project)).passages.get(segment__number=3)
    assert (passage.shown["before"], passage.shown["after"]) == ("source sentence 2", None)


def test_two_raters_cannot_share_a_name(project):
    with pytest.raises(InputError, match="Two raters"):
        shares.add_raters(make_campaign(make_testset(project)), [" RATER1 "])


def test_settings_are_frozen_at_launch(project, editor):
    campaign = make_campaign(make_testset(project))
    reply = editor.post(f"/campaigns/{campaign.pk}/edit/", {"name": "Other"})
    campaign.refresh_from_db()
    assert (reply.status_code, campaign.name) == (422, "Campaign")
    assert "its settings are frozen" in reply.text
