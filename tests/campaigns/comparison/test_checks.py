import numpy as np
import pytest

from campaigns.comparison.failures import with_failures
from campaigns.comparison.marks import ShownFinding, stretches
from mtcore.files.input_file import InputFile
from mtcore.metrics import metrics
from mtcore.metrics.checks.failures import Tally
from mtcore.metrics.measuring import Measurement
from mtcore.models import Job, MetricResult, StoredGlossary, TestSet
from mtcore.scoring import job
from mtcore.scoring.glossary_changes import set_glossary
from mtcore.scoring.measurements import as_result, save_result
from tests.builders import make_testset, run_jobs, upload

SOURCE = ["Open the file now", "Hello {name}, how are you", "<b>Save</b> the file", "Goodbye"]
HUMAN = ["Öffne jetzt die Datei", "Hallo {name}, wie geht es", "Die Datei <b>sichern</b>", "Ade"]
FLUENT = ["Öffne jetzt die Datei", "Hallo {Name}, wie geht es", "Die Datei <b>sichern", "Ade"]
CAREFUL = ["Akte auf", "Na {name}", "<b>Speichere</b> Akte", "Tschüss"]
HEADLINE = "However, fluent fails the check of placeholders in 2 of 4 segments."


def strings(project, **fields):
    outputs = {"fluent": FLUENT, "careful": CAREFUL}
    texts = {"source": SOURCE, "references": {"human": HUMAN}, "outputs": outputs} | fields
    return make_testset(project, 4, **texts)


@pytest.fixture
def testset(project):
    made = strings(project)
    run_jobs()
    return made


def add_glossary(api, testset, text):
    data = {"file": upload("terms.csv", text)}
    return api.post(f"/api/v1/testsets/{testset.pk}/glossary/", data, format="multipart")


def scores(testset, key):
    results = MetricResult.objects.filter(output__testset=testset, metric=key)
    return dict(results.values_list("output__system__name", "score"))


def browse(api, testset, query=""):
    return api.get(f"/api/v1/testsets/{testset.pk}/side-by-side/?{query}").json()


def test_placeholders_are_checked_by_themselves_only_where_the_source_has_any(project, testset):
    prose, unreferenced = make_testset(project), strings(project, references={})
    run_jobs()
    assert scores(testset, "placeholders") == {"fluent": 50, "careful": 100}
    assert scores(unreferenced, "placeholders") == {"fluent": 50, "careful": 100}
    assert scores(prose, "placeholders") == {}


def test_the_best_system_is_not_named_without_its_failures(api, editor, testset):
    found = api.get(f"/api/v1/testsets/{testset.pk}/comparison/?metric=chrf").json()
    assert found["conclusion"].startswith("fluent has the best chrF")
    assert found["conclusion"].endswith(HEADLINE)
    assert found["failures"]["placeholders"]["fluent"] == {"failed": 2, "segments": 4}
    page = editor.get(f"/testsets/{testset.pk}/compare/").text
    assert HEADLINE in page and "side-by-side/?findings=checks" in page


def test_a_test_set_from_before_the_checks_has_them_too(api, testset):
    MetricResult.objects.filter(metric="placeholders").delete()
    TestSet.objects.update(has_placeholders=None)
    found = api.get(f"/api/v1/testsets/{testset.pk}/comparison/").json()
    assert found["conclusion"].endswith(HEADLINE)
    assert browse(api, testset, "findings=checks")["selection"] == [2, 3]


def test_an_evaluation_sums_the_failures_of_its_test_sets(api, project, testset):
    other = strings(project, target_lang="nl")
    run_jobs()
    made = api.post("/api/v1/evaluations/", {"name": "All", "testsets": [testset.pk, other.pk]})
    url = f"/api/v1/evaluations/{made.json()['id']}/?metric=chrf"
    assert api.get(url).json()["conclusion"].endswith("placeholders in 4 of 8 segments.")
    add_glossary(api, testset, "en,de\nfile,Datei\n")
    run_jobs()
    last = "careful fails the check of terminology in 2 of 4 segments."
    assert api.get(url).json()["conclusion"].endswith(last)


