"""Goals with whole documents, several texts on a screen, a crowd and hours, on the site itself."""

from collections import Counter, defaultdict
from datetime import timedelta

import numpy as np
import pytest
from django.core.management import CommandError
from django.db.models import F

from campaigns.collecting import answers, crowd
from campaigns.collecting.progress import progress
from campaigns.goals.spending import hours_worked
from campaigns.goals.steering import steer_all
from campaigns.models import Goal
from campaigns.protocols import protocols
from campaigns.ratings.judgements import ratings_of
from mtcore.metrics.external import mean_statistics
from mtcore.models import MetricResult
from mtcore.scoring.measurements import store_statistics
from mtcore.testsets.formats.base import Place
from tests.builders import make_campaign, make_draft, make_testset
from tests.campaigns.answers import results_of
from tests.campaigns.goals.raters import Raters
from tests.campaigns.results.written_ratings import analyze_files

SYSTEMS = ("fair", "best", "poor", "bad", "worst")
QUALITY = (0, 15, -30, -35, -40)
CLOSE = (0, 0, -30, -35, -40)
SIZES = [1, 2, 1, 4, 1, 2] * 10


def documents(project, sizes=SIZES, systems=SYSTEMS):
    places = [Place(f"doc{n}") for n, size in enumerate(sizes) for _ in range(size)]
    return make_testset(project, len(places), systems, places=places)


def three_up(testset, protocol="esa", raters=2, **plan):
    plan["goal"] = {"kind": "best"} | plan["goal"]
    settings = {"options": protocols()[protocol].read_options({"per_screen": 3})}
    return make_campaign(testset, protocol, raters, settings, **plan)


def real_ratings(campaign):
    return [rating for rating in ratings_of(campaign) if rating.kind == "system"]


def assert_whole_pages_by_one_rater(campaign):
    """Each chosen system is rated on all of a page, and the page's systems by the same rater."""
    segments, raters = defaultdict(lambda: defaultdict(set)), defaultdict(set)
    for rating in real_ratings(campaign):
        segments[rating.page_start][rating.system].add(rating.segment)
        raters[rating.page_start].add(rating.rater)
    for start, by_system in segments.items():
        (rated,) = {tuple(sorted(own)) for own in by_system.values()}
        assert rated == tuple(range(start, start + len(rated)))
        assert len(by_system) >= 2 and len(raters[start]) == 1


def test_three_translations_of_whole_documents_find_the_best_and_export_so(project, api, tmp_path):
    testset = documents(project)
    body = {"name": "WMT", "testset": testset.pk, "protocol": "esa", "raters": ["one", "two"]}
    body |= {"outputs": [o.pk for o in testset.outputs.filter(is_reference=False)]}
    body |= {"by_document": True, "options": {"per_screen": 3}}
    created = api.post("/api/v1/campaigns/", body | {"goal": {"kind": "best", "budget": 200}})
    path = f"/api/v1/campaigns/{created.json()['id']}/"
    api.post(f"{path}launch/")
    campaign = project.campaigns.get()
    assert Raters(campaign, QUALITY).work(steer_every=12) < 120

    state = api.get(f"{path}goal/").json()
    assert state["stopped"]
    assert state["standing"]["conclusion"] == "Decided: best is the best system."
    assert_whole_pages_by_one_rater(campaign)
    rated = Counter(rating.system for rating in real_ratings(campaign))
    assert rated["best"] > rated["worst"]
    assert max(len(item.candidates) for item in campaign.items.all()) == 3

    ours = results_of(campaign)
    assert "each counted as one draw" in ours["methods"]
    ends = [(pair["low"], pair["high"]) for pair in state["standing"]["pairs"]]
    assert [(pair["low"], pair["high"]) for pair in ours["pairs"]] == ends
    (export := tmp_path / "export.csv").write_bytes(api.get(f"{path}ratings.csv").getvalue())
    again = analyze_files(export, protocol="esa")
    for key in ("low", "high", "test_set_low", "p"):
        assert [p[key] for p in again["pairs"]] == pytest.approx([p[key] for p in ours["pairs"]])


