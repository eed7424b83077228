from collections import Counter
from datetime import timedelta

import pytest
from django.db.models import F

from campaigns.collecting import answers as rating
from campaigns.goals import replanning
from campaigns.goals.steering import change_goal, steer_all
from campaigns.models import Goal, Judgement, Passage
from campaigns.ratings.importing import Import, import_ratings
from campaigns.ratings.judgements import ratings_of
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from tests.builders import ApiClient, make_campaign, make_draft, make_testset, rate
from tests.campaigns.answers import results_of
from tests.campaigns.goals.raters import Raters
from tests.campaigns.results.written_ratings import analyze_files

SYSTEMS = ("fair", "best", "poor", "bad")
QUALITY = (0, 8, -20, -30)


def with_goal(project, kind="best", budget=600, stops=True, systems=SYSTEMS, size=200, **plan):
    goal = {"kind": kind, "budget": budget, "stops": stops}
    return make_campaign(make_testset(project, size, systems), goal=goal, **{"raters": 3} | plan)


def segments_by_system(campaign):
    return Counter(system for _, system in {(r.segment, r.system) for r in ratings_of(campaign)})


def test_a_campaign_stops_early_on_the_right_system(project, api, editor):
    campaign = with_goal(project)
    answers = Raters(campaign, QUALITY).work(steer_every=10)

    state = api.get(f"/api/v1/campaigns/{campaign.pk}/goal/").json()
    assert state["stopped"]
    assert state["standing"]["conclusion"] == "Decided: best is the best system."
    assert answers < 300
    rated = segments_by_system(campaign)
    assert rated["best"] == rated["fair"] > rated["bad"]
    campaign.refresh_from_db()
    assert campaign.planned == answers == campaign.assignments.count()
    assert Passage.objects.count() == rated["best"]

    steps = [decision["step"] for decision in state["decisions"]]
    assert (steps[0], steps[-1]) == ("plan", "stop")
    assert "verdict" in steps
    assert editor.get(f"/campaigns/{campaign.pk}/goal/decisions.json").json() == state
    assert "stopped by itself" in editor.get(f"/campaigns/{campaign.pk}/goal/").text

    results = results_of(campaign)
    assert results["conclusion"] == state["standing"]["conclusion"]
    assert [system["name"] for system in results["systems"]] == [
        "best",
        "fair",
        "poor",
        "bad",
    ]
    assert "z" not in results["systems"][0]
    assert results["pairs"][0]["low"] < 8 < results["pairs"][0]["high"]
    assert "confidence sequence" in results["methods"]


def test_the_export_of_a_goal_is_analysed_as_the_campaign_was(project, api, tmp_path):
    campaign = with_goal(project, budget=160)
    Raters(campaign, (0, 2, -20, -30)).work(steer_every=10)
    ours = results_of(campaign)
    assert len({system["segments"] for system in ours["systems"]}) > 1

    export = api.get(f"/api/v1/campaigns/{campaign.pk}/ratings.csv").getvalue()
    (path := tmp_path / "export.csv").write_bytes(export)
    copy = import_ratings(Import(project, "Copy", [InputFile.open(path)], "da"))
    for again in (results_of(copy), analyze_files(path)):
        for key in ("systems", "pairs"):
            assert again[key] == [pytest.approx(row) for row in ours[key]]
        assert again["conclusion"] == ours["conclusion"]
        assert "rated on different segments" in " ".join(again["caveats"])

    path.write_text("rater,segment,system,score,adaptive_goal\nr,1,a,5,Best\nr,1,b,5,win")
    with pytest.raises(InputError, match=r"line 3.*the goal is “win”"):
        import_ratings(Import(project, "Typed", [InputFile.open(path)], "da"))


@pytest.mark.parametrize("protocol", ["sxs-adequacy", "esa", "mqm"])
def test_each_protocol_ranks_its_systems(project, protocol):
    campaign = with_goal(project, "ranking", systems=("b", "a", "c"), protocol=protocol, raters=2)
    assert Raters(campaign, (-20, 10, -50)).work(steer_every=15) < 400
    results = results_of(campaign)
    assert results["conclusion"] == "Decided: the order, best first, is a, b and c."
    top = results["pairs"][0]
    assert top["low"] < top["difference"] < top["high"]
    assert (top["difference"] < 0) == (protocol == "mqm")


@pytest.mark.parametrize(
    "plan", [{}, {"raters_per_item": 2}, {"double_share": 0.3, "controls": 0.1}]
)
def test_an_open_question_uses_its_budget_and_no_more(project, plan):
    campaign = with_goal(project, budget=160, **plan)
    Raters(campaign, (0, 0, -20, -30)).work(steer_every=10)
    real = campaign.assignments.filter(item__kind="system")
    assert 140 < real.count() <= 160
    assert not real.filter(revision=0).exists()
    rated = segments_by_system(campaign)
    assert rated["fair"] > rated["bad"]
    assert not Goal.objects.get().standing["decided"]


