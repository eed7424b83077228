import re

import pytest

from campaigns.deleting import delete
from evalsite.accounts.projects import create_project
from mtcore.jobs import queue
from mtcore.metrics.terms.glossary import Glossary, Term
from mtcore.models import CachedReply, Job, MetricResult
from mtcore.scoring.measurements import load_findings
from mtcore.systems.endpoints import asking
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.glossaries.stored import as_row
from mtcore.testsets.saving import add_outputs, show_notes
from tests.builders import run_jobs
from tests.mock_endpoint import completion, failure, verdict


def finished(reply):
    assert reply.status_code == 202, reply.json()
    run_jobs()
    return Job.objects.get(pk=reply.json()["id"])


def retried(job):
    queue.retry(job)
    run_jobs()
    job.refresh_from_db()
    return job


def judged():
    results = MetricResult.objects.filter(metric="judge")
    return dict(results.values_list("output__system__name", "score"))


def test_nothing_is_sent_until_the_count_is_accepted(ask, mock_endpoint):
    counted = ask("translate").json()
    assert (counted["requests"], counted["cached"]) == (6, 0)
    assert counted["example"][0]["content"].endswith("source sentence 1")
    assert ask("judge").json()["requests"] == 18
    assert "takes 6 requests" in ask("translate", max_requests=5).json()["max_requests"][0]
    run_jobs()
    assert not mock_endpoint.received


def test_the_page_starts_only_what_it_has_counted(editor, endpoint, testset):
    address = f"/testsets/{testset.pk}/translate/llm/"
    fields = {"endpoint": endpoint.pk, "model": "mock", "prompt": "{source}", "temperature": 0}
    assert editor.post(address, fields | {"save": 1}).status_code == 200
    page = editor.post(address, fields).text
    assert "This takes 6 requests to Mock" in page
    fields |= dict(re.findall(r'name="(previewed|max_requests|save)" value="(\w+)"', page))
    assert "nothing was sent" in editor.post(address, fields | {"model": "large"}).text
    assert not Job.objects.filter(kind="llm-translate").exists()
    assert editor.post(address, fields).status_code == 302
    assert Job.objects.get(kind="llm-translate").parameters["prompt"] == "{source}"


def test_a_translation_is_scored_and_records_how_it_was_made(ask, testset, mock_endpoint, editor):
    as_row(
        testset, Glossary([Term("sentence", ("Satz",), ("Urteil",))], "en", "de"), "t.csv"
    ).save()
    testset.segments.filter(number=1).update(note="Be formal.")
    show_notes(testset, True)
    mock_endpoint.answer = lambda r: completion("<b>", "length") if r.source[-1] == "2" else "human"
    assert finished(ask("translate", with_document=True, seed=3, max_requests=6)).state == "done"
    prompt = mock_endpoint.received[0].prompt
    assert "source sentence 3" in prompt and "source sentence 4" not in prompt
    assert "sentence: Satz, never Urteil" in prompt and "Be formal." in prompt
    output = testset.outputs.get(system__name="mock")
    assert output.texts == ["human", "<b>", *["human"] * 4]
    assert output.results.get(metric="chrf").score > 0
    assert output.provenance["settings"] == {"temperature": 0, "seed": 3}
    assert "1 flagged" in editor.get(testset.get_absolute_url()).text
    page = editor.get(f"/outputs/{output.pk}/provenance/").text
    for fact in ("org/mock", "mock-2026-01", "60 read, and 18 written", "Segment 2 was cut off"):
        assert fact in page
    assert re.search(r"<td>cut</td>.*>source sentence 2</td>.*>&lt;b&gt;</td>", page)
    assert "6 with terms of the glossary, 1 with a note" in page
    assert "already has a translation named mock" in ask("translate").json()["name"][0]


def test_private_notes_are_not_sent(ask, testset):
    testset.segments.update(note="Ask legal first.")
    show_notes(testset, False)
    assert "legal" not in ask("translate").json()["example"][0]["content"]


def test_a_retry_asks_only_for_what_is_missing_and_then_leaves_a_gap(ask, testset, mock_endpoint):
    failing = {"2", "5"}
    mock_endpoint.answer = lambda r: failure(500) if r.source[-1] in failing else r.source[-1]
    job = finished(ask("translate", max_requests=6))
    assert "2 of 6 segments got no answer" in job.error and testset.outputs.count() == 3
    failing.remove("2")
    mock_endpoint.received.clear()
    assert retried(job).state == "done"
    assert {request.source[-1] for request in mock_endpoint.received} == {"2", "5"}
    assert testset.outputs.get(system__name="mock").texts == ["1", "2", "3", "4", None, "6"]


