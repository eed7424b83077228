"""Adding and deleting corpora."""

from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

from django.core.files.storage import FileSystemStorage
from django.core.files.uploadedfile import UploadedFile
from django.db import transaction

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from evalsite.common.scratch import scratch_folder
from mtcore.files.input_file import check_encoding
from mtcore.jobs import queue
from mtcore.models import Corpus
from mtcore.nmt.settings import CleaningRules


@dataclass(frozen=True)
class Side:
    """One language of a new corpus. `field` is its prefix in the form and the API."""

    field: str
    language: str
    upload: UploadedFile | None
    path: str


def add_corpus(
    user: Any, project: Project, name: str, sides: list[Side], rules: CleaningRules, encoding: str
) -> Corpus:
    """One side makes a monolingual corpus. A job cleans it."""
    if not sides:
        raise InputError("Choose a file and name its language.", "source")
    languages = [_checked_language(user, side) for side in sides]
    encoding = check_encoding(encoding)
    source_lang = languages[0] if len(sides) == 2 else ""
    corpus = Corpus(project=project, name=name, source_lang=source_lang, target_lang=languages[-1])
    with scratch_folder(corpus.path.parent) as scratch:  # So that a kill leaves no upload behind.
        draft = scratch / "corpus"
        draft.mkdir()
        files = [_stored(side, draft) for side in sides]
        with transaction.atomic():
            corpus.save()
            given = {"corpus": corpus.pk, "files": files, "encoding": encoding, **asdict(rules)}
            queue.make(corpus, f"Clean {name}", "clean-corpus", given)
            draft.rename(corpus.path)
    return corpus


def check_server_access(user: Any, field: str) -> None:
    if not user.is_superuser:
        raise InputError("Only an administrator can use files on the server.", field)


def _checked_language(user: Any, side: Side) -> str:
    if bool(side.upload) == bool(side.path):
        problem = "an upload or a path, not both" if side.path else "a file, or no language"
        raise InputError(f"Give the {side.field} side {problem}.", side.field)
    if side.path:
        check_server_access(user, f"{side.field}_path")
        if not (Path(side.path).is_absolute() and Path(side.path).is_file()):
            message = f"{side.path} is not the full path of a file on the server."
            raise InputError(message, f"{side.field}_path")
    if not side.language:
        raise InputError(f"Name the {side.field} language.", f"{side.field}_lang")
    return language_tag(side.language, f"{side.field}_lang")


def _stored(side: Side, folder: Path) -> tuple[str, str]:
    """The file's place, from the corpus's folder, and the name that the user knows it by."""
    if not side.upload:
        return side.path, side.path
    place = FileSystemStorage(folder).save(f"uploads/{side.field}", side.upload)
    return place, side.upload.name or side.field


@transaction.atomic
def delete_corpus(corpus: Corpus) -> None:
    for model in corpus.project.trained_models.filter(is_ready=False).select_related("job"):
        given = model.job.parameters if model.job else {}
        if corpus.pk in (*given.get("corpora", ()), given.get("dev")):
            raise InputError(f"{model} is not finished, and needs {corpus}. Delete {model} first.")
    for other in corpus.project.corpora.filter(is_ready=False):
        if corpus.pk in other.derivation.get("inputs", ()):
            raise InputError(f"{other} is not finished, and needs {corpus}. Delete {other} first.")
    corpus.project.jobs.filter(kind="shards", parameters__corpus=corpus.pk).delete()
    if corpus.job:
        corpus.job.delete()  # Which also ends a running attempt.
    corpus.delete()
