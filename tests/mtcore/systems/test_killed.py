"""A corpus's upload and a model's files are whole or absent, wherever their process is killed."""

import shutil

import pytest

from evalsite.common.scratch import check_data_folder
from mtcore.jobs import queue
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora.saving import Side, add_corpus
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