@pytest.mark.parametrize("how", ["cancelled", "withdrawn"])
def test_sending_stops_when_the_job_or_the_permission_ends(
    ask, endpoint, mock_endpoint, monkeypatch, how
):
    put = asking._TestSetCache.put

    def put_and_end(cache, *arguments):
        put(cache, *arguments)
        if len(mock_endpoint.received) == 2 and how == "cancelled":
            queue.cancel(Job.objects.get(kind="llm-translate"))
        elif len(mock_endpoint.received) == 2:
            endpoint.projects.clear()

    monkeypatch.setattr(asking._TestSetCache, "put", put_and_end)
    job = finished(ask("translate", max_requests=6))
    assert job.state != "done" and len(mock_endpoint.received) == 2
    endpoint.projects.add(job.project)
    assert retried(job).state == "done" and len(mock_endpoint.received) == 6


def test_a_project_has_only_the_endpoints_and_models_that_it_is_given(
    ask, api, endpoint, testset, researcher
):
    endpoint.allowed_models = ["small"]
    endpoint.save()
    listed = api.get(f"/api/v1/testsets/{testset.pk}/endpoints/").json()
    assert listed == [{"id": endpoint.pk, "name": "Mock", "models": ["small"]}]
    assert "offers only small" in ask("judge", max_requests=99).json()["model"][0]
    endpoint.projects.set([create_project(researcher, "Other")])
    assert "may not use" in ask("judge", model="small", max_requests=99).json()["endpoint"][0]
    assert api.get(f"/api/v1/testsets/{testset.pk}/endpoints/").json() == []


def answer_as_judge(request):
    if request.translation == "variant 1 of 2":
        return "No idea."
    return verdict(40, ("1", "major")) if "variant 1" in request.translation else verdict(90)


def test_the_judges_scores_and_spans_are_stored_and_gaps_are_counted(
    ask, testset, mock_endpoint, editor
):
    mock_endpoint.answer = answer_as_judge
    finished(ask("judge", max_requests=18))
    assert judged() == {"human": 90, "alpha": 90, "beta": 40}
    assert not any("alpha" in request.prompt for request in mock_endpoint.received)
    findings = load_findings(MetricResult.objects.get(metric="judge", output__system__name="beta"))
    assert (findings[0][0]["start"], findings[0][0]["end"], findings[1]) == (8, 9, None)
    for page in (testset.get_absolute_url(), f"/testsets/{testset.pk}/compare/?metric=judge"):
        assert "beta has no score for 1 of 6 segments" in editor.get(page).text

    assert ask("judge").json()["requests"] == 0
    mock_endpoint.answer = lambda request: verdict(100)
    finished(ask("judge", ask_again=True, max_requests=1))
    assert judged()["beta"] == 50


def test_the_comparison_sums_up_many_gaps_and_offers_to_judge_a_new_system(
    ask, testset, mock_endpoint, editor
):
    mock_endpoint.answer = lambda r: "No idea." if "sentence 2" in r.prompt else verdict(80)
    finished(ask("judge", max_requests=18))
    add_outputs(testset, Texts([], outputs={"late": ["spät"] * 6}))
    run_jobs()
    page = editor.get(f"/testsets/{testset.pk}/compare/?metric=judge").text
    assert "There is no score for 3 of the 18 translations." in page
    assert "3 notes on missing or partial scores" in page
    assert f'for late. <a href="/testsets/{testset.pk}/judge/">' in page


def test_no_upload_reaches_the_judge_by_itself_or_loses_its_scores(
    ask, api, testset, mock_endpoint
):
    mock_endpoint.answer = answer_as_judge
    started = ask("judge", max_requests=18)
    add_outputs(testset, Texts([], outputs={"early": ["secret"] * 6}))
    finished(started)
    add_outputs(testset, Texts([], references={"second": ["secret"] * 6}))
    assert (
        api.post(f"/api/v1/testsets/{testset.pk}/metrics/", {"metrics": ["judge"]}).status_code
        == 400
    )
    run_jobs()
    assert len(mock_endpoint.received) == 18 and len(judged()) == 3
    assert not Job.objects.filter(state="failed").exists()


def test_two_judges_scores_are_never_mixed(ask, testset, mock_endpoint):
    mock_endpoint.answer = answer_as_judge
    _, alpha, beta = testset.outputs.values_list("pk", flat=True)
    finished(ask("judge", outputs=[alpha], max_requests=6))
    finished(ask("judge", outputs=[beta], max_requests=6))
    mock_endpoint.answer = lambda request: "I cannot do this."
    assert "No answer of tiny" in finished(ask("judge", model="tiny", max_requests=18)).error
    assert judged() == {"alpha": 90, "beta": 40}
    mock_endpoint.answer = lambda request: verdict(70)
    assert "will be removed" in ask("judge", model="large").json()["warnings"][0]
    finished(ask("judge", model="large", outputs=[beta], max_requests=6))
    assert judged() == {"beta": 70}


def test_cached_answers_go_with_their_test_set(ask, testset):
    finished(ask("translate", max_requests=6))
    assert CachedReply.objects.count() == 6
    delete(testset)
    assert not CachedReply.objects.exists()