@pytest.fixture
def evaluation(api, project, testset):
    others = [strings(project, target_lang=language).pk for language in ("nl", "sv")]
    run_jobs()
    made = api.post("/api/v1/evaluations/", {"name": "All", "testsets": [testset.pk, *others]})
    return f"evaluations/{made.json()['id']}/"


def test_an_evaluation_shows_in_which_language_a_system_fails(editor, evaluation, testset):
    table = editor.get(f"/{evaluation}failures-placeholders.csv?metric=chrf").text.splitlines()
    assert table[1:] == ["fluent,6,2,2,2", "careful,0,0,0,0"]
    fluent = testset.outputs.get(system__name="fluent").pk
    link = f"/testsets/{testset.pk}/side-by-side/?findings=placeholders&amp;outputs={fluent}"
    assert link in editor.get(f"/{evaluation}").text


def test_one_glossary_serves_the_pairs_whose_languages_it_names(api, editor, evaluation):
    unnamed = editor.post(f"/{evaluation}glossary/", {"file": upload("t.csv", "file,Datei\n")})
    assert "does not say which language" in unnamed.text and not StoredGlossary.objects.exists()
    data = {"file": upload("t.csv", "en,de,nl\nfile,Datei,bestand\n")}
    reply = api.post(f"/api/v1/{evaluation}glossary/", data, format="multipart").json()
    stored = {g.testset.target_lang: g.terms[0]["targets"] for g in StoredGlossary.objects.all()}
    assert stored == {"de": ["Datei"], "nl": ["bestand"]} and len(reply["testsets"]) == 2
    assert "is unchanged: t.csv has no terms in sv" in reply["warnings"][0]


def test_two_checks_read_as_one_objection_and_a_last_system_is_named():
    own = {name: Tally(1, 9) for name in "abcd"}
    assert with_failures("a wins.", {"placeholders": own, "terminology": {"a": own["a"]}}, "a") == (
        "a wins. However, a fails the check of placeholders in 1 of 9 segments, b in 1, c in 1 and "
        "d in 1. Also, a fails the check of terminology in 1 of 9 segments."
    )


def test_the_leader_is_named_however_many_others_fail_more():
    counts = {"lead": 1, "a": 9, "b": 8, "c": 7, "d": 2, "e": 0}
    tallies = {"placeholders": {name: Tally(failed, 10) for name, failed in counts.items()}}
    assert with_failures("Lead wins.", tallies, ["lead"]) == (
        "Lead wins. However, lead fails the check of placeholders in 1 of 10 segments, a in 9, "
        "b in 8 and 2 other systems in up to 7."
    )


def test_failures_are_marked_and_filtered(api, editor, testset):
    add_glossary(api, testset, "en,de\nfile,Datei\n")
    run_jobs()
    expected = {"checks": [1, 2, 3], "placeholders": [2, 3], "terminology": [1, 3], "judge": []}
    for key, numbers in expected.items():
        assert browse(api, testset, f"findings={key}")["selection"] == numbers
    (finding,) = browse(api, testset)["segments"][1]["outputs"][0]["findings"]
    assert (finding["text"], finding["side"], finding["by_model"]) == ("{Name}", "target", False)
    page = editor.get(f"/testsets/{testset.pk}/side-by-side/?findings=checks").text
    assert '<mark class="failure">&lt;/b&gt;</mark>' in page and "“&lt;/b&gt;” is missing." in page
    assert "Fails terminology" in page and "Marked by" not in page


