"""An evaluation's table, its conclusion, its downloads and its report."""

from random import Random

import pytest
from bs4 import BeautifulSoup
from django.db import connection
from django.test.utils import CaptureQueriesContext

from campaigns import deleting
from campaigns.evaluations.columns import Gap, PairColumn
from campaigns.evaluations.overview import overview_of
from campaigns.protocols.screen_settings import Scale
from campaigns.renaming import rename
from evalsite.accounts.models import User
from evalsite.accounts.projects import create_project
from mtcore.models import TestSet
from tests.browser.steps import read_csv
from tests.builders import make_campaign, make_testset, rate, run_jobs
from tests.campaigns.evaluations.builders import make_evaluation

ERRORS = {
    "de": {"v1": 3, "v2": 1, "rival": 2},
    "fr": {"v1": 2, "v2": 4, "rival": 0},
    "cs": {"v1": 2, "v2": 2},
}


@pytest.fixture
def evaluation(project):
    return make_evaluation(project, ERRORS, baseline="v1", versions=[["v1", "v2"]])


def read(api, evaluation, query=""):
    reply = api.get(f"/api/v1/evaluations/{evaluation.pk}/{query}")
    assert reply.status_code == 200, reply.json()
    return reply.json()


def test_scores_are_the_test_sets_own_and_a_missing_one_is_last(evaluation, api):
    for metric in ("chrf", "ter"):
        found = read(api, evaluation, f"?metric={metric}")
        ranks = {system["name"]: system["mean_rank"] for system in found["systems"]}
        assert ranks == pytest.approx({"v2": 5.5 / 3, "rival": 6 / 3, "v1": 6.5 / 3})
        assert list(ranks) == ["v2", "rival", "v1"]
        for testset in evaluation.testsets():
            own = api.get(f"/api/v1/testsets/{testset.pk}/").json()["outputs"]
            scores = {o["system"]: o["scores"][metric]["score"] for o in own if o["scores"]}
            cells = {s["name"]: s["scores"][str(testset.pk)] for s in found["systems"]}
            assert cells == {"rival": None} | scores
        assert found["conclusion"].startswith(
            "v2 is better than v1 for German, and worse for French. For Czech, they cannot be told"
        )
    assert found["systems"][1]["rank_share"] == pytest.approx((2 / 3 + 1 / 3) / 2)


def columns_of(scores):
    testsets = [TestSet(pk=n, name=str(n), source_lang="en", target_lang="de") for n in range(30)]
    return [
        PairColumn(testset, {}, scores=own) for testset, own in zip(testsets, scores, strict=False)
    ]


def test_leaving_a_pair_out_never_helps_a_system():
    for seed in range(50):
        scores = [
            {name: Random(f"{seed}{name}{n}").randint(1, 4) for name in "abcd"} for n in range(3)
        ]
        before = overview_of(columns_of(scores), [], "")
        del scores[seed % 3]["a"]
        after = overview_of(columns_of(scores), [], "")
        for name in "bcd":
            leads = [o.system(name).mean_rank - o.system("a").mean_rank for o in (before, after)]
            assert leads[1] <= leads[0] + 1e-9


def test_one_chance_finding_among_many_languages_is_no_verdict():
    columns = columns_of([{"new": 1, "old": 2}] * 25)
    for column, p in zip(columns, [0.0001, 0.02, *[0.5] * 23], strict=True):
        column.gaps["old", "new"] = Gap(1, 0.1, 1.9, p, p)
    changes = overview_of(columns, [], "old").system("new").changes
    assert [pk for pk, change in changes.items() if change.on_this_test_set] == [0]
    assert (changes[0].difference, changes[0].low, changes[0].better) == (-1, -1.9, False)


