"""A corpus's upload and a model's files are whole or absent, wherever their process is killed."""

import os
import shutil
from datetime import timedelta
from pathlib import Path

import pytest
from django.utils import timezone
from django.utils.module_loading import import_string

from campaigns import deleting
from evalsite.accounts.projects import create_project
from evalsite.common.scratch import check_data_folder
from mtcore.jobs import queue
from mtcore.models.discarded import DiscardedPath, remove_discarded
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora.saving import Side, add_corpus, delete_corpus
from mtcore.systems.training import delete_model
from tests.builders import run_jobs, upload
from tests.killing import die, is_killed, is_killed_at_write

pytestmark = pytest.mark.django_db(transaction=True)


@pytest.fixture
def stored_files(settings, tmp_path):
    """What the site's files are after the next command has started."""
    settings.MEDIA_ROOT = tmp_path / "files"

    def stored():
        check_data_folder()
        return [path.name for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()]

    return stored


def test_a_killed_upload_of_a_corpus_leaves_no_text(project, researcher, stored_files):
    sides = [Side("source", "de", upload("news.de", "eins\nzwei"), "")]
    assert is_killed_at_write(
        1, lambda: add_corpus(researcher, project, "News", sides, CleaningRules(), "")
    )
    assert not project.corpora.exists() and stored_files() == []


def test_a_half_copied_model_cannot_be_run(project, tmp_path, stored_files):
    origin = ModelFolder(tmp_path)
    origin.describe({"kind": "language-model"})
    origin.weights.write_bytes(b"weights")
    model = project.trained_models.create(name="Natural", origin=tmp_path, target_lang="de")
    queue.make(model, "Copy Natural", "fetch-model", {"model": model.pk})

    def copy_some(source, target):
        target.write_bytes(source.read_bytes()[:3])
        if source == origin.weights:
            die()

    def killed_at_the_weights():
        shutil.copyfile = copy_some
        run_jobs()

    assert is_killed(killed_at_the_weights)
    assert not model.can_run and stored_files() == []


@pytest.mark.parametrize("kind", ["corpus", "model", "project"])
def test_a_worker_removes_the_files_of_a_killed_deletion(project, settings, stored_files, kind):
    def with_files(rows, name):
        row = rows.create(name=name, target_lang="de", is_ready=True)
        queue.make(row, name, "fetch-model", {"model": row.pk if kind == "model" else 0})
        for file in (row.path / name, row.job.log_path):
            file.parent.mkdir(parents=True, exist_ok=True)
            file.write_text("Private text")
        return row

    other = create_project(project.memberships.get().user, "Other")
    kept = with_files(other.corpora, "kept")
    doomed = with_files(project.trained_models if kind == "model" else project.corpora, "doomed")
    delete = {"corpus": delete_corpus, "model": delete_model, "project": deleting.delete}[kind]

    def killed_at_the_first_file():
        remove = os.unlink

        def unlink(path, **options):
            if Path(path).name in ("doomed", doomed.job.log_path.name):
                die()
            remove(path, **options)

        os.unlink = unlink
        delete(project if kind == "project" else doomed)

    assert is_killed(killed_at_the_first_file)
    for task in settings.PERIODIC:
        import_string(task)()
    assert not type(doomed).objects.filter(pk=doomed.pk).exists()
    assert set(stored_files()) == {"kept", kept.job.log_path.name}


def test_what_a_job_writes_after_its_model_is_deleted_goes_too(project, stored_files):
    model = project.trained_models.create(name="Unfinished", target_lang="de")
    delete_model(model)
    (model.path / "training").mkdir(parents=True)
    (model.path / "training" / "cleaned").write_text("Private text")
    remove_discarded()
    assert stored_files() == []
    DiscardedPath.objects.update(in_use_until=timezone.now() - timedelta(seconds=1))
    remove_discarded()
    assert not DiscardedPath.objects.exists()