def test_a_judges_spans_are_shown_as_a_models(api, editor, testset):
    span = {"side": "target", "start": 0, "end": 4, "severity": "minor", "category": "style"}
    findings = [[span | {"note": "<i>Stiff</i>"}], None, [], []]
    measured = Measurement(metrics()["judge"], "", np.ones((4, 2)), findings=findings)
    save_result(as_result(testset.outputs.get(system__name="careful"), measured, {}))
    assert browse(api, testset, "findings=judge")["selection"] == [1]
    assert browse(api, testset, "findings=checks")["selection"] == [2, 3]
    page = editor.get(f"/testsets/{testset.pk}/side-by-side/").text
    assert '<mark class="opinion">Akte</mark>' in page and "LLM judge (a model)" in page
    assert "&lt;i&gt;Stiff" in page and page.count("gave no list of errors") == 1


def test_findings_may_overlap_each_other_and_the_differences():
    def finding(by_model, start, end):
        return ShownFinding("", "", by_model, "target", start, end, "", "", "", "")

    findings = [finding(True, 1, 5), finding(False, 2, 4), finding(True, None, None)]
    found = stretches([("abc", False), ("def", True)], findings, "target")
    assert [(each.text, each.differs, each.mark) for each in found] == [
        ("a", False, ""),
        ("b", False, "opinion"),
        ("cd", False, "failure"),
        ("e", False, "opinion"),
        ("f", True, ""),
    ]


def test_a_glossary_is_added_replaced_and_removed_with_its_scores(api, testset):
    url = f"/api/v1/testsets/{testset.pk}/glossary/"
    reply = add_glossary(api, testset, "en,de\nkey,Taste\nfile,Datei\n")
    assert reply.status_code == 201 and (reply.json()["size"], reply.json()["segments"]) == (2, 2)
    assert [term["source"] for term in api.get(url).json()["terms"]] == ["file", "key"]
    assert api.get(f"{url}?search=TAST").json()["matching"] == 1
    run_jobs()
    assert scores(testset, "terminology") == {"fluent": 100, "careful": 50}
    assert add_glossary(api, testset, "en,fr\nfile,fichier\n").status_code == 400
    assert scores(testset, "terminology") and api.get(url).json()["size"] == 2
    add_glossary(api, testset, "en,de\nfile,Akte\n")
    assert scores(testset, "terminology") == {}
    run_jobs()
    assert scores(testset, "terminology") == {"fluent": 50, "careful": 100}
    assert api.delete(url).status_code == 204
    assert scores(testset, "terminology") == {} and api.get(url).json()["terms"] == []
    refused = api.post(f"/api/v1/testsets/{testset.pk}/metrics/", {"metrics": ["terminology"]})
    assert refused.status_code == 400 and "needs a glossary" in refused.text


def test_a_job_stores_no_score_from_a_glossary_that_was_replaced_meanwhile(
    api, testset, monkeypatch
):
    measure = job.measure

    def replacing(metric, texts):
        monkeypatch.setattr(job, "measure", measure)
        set_glossary(testset, InputFile("new.csv", b"en,de\nfile,Akte\n"))
        return measure(metric, texts)

    add_glossary(api, testset, "en,de\nfile,Datei\n")
    monkeypatch.setattr(job, "measure", replacing)
    run_jobs()
    assert scores(testset, "terminology") == {"fluent": 50, "careful": 100}


def test_a_queued_job_survives_the_removal_of_its_glossary(api, testset):
    add_glossary(api, testset, "en,de\nfile,Datei\n")
    api.delete(f"/api/v1/testsets/{testset.pk}/glossary/")
    run_jobs()
    assert set(Job.objects.values_list("state", flat=True)) == {"done"}


def test_the_page_warns_of_swapped_columns_and_keeps_terms_as_text(editor, testset):
    url = f"/testsets/{testset.pk}/glossary/"
    page = editor.post(url, {"file": upload("t.csv", "<i>Datei,file\n")}, follow=True).text
    assert "Are the two columns swapped?" in page and "&lt;i&gt;Datei" in page
    assert editor.post(url, {"file": upload("t.csv", "just words\n")}).status_code == 422
    editor.post(f"{url}delete/")
    assert not StoredGlossary.objects.exists()