@pytest.mark.parametrize(
    ("protocol", "plan"),
    [
        ("mqm", {}),
        ("esa", {"by_document": True, "stretch": 2, "scores_document": True}),
        ("esa", {"by_document": True, "double_share": 0.3, "controls": 0.1}),
    ],
)
def test_an_open_question_on_shared_screens_keeps_to_its_budget(project, protocol, plan):
    campaign = three_up(documents(project), protocol, goal={"budget": 70}, **plan)
    assert campaign.assignments.filter(item__kind="system").count() <= 70
    Raters(campaign, CLOSE).work(steer_every=10)
    real = campaign.assignments.filter(item__kind="system")
    assert 60 < real.count() <= 70
    assert not real.filter(revision=0).exists()
    goal = Goal.objects.get()
    assert goal.standing["rated"] == real.count() and not goal.standing["decided"]


def test_stretches_of_one_document_decide_only_for_this_test_set(project):
    testset = documents(project, [60], SYSTEMS[:2])
    campaign = three_up(testset, goal={"budget": 60}, by_document=True, stretch=2)
    Raters(campaign, (0, -40)).work(steer_every=10)
    assert_whole_pages_by_one_rater(campaign)
    standing = Goal.objects.get().standing
    assert (standing["on_this_test_set"], standing["confirmed"]) == (True, False)


@pytest.mark.parametrize("seconds", [4, 40])  # The guess is about 11.
def test_a_budget_in_hours_follows_the_raters_own_pace(project, seconds):
    goal = {"hours": 80 * seconds / 3600}
    campaign = three_up(documents(project, [1, 2] * 40), goal=goal, by_document=True)
    raters = Raters(campaign, CLOSE)
    raters.SECONDS = seconds
    raters.work(steer_every=5)
    assert hours_worked(campaign) == pytest.approx(goal["hours"], rel=0.06)


def test_controls_and_second_raters_are_paid_from_the_hours(project):
    testset = documents(project)
    plans = ({}, {"controls": 0.25}, {"raters_per_item": 2})
    loads = [three_up(testset, goal={"hours": 0.4}, **plan).workload for plan in plans]
    assert [load["seconds"] for load in loads] == pytest.approx([1440] * 3, rel=0.04)


def test_answers_without_a_time_are_counted_at_the_guess(project):
    campaign = three_up(documents(project), goal={"hours": 0.1})
    planned, raters = campaign.planned, Raters(campaign, CLOSE)
    raters.SECONDS = 0
    assert raters.work(steer_every=5) == pytest.approx(planned, abs=4)


def test_hours_are_changed_on_the_tab_and_by_the_api(project, editor, api):
    campaign = three_up(documents(project), goal={"hours": 0.2}, by_document=True)
    Raters(campaign, CLOSE).work(steer_every=15, most=15)
    path, tab = f"/api/v1/campaigns/{campaign.pk}/goal/", f"/campaigns/{campaign.pk}/goal/"
    page = editor.get(tab)
    assert 'Hours worked</dt><dd>0.05 <span class="soft">of 0.20' in page.text
    assert "The budget was 0.2 rater-hours." in results_of(campaign)["methods"]
    seen = {"seen": page.context["form"]["seen"].value(), "stops": "on"}
    assert "have worked 0.05 hours" in editor.post(tab, seen | {"hours": "0.04"}).text
    assert "not in both" in editor.post(tab, seen | {"hours": "1", "budget": "90"}).text
    assert editor.post(tab, seen | {"hours": "0.4"}).status_code == 302

    state = api.patch(path, {"stops": False}).json()
    assert (state["hours"], state["budget"]) == (0.4, None)
    state = api.patch(path, {"budget": 50}).json()
    assert (state["hours"], state["budget"]) == (None, 50)
    campaign.refresh_from_db()
    assert 42 < campaign.planned <= 50
    changes = [d["summary"] for d in state["decisions"] if d["step"] == "change"]
    assert "to 0.4 hours" in changes[0] and "to 50 ratings" in changes[-1]


def test_a_crowd_does_its_quotas_under_a_plan_that_changes(project):
    goal = {"budget": 90, "stops": False}
    campaign = three_up(documents(project), raters=0, goal=goal, by_document=True, crowd_size=4)
    workers = [crowd.join(campaign, f"worker{n}") for n in range(4)]
    assert progress(campaign).stranded == 0
    Raters(campaign, CLOSE).work(steer_every=8)
    assert_whole_pages_by_one_rater(campaign)
    rated = Counter(rating.system for rating in real_ratings(campaign))
    assert rated["best"] > 1.5 * rated["worst"]
    for worker in workers:
        worker.refresh_from_db()
        assert worker.done == pytest.approx(worker.quota, abs=7)
        assert crowd.completion_code(worker)
    assert 84 < sum(worker.done for worker in workers) <= 90


