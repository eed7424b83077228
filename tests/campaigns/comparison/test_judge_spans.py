import pytest
from django.urls import reverse

from campaigns.results.stats.span_accuracy import accuracy, compare
from tests.builders import make_campaign
from tests.campaigns.planning.judged import careful, check, judge, judged_testset, wrong_word


def span(start, end, severity="minor", side="target"):
    return {"side": side, "start": start, "end": end, "severity": severity}


def spans_of(api, testset, **query):
    reply = api.get(f"/api/v1/testsets/{testset.pk}/meta-evaluation/", query)
    assert reply.status_code == 200, reply.text
    return reply.json()["judge_spans"]


def rated(testset, raters=1, **plan):
    campaign = make_campaign(testset, "esa", raters, raters_per_item=raters, **plan)
    for rater in campaign.participants.all():
        check(rater, careful)
    return campaign


def test_characters_count_once_and_only_in_the_translation():
    judge = [span(0, 4), span(2, 6), span(None, None), span(0, 9, side="source")]
    rater = [span(4, 8, "major"), span(10, 18, "major")]
    found = accuracy([compare(20, judge, rater), compare(16, [], [])])
    assert (found.precision, found.recall) == pytest.approx((2 / 6, 2 / 12))
    assert (found.f1, found.major_found, found.f1_of_marking_all) == pytest.approx(
        (4 / 18, 0.5, 0.5)
    )
    assert accuracy([]).f1 is None


def test_a_missing_answer_is_not_taken_for_flawless(api, editor, project):
    testset = judged_testset(project)
    campaign = rated(testset, raters=2)
    found = spans_of(api, testset)
    assert (found["model"], found["translations"], found["missing"]) == ("judge-7b", 48, 12)
    assert (found["judge"]["precision"], found["judge"]["recall"]) == pytest.approx((1, 32 / 48))
    assert found["f1_interval"][0] < found["judge"]["f1"] < found["f1_interval"][1]
    assert (found["raters"]["f1"], found["raters"]["n"]) == (1, 48)
    assert "less reliable than a second rater" in found["conclusion"]
    page = editor.get(reverse("meta-evaluation", args=[testset.pk])).text
    assert "missing for 12 of the 60 rated translations" in page
    assert "judge-7b, a model" in page and "same judge" not in page
    results = api.get(f"/api/v1/campaigns/{campaign.pk}/results/").json()
    assert [rater["name"] for rater in results["raters"]] == ["rater1", "rater2"]


@pytest.mark.parametrize(
    ("findings", "said"),
    [
        (lambda number, text: [wrong_word(text)], "about as reliable as a second rater"),
        (lambda number, text: [wrong_word(text, start=0, end=len(text))], "do not rely"),
        (lambda number, text: [], "marked none of the raters’ errors"),
        (lambda number, text: None, "no readable answer"),
    ],
)
def test_the_sentence_says_how_far_the_judge_can_be_trusted(api, project, findings, said):
    testset = judged_testset(project, 15, findings=findings)
    rated(testset, raters=2)
    assert said in spans_of(api, testset)["conclusion"]


def test_spans_that_the_same_judge_prefilled_prove_nothing(api, project):
    testset = judged_testset(project, 6)
    earlier = rated(testset, prefill="judge")
    assert "same judge" in spans_of(api, testset)["warnings"][0]
    rated(testset, prefill=str(earlier.pk))
    assert "not how far it can be trusted" in spans_of(api, testset)["conclusion"]
    for output in testset.outputs.filter(is_reference=False):
        judge(output, model="another")
    found = spans_of(api, testset)
    assert not found["prefilled_by_judge"]
    assert "started from pre-filled spans" in found["warnings"][0]


def test_the_judge_is_held_against_independent_raters_by_default(api, project):
    testset = judged_testset(project, 6)
    rated(testset)
    prefilled = rated(testset, prefill="judge")
    make_campaign(testset, "esa")
    assert not spans_of(api, testset)["prefilled_by_judge"]
    assert spans_of(api, testset, campaign=prefilled.pk)["prefilled_by_judge"]


def test_only_the_chosen_systems_and_the_raters_who_count_are_compared(api, project):
    testset = judged_testset(project, 6)
    campaign = rated(testset, raters=2, controls=0.3)
    campaign.participants.filter(name="rater2").update(excluded=True)
    found = spans_of(api, testset, outputs=testset.outputs.get(system__name="beta").pk)
    assert (list(found["systems"]), found["judge"]["n"], found["raters"]) == (["beta"], 5, None)


def test_without_a_judge_there_is_nothing_to_compare(api, project):
    testset = judged_testset(project, 6, findings=None)
    rated(testset)
    assert spans_of(api, testset) is None