def test_nothing_is_given_while_scores_are_on_their_way(project, api, editor):
    ids = [make_testset(project, target_lang=language).pk for language in ("de", "fr")]
    reply = api.post("/api/v1/evaluations/", {"name": "N", "testsets": ids, "baseline": "alpha"})
    assert reply.status_code == 201
    address = f"/evaluations/{reply.json()['id']}/"
    waiting = api.get(f"/api/v1{address}?metric=chrf")
    assert waiting.status_code == 503 and waiting["Retry-After"]
    assert "2 of 2 test sets are still being scored" in editor.get(address).text
    run_jobs()
    assert len(api.get(f"/api/v1{address}").json()["systems"]) == 2
    assert "Add the metric first" in api.get(f"/api/v1{address}?metric=cer").json()["metric"][0]
    assert api.post(f"/api/v1{address}metrics/", {"metrics": ["cer"]}).status_code == 202
    assert api.get(f"/api/v1{address}?metric=cer").status_code == 503
    run_jobs()
    assert api.get(f"/api/v1{address}?metric=CER").json()["columns"][0]["measure"] == "CER"


def test_each_cell_opens_its_segments_and_every_download_works(evaluation, editor):
    page = BeautifulSoup(editor.get(evaluation.get_absolute_url()).text, "lxml")
    rows = [[cell.text for cell in row.select("td")] for row in page.select(".heat-map tbody tr")]
    assert [cell[-2:] for cell in rows[0][1:3]] == ["↑↑", "↓↓"] and rows[1][3] == "missing"
    browser = editor.get(page.select_one(".heat-map td a")["href"])
    assert [output["name"] for output in browser.context["outputs"]] == ["v2", "v1"]
    files = {link["href"]: editor.get(link["href"]) for link in page.select(".files a")}
    assert len(files) == 9 and {reply.status_code for reply in files.values()} == {200}
    table = read_csv(next(iter(files.values())).content)
    assert list(table[1].items())[::4] == [("System", "rival"), ("Czech", "")]