def test_one_worker_takes_only_a_share_and_a_dropouts_work_goes_on(project):
    campaign = three_up(documents(project), raters=0, goal={"budget": 40}, crowd_size=2)
    dropout = crowd.join(campaign, "dropout")
    campaign.participants.update(last_seen=F("last_seen") - timedelta(hours=1))
    crowd.set_limit(campaign, 1)
    assert progress(campaign).stranded == 20
    crowd.set_limit(campaign, 3)
    for name in ("first", "second"):
        worker = crowd.join(campaign, name)
        assert Raters(campaign, CLOSE).work(who=[worker]) == 20
    assert answers.next_item(dropout) is None
    assert len({(rating.segment, rating.system) for rating in real_ratings(campaign)}) == 100


def test_a_stop_pays_the_workers_who_are_there_and_admits_no_more(project):
    testset = documents(project, systems=SYSTEMS[:2])
    campaign = three_up(testset, raters=0, goal={"budget": 110}, by_document=True, crowd_size=2)
    worker = crowd.join(campaign, "early")
    assert Raters(campaign, (0, -40)).work(steer_every=5) < worker.quota
    worker.refresh_from_db()
    assert Goal.objects.get().is_stopped and crowd.completion_code(worker)
    with pytest.raises(crowd.Full):
        crowd.join(campaign, "late")
    assert campaign.participants.count() == 1


def test_stored_scores_guide_the_plan_and_stay_out_of_the_estimates(project, editor):
    testset = documents(project)
    for output, errors in zip(
        testset.outputs.filter(is_reference=False), (1, 1, 5, 6, 7), strict=True
    ):
        rows = mean_statistics(np.full(testset.size, float(errors)))
        traits = {"aggregation": "mean", "signature": "", "higher_is_better": False}
        store_statistics(output, "Errors", rows, **traits)
    campaign = make_campaign(testset, goal={"kind": "best", "budget": 300})
    Raters(campaign, (0, 0, -8, -8, -8)).work(most=35)
    steer_all()
    goal = Goal.objects.get()
    evidence = goal.decisions.filter(kind="plan").last().evidence
    assert evidence["metrics"] == ["Errors"]
    planned = {system["name"]: system["segments"] for system in evidence["plan"]}
    assert min(planned["fair"], planned["best"]) > 2 * planned["worst"]
    assert "Scores of Errors help to choose" in editor.get(f"/campaigns/{campaign.pk}/goal/").text
    MetricResult.objects.all().delete()
    Goal.objects.update(seen="")
    steer_all()
    assert Goal.objects.get().standing == goal.standing


def test_a_page_length_that_cannot_be_is_refused(tmp_path):
    (path := tmp_path / "r.csv").write_text("rater,segment,system,score,longest_page\nr,1,a,5,0")
    with pytest.raises(CommandError, match="longest_page is a number of segments"):
        analyze_files(path)


@pytest.mark.parametrize(("stretch", "is_warned"), [(None, True), (2, False)])
def test_a_draft_warns_if_its_documents_amount_to_few_pages(project, editor, stretch, is_warned):
    goal = {"kind": "best", "hours": 1.5}
    draft = make_draft(
        documents(project, [40] + [1] * 30), goal=goal, by_document=True, stretch=stretch
    )
    page = editor.get(draft.get_absolute_url()).text
    assert ("amount to only 3 pages" in page) == is_warned
    assert "1.5 hours of raters’ active time" in page


def test_a_draft_warns_if_its_budget_covers_few_of_many_pages(project, editor):
    testset = documents(project, [2] * 40, SYSTEMS[:2])
    for budget, is_warned in ((24, True), (160, False)):
        draft = make_draft(testset, goal={"kind": "best", "budget": budget}, by_document=True)
        page = editor.get(draft.get_absolute_url()).text
        assert ("amount to only 6 pages" in page) == ("amount to only" in page) == is_warned


@pytest.mark.parametrize("by_document", [False, True])
def test_planning_anew_does_not_raise_the_share_rated_twice(project, by_document):
    testset = documents(project, SIZES * 2, SYSTEMS[:2])
    goal = {"budget": 60, "stops": False}
    campaign = three_up(testset, goal=goal, by_document=by_document, double_share=0.1)
    Raters(campaign, CLOSE).work(steer_every=4)
    seats = Counter(campaign.items.values_list("seats", flat=True))
    assert seats[2] / seats.total() == pytest.approx(0.1, abs=0.04)
