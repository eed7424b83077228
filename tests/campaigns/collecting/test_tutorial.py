import pytest

from campaigns.collecting import tutorial
from campaigns.planning.launch import launch
from campaigns.planning.settings import PracticeSettings
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from tests.builders import ApiClient, make_draft, make_testset

TEXT = "Der Hund miaut."


def span(start, end, severity="major", **more):
    return {"start": start, "end": end, "severity": severity, **more}


def with_tutorial(project, protocol="da", expected=None, required=True, texts=(TEXT,)):
    campaign = make_draft(make_testset(project), protocol, raters=1)
    expected = expected or {"scores": [20]}
    tutorial.add_practice(
        campaign, PracticeSettings("The dog barks.", list(texts), expected, "Dogs bark.")
    )
    tutorial.set_required(campaign, required)
    launch(campaign)
    return campaign, ApiClient(campaign.participants.get().token)


def test_a_required_tutorial_bars_the_work_until_it_is_passed_and_is_never_counted(project):
    campaign, api = with_tutorial(project)
    assert api.get("/api/v1/rate/next/").json()["state"] == "tutorial"
    assert api.post("/api/v1/rate/tutorial/skip/").status_code == 400
    assert b"Dogs bark" not in api.get("/api/v1/rate/tutorial/").content
    miss = api.post("/api/v1/rate/tutorial/1/", {"scores": [90]}).json()
    assert (miss["may_go_on"], miss["explanation"]) == (False, "Dogs bark.")
    assert api.get("/api/v1/rate/next/").status_code == 409
    assert api.post("/api/v1/rate/tutorial/1/", {"scores": [35]}).json()["may_go_on"]
    assert api.get("/api/v1/rate/next/").status_code == 200
    rater = campaign.participants.get()
    assert (rater.done, rater.practice_misses, list(ratings_of(campaign))) == (0, 1, [])


def test_an_optional_tutorial_can_be_skipped(project):
    _, api = with_tutorial(project, required=False)
    assert api.post("/api/v1/rate/tutorial/2/", {"scores": [1]}).status_code == 404
    assert api.post("/api/v1/rate/tutorial/1/", [1]).status_code == 400
    assert api.post("/api/v1/rate/tutorial/skip/").status_code == 204
    assert api.get("/api/v1/rate/tutorial/").json()["items"] == []


@pytest.mark.parametrize(
    ("protocol", "count", "expected", "near", "far"),
    [
        ("sxs-adequacy", 2, {"scores": [4, 3]}, {"scores": [5, 2]}, {"scores": [4, 4]}),
        ("ranking", 3, {"scores": [1, 1, 3]}, {"scores": [2, 1, 3]}, {"scores": [1, 3, 2]}),
        (
            "esa",
            1,
            {"scores": [30], "spans": [[span(9, 14)]]},
            {"scores": [45], "spans": [[span(4, 11, "minor")]]},
            {"scores": [30], "spans": [[span(0, 9)]]},
        ),
        (
            "mqm",
            1,
            {"spans": [[]]},
            {"spans": [[span(0, 3, "minor", category="Other")]]},
            {"spans": [[span(0, 3, category="Other")]]},
        ),
    ],
)
def test_an_answer_agrees_if_it_is_near_enough(project, protocol, count, expected, near, far):
    _, api = with_tutorial(project, protocol, expected, texts=[TEXT] * count)
    verdicts = [api.post("/api/v1/rate/tutorial/1/", answer).json() for answer in (far, near)]
    assert [verdict["agrees"] for verdict in verdicts] == [False, True]


def test_a_launch_waits_for_every_expected_answer_and_freezes_the_items(project):
    campaign = make_draft(make_testset(project))
    practice = tutorial.add_practice(
        campaign, PracticeSettings("source", [TEXT], explanation="Why.")
    )
    with pytest.raises(InputError, match="item 1 needs its expected answer"):
        launch(campaign)
    tutorial.set_expected(practice, {"scores": [5]})
    launch(campaign)
    with pytest.raises(InputError, match="frozen"):
        tutorial.remove_practice(practice)


def test_a_script_creates_a_tutorial_and_a_bad_one_creates_nothing(project, api):
    testset = make_testset(project)
    plan = {"name": "C", "testset": testset.pk, "protocol": "da", "raters": ["x"]}
    plan |= {"outputs": [testset.outputs.last().pk], "tutorial_required": True}
    for score, status, count in ((101, 400, 0), (10, 201, 1)):
        item = {"source": "s", "texts": [TEXT], "expected": {"scores": [score]}, "explanation": "e"}
        assert api.post("/api/v1/campaigns/", plan | {"tutorial": [item]}).status_code == status
        assert project.campaigns.filter(tutorial_required=True).count() == count