def rated(testset, scale, **plan):
    campaign = make_campaign(testset, settings={"scale": scale}, raters=1, **plan)
    rater = campaign.participants.get()
    rater.name = "Secret name"
    rater.save()
    rate(rater, lambda text: scale.high - text.count("xxx") * scale.span // 10)
    return campaign


def test_unlike_scales_are_labelled_and_the_report_names_no_rater(evaluation, api):
    german, french, czech = evaluation.testsets()
    rated(german, Scale(0, 100))
    rated(french, Scale(0, 10))
    found = read(api, evaluation)
    assert found["metric"] == "human" and "Only their ranks are averaged" in found["warnings"][-1]
    v2 = next(system for system in found["systems"] if system["name"] == "v2")
    assert v2["scores"] == {str(german.pk): 85, str(french.pk): 5.5, str(czech.pk): None}
    assert v2["mean_rank"] == 2 and "Czech: There are no ratings yet." in found["warnings"]

    html = api.get(f"/api/v1/evaluations/{evaluation.pk}/files/report.html").content.decode()
    report = BeautifulSoup(html, "lxml")
    assert [row.select("td")[0].text[:6] for row in report.select("tbody tr")] == [
        "Worse,",
        "Better",
    ]
    for row in report.select("tbody tr"):
        before, after, change = (float(c.text.replace("−", "-")) for c in row.select("td")[1:4])
        assert after - before == pytest.approx(change, abs=0.011)
    examples = [heading.text.split(",")[0] for heading in report.select(".examples h3")]
    assert examples == ["A loss: French", "A gain: German"] and "Secret name" not in html


def test_the_newest_ratings_are_shown_unless_others_are_chosen(evaluation, api):
    german = evaluation.testsets()[0]
    first, second = rated(german, Scale(0, 100)), rated(german, Scale(0, 10))
    make_campaign(german)
    assert read(api, evaluation)["columns"][0]["campaign"] == second.pk
    api.patch(f"/api/v1/evaluations/{evaluation.pk}/", {"campaigns": {german.pk: first.pk}})
    assert read(api, evaluation)["columns"][0]["campaign"] == first.pk
    deleting.delete(first)
    assert read(api, evaluation)["columns"][0]["campaign"] == second.pk


def test_a_campaign_on_chosen_segments_is_the_last_resort(evaluation, api):
    german = evaluation.testsets()[0]
    whole, chosen = rated(german, Scale(0, 100)), make_campaign(german, selection=[1, 2])
    rate(chosen.participants.first())
    assert read(api, evaluation)["columns"][0]["campaign"] == whole.pk
    deleting.delete(whole)
    assert "German: The ratings are of 2 chosen segments" in str(read(api, evaluation)["warnings"])


def test_an_opened_cell_keeps_its_order_when_it_is_shown_again(evaluation, editor):
    outputs = evaluation.testsets()[0].outputs.filter(system__name__in=("v1", "v2"))
    order = [str(output.pk) for output in outputs.order_by("-pk")]
    page = editor.get(f"/testsets/{outputs[0].testset_id}/side-by-side/", {"outputs": order})
    ticked = BeautifulSoup(page.text, "html.parser").select("[name=outputs][checked]")
    assert [box["value"] for box in ticked] == order


def test_a_narrower_campaign_says_whom_it_hides(evaluation, api):
    german = evaluation.testsets()[0]
    rated(german, Scale(0, 100))
    rated(german, Scale(0, 100), outputs=[german.outputs.get(system__name="v1").pk])
    assert "Only another campaign has rated rival and v2" in read(api, evaluation)["warnings"][0]


def test_without_a_baseline_the_report_looks_forwards(evaluation, api):
    def title():
        report = api.get(f"/api/v1/evaluations/{evaluation.pk}/files/report.html").content
        return BeautifulSoup(report, "lxml").h1.text

    api.patch(
        f"/api/v1/evaluations/{evaluation.pk}/", {"baseline": None, "versions": [["v2", "v1"]]}
    )
    assert title() == "v1 against v2"
    api.patch(f"/api/v1/evaluations/{evaluation.pk}/", {"versions": []})
    assert title() == "v2 against rival"


def test_it_follows_renaming_and_deleting(evaluation, api, researcher, editor):
    german, french, czech = evaluation.testsets()
    read(api, evaluation)
    rename(researcher, german.outputs.get(system__name="v1"), "<first>")
    found = read(api, evaluation)
    assert (found["baseline"], found["versions"]) == ("<first>", [["<first>", "v2"]])
    assert "<first>" not in editor.get(evaluation.get_absolute_url()).text
    deleting.delete(french)
    assert read(api, evaluation)["testsets"] == [german.pk, czech.pk]
    for testset in (german, czech):
        deleting.delete(testset)
    assert read(api, evaluation)["conclusion"] == "There are no scores yet."
    assert editor.post(f"/evaluations/{evaluation.pk}/delete/").status_code == 302


def test_the_cached_page_takes_as_many_queries_for_three_test_sets_as_for_one(
    evaluation, editor, django_assert_num_queries
):
    small = make_evaluation(evaluation.project, {"de": ERRORS["de"]})
    for each in (small, evaluation):
        editor.get(each.get_absolute_url())
    with CaptureQueriesContext(connection) as queries:
        editor.get(small.get_absolute_url())
    with django_assert_num_queries(len(queries)):
        editor.get(evaluation.get_absolute_url())


def test_the_settings_put_versions_in_order(evaluation, editor):
    address = f"/evaluations/{evaluation.pk}/settings/"
    values = {"name": "N", "baseline": "v2", "testsets": [t.pk for t in evaluation.testsets()]}
    circle = editor.post(address, values | {"follows-v2": "v1", "follows-v1": "v2"})
    assert circle.status_code == 422 and "circle" in circle.text
    editor.post(address, values | {"follows-v2": "v1", "follows-v1": "rival"})
    evaluation.refresh_from_db()
    assert (evaluation.baseline, evaluation.versions) == ("v2", [["rival", "v1", "v2"]])


def test_bad_requests_save_nothing(project, api):
    own = make_testset(project).pk
    foreign = make_testset(create_project(User.objects.create_user("other"), "Other")).pk
    second = make_testset(create_project(project.memberships.get().user, "Second")).pk
    for body, status in (
        ({"testsets": []}, 400),
        ({"testsets": [own, foreign]}, 404),
        ({"testsets": [own, second]}, 400),
        ({"testsets": [own], "baseline": "gamma"}, 400),
        ({"testsets": [own], "versions": [["alpha", "beta", "alpha"]]}, 400),
    ):
        assert api.post("/api/v1/evaluations/", {"name": "N"} | body).status_code == status
    assert api.get("/api/v1/evaluations/").json() == []
