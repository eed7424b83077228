"""A page that stops asking for news shows all that its job has made."""

import pytest
from django.db import connection

from mtcore.jobs import queue
from mtcore.models import Job
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora.saving import Side, add_corpus
from tests.builders import make_testset, run_jobs, upload


@pytest.fixture(autouse=True)
def own_files(settings, tmp_path_factory):
    settings.MEDIA_ROOT = tmp_path_factory.mktemp("files")


def page_as_the_job_ends(editor, row):
    """The job runs after the page has begun, just before the page reads the job's state."""
    waiting = [run_jobs]

    def end_the_job(execute, sql, *rest):
        if waiting and Job._meta.db_table in sql:
            waiting.pop()()
        return execute(sql, *rest)

    with connection.execute_wrapper(end_the_job):
        page = editor.get(row.get_absolute_url())
    assert page.context["job"].state == Job.State.DONE
    return page


def test_a_test_set_shows_its_last_scores(editor, project):
    page = page_as_the_job_ends(editor, make_testset(project))
    assert b"tok:13a" in page.content


def test_a_corpus_shows_its_text(editor, project, researcher):
    sides = [Side("source", "de", upload("news.de", "erste Zeile\nzweite Zeile"), "")]
    corpus = add_corpus(researcher, project, "News", sides, CleaningRules(), "")
    assert b"zweite Zeile" in page_as_the_job_ends(editor, corpus).content


def test_a_model_shows_its_settings(editor, project, tmp_path):
    origin = ModelFolder(tmp_path)
    origin.describe({"kind": "language-model", "settings": {"batch_tokens": 192}})
    origin.weights.write_bytes(b"weights")
    model = project.trained_models.create(name="Natural", origin=tmp_path, target_lang="de")
    queue.make(model, "Copy Natural", "fetch-model", {"model": model.pk})
    assert ("Batch tokens", 192) in page_as_the_job_ends(editor, model).context["settings"]