def test_a_long_plan_is_written_in_parts_and_nobody_runs_dry(project, monkeypatch):
    monkeypatch.setattr(replanning, "_screens_ahead", lambda campaign: 24)
    campaign = with_goal(project, "pair", budget=160, systems=("a", "b"), raters=2)
    raters = Raters(campaign, (0, 0))
    raters.work(steer_every=8, most=48)
    campaign.refresh_from_db()
    assert campaign.assignments.count() < 80
    assert campaign.planned == 160
    assert raters.work(steer_every=8) == 160 - 48


def test_raters_go_on_while_the_planner_is_away_and_the_page_says_so(project, editor):
    campaign = with_goal(project, budget=60)
    assert Raters(campaign, QUALITY).work() == 60
    assert "has not seen" not in editor.get(f"/campaigns/{campaign.pk}/goal/").text
    Judgement.objects.update(created=F("created") - timedelta(minutes=5))
    assert "has not seen" in editor.get(f"/campaigns/{campaign.pk}/goal/").text
    steer_all()
    assert "has not seen" not in editor.get(f"/campaigns/{campaign.pk}/goal/").text


def test_neither_a_rater_nor_an_idle_planner_pays_for_the_goal(
    project, django_assert_max_num_queries
):
    campaign = with_goal(project, "pair", systems=("a", "b"), raters=1)
    rater = ApiClient(campaign.participants.get().token)
    item = rater.get("/api/v1/rate/next/").json()
    for key in "1234":
        with django_assert_max_num_queries(10):
            body = {"key": key, "scores": [50]}
            item = rater.post(f"/api/v1/rate/{item['assignment']}/", body).json()["next"]
        steer_all()
    with django_assert_max_num_queries(1):
        steer_all()


def test_identical_outputs_are_rated_once_so_the_budget_goes_further(project):
    same = [f"variant 0 of {n}" for n in range(40)]
    outputs = {"a": same, "b": same, "c": [f"variant 1 of {n}" for n in range(40)]}
    testset = make_testset(project, 40, outputs=outputs)
    campaign = make_campaign(testset, goal={"kind": "best", "budget": 60, "stops": True})
    assert (campaign.planned, campaign.passages.count()) == (60, 30)


def test_a_stopped_campaign_resumes_when_its_verdict_falls_or_the_stop_is_lifted(project):
    campaign = with_goal(project, "pair", budget=300, systems=("a", "b"), raters=2)
    answers = Raters(campaign, (0, -15)).work(steer_every=6)
    first, second = campaign.participants.all()
    assert rating.next_item(first) is None

    campaign.participants.update(excluded=True)
    steer_all()
    assert "a against b is open again." in Goal.objects.get().decisions.values_list(
        "summary", flat=True
    )
    assert campaign.assignments.count() == 300
    campaign.participants.update(excluded=False)
    steer_all()
    assert campaign.assignments.count() == answers

    with pytest.raises(InputError, match=f"given {answers} ratings already"):
        change_goal(Goal.objects.get(), 10, stops=False)
    change_goal(Goal.objects.get(), answers + 20, stops=False)
    assert Raters(campaign, (0, -15)).work(steer_every=6) == 20
    assert rating.next_item(second) is None


def test_a_stop_also_spares_a_second_rater_who_has_not_begun(project):
    campaign = with_goal(project, "pair", systems=("a", "b"), raters=2, raters_per_item=2)
    first, second = campaign.participants.all()
    rate(first, lambda text: 90 if "variant 0" in text else 30, most=59)
    steer_all()
    assert rating.next_item(second) is None
    assert len(rate(first)) == 1
    campaign.refresh_from_db()
    assert campaign.planned == Goal.objects.get().decisions.last().spent == 60


def test_the_api_takes_a_goal_and_raises_its_budget(project, api):
    testset = make_testset(project, 50)
    body = {"name": "A or B", "testset": testset.pk, "protocol": "da", "raters": ["one"]}
    body |= {"outputs": [o.pk for o in testset.outputs.filter(is_reference=False)], "controls": 0}
    created = api.post("/api/v1/campaigns/", body | {"goal": {"kind": "pair", "budget": 30}})
    path = f"/api/v1/campaigns/{created.json()['id']}/"
    api.post(f"{path}launch/")
    assert api.get(path).json()["planned"] == 30
    state = api.patch(f"{path}goal/", {"budget": 70}).json()
    assert (state["budget"], state["stops"], api.get(path).json()["planned"]) == (70, True, 70)
    assert [decision["step"] for decision in state["decisions"]] == ["plan", "change", "plan"]


@pytest.mark.parametrize(
    ("goal", "plan", "message"),
    [
        ({"kind": "pair"}, {}, "about two systems, but 4 are chosen"),
        ({"budget": 39}, {}, "takes 40 ratings"),
        ({}, {"protocol": "ranking"}, "takes no goal"),
        ({"budget": 30}, {"by_document": True}, "the first 4 pages, which have 11 segments,"),
        ({"budget": None}, {}, "needs a budget, in ratings or in hours"),
        ({"hours": 2}, {}, "not in both"),
        ({"budget": None, "hours": 0.01}, {}, "takes about 0.08 hours"),
    ],
)
def test_a_goal_that_cannot_be_met_is_refused(project, goal, plan, message):
    testset = make_testset(project, 20, SYSTEMS)
    with pytest.raises(InputError, match=message):
        make_draft(testset, goal={"kind": "best", "budget": 60} | goal, **plan)
