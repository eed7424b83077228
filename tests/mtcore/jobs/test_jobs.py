import inspect

import pytest
import sacrebleu
from django.utils import timezone
from django.utils.module_loading import import_string

from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.models import Job, MetricResult
from mtcore.testsets.formats.base import Texts
from mtcore.testsets.saving import add_outputs
from tests.builders import make_testset, run_jobs, upload

OUTPUT = ["the cat sat on the mat", "a dog barked at the door"]
REFERENCE = ["the cat sat on a mat", "the dog barked at the door"]


@pytest.fixture
def testset(project):
    return make_testset(project, 2, outputs={"a": OUTPUT}, references={"r": REFERENCE})


def bleu():
    return MetricResult.objects.get(metric="bleu")


def state():
    return Job.objects.get().state


def test_scores_follow_the_references(testset):
    run_jobs()
    assert bleu().score == pytest.approx(sacrebleu.corpus_bleu(OUTPUT, [REFERENCE]).score)
    add_outputs(testset, Texts([], references={"second": OUTPUT}))
    run_jobs()
    assert bleu().score == pytest.approx(100) and "nrefs:2" in bleu().signature


def test_a_doubled_message_claims_nothing(testset):
    job = Job.objects.get()
    assert (Attempt.claim(job.pk), Attempt.claim(job.pk)) == (1, None)


def test_a_cancelled_job_writes_nothing_and_can_be_retried(testset, editor):
    job = Job.objects.get()
    attempt = Attempt(job.pk, Attempt.claim(job.pk))
    editor.post(f"/jobs/{job.pk}/cancel/")
    attempt.execute()
    assert state() == "cancelled" and not MetricResult.objects.exists()
    assert b"Retry" in editor.get(job.get_absolute_url()).content
    editor.post(f"/jobs/{job.pk}/retry/")
    run_jobs()
    assert state() == "done" and bleu().score > 0


def test_a_dead_workers_job_is_requeued_but_not_for_ever(testset):
    states = []
    for _ in range(queue.MOST_CRASHES):
        Attempt.claim(Job.objects.get().pk)
        Job.objects.update(heartbeat=timezone.now() - 2 * queue.SILENCE)
        queue.sweep("cpu")
        states.append(state())
    assert states == ["queued", "queued", "failed"]


def test_a_failed_upload_leaves_nothing_behind(project, editor):
    form = {"name": "Set", "source_lang": "en", "target_lang": "de", "save": "1"}
    files = {"source": upload("s", "a\nb"), "outputs": [upload("x", "a\nb"), upload("y", "c\nd")]}
    path = f"/projects/{project.pk}/testsets/new/"
    assert editor.post(path, form | files | {"name:y": "y" * 200}).status_code == 422
    assert not (project.testsets.exists() or project.systems.exists() or Job.objects.exists())


def test_a_job_of_an_unknown_kind_fails_and_imports_nothing(project):
    job = project.jobs.create(title="From a later version", kind="os.getcwd")
    run_jobs()
    job.refresh_from_db()
    assert job.state == "failed"
    assert job.error == "This version of Evalsite has no job of the kind “os.getcwd”."


def test_every_kind_has_a_queue_and_a_function_that_takes_an_attempt(settings):
    for queue_name, path in settings.JOB_KINDS.values():
        first, *_ = inspect.signature(import_string(path)).parameters.values()
        assert queue_name in (*queue.QUEUES, "either") and first.annotation is Attempt, path
