"""Finds a metric's model, on the Hugging Face hub or in a folder, and says which revision it is."""

import hashlib
import re
from collections.abc import Iterable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass
from pathlib import Path

from evalsite.common.errors import InputError, file_errors

_HUB_MODEL = re.compile(r"(?P<name>(?:\w[\w.-]*/)?\w[\w.-]*)(?:@(?P<revision>[\w.-]+))?")
_REVISION_DIGITS = 12


@dataclass(frozen=True)
class Wanted:
    """The patterns of the files that decide a score. No others are downloaded or hashed."""

    settings: Sequence[str]
    weights: Sequence[str]  # The first pattern that the model has files for is taken.


@dataclass(frozen=True)
class ModelFiles:
    name: str  # Of a folder only the last part, as a signature is published.
    folder: Path
    revision: str  # The hub's commit, or a hash of the files.
    pinned: str  # What finds this model again, even after the hub has a newer one.

    @property
    def signed(self) -> tuple[str, str]:
        name = re.sub(r"[|\s]", "_", self.name)
        return f"model:{name}", f"revision:{self.revision[:_REVISION_DIGITS]}"


def is_hub_name(given: str) -> bool:
    return bool(_HUB_MODEL.fullmatch(given))


def find_model(given: str, wanted: Wanted) -> ModelFiles:
    """`given` is a folder, or a name on the hub that may end in `@REVISION`."""
    given = given.removeprefix("https://huggingface.co/").rstrip("/")
    path = Path(given).expanduser()
    with file_errors(given):
        is_folder = path.is_dir()
    if is_folder:
        folder = path.resolve()
        files = _matching(folder, wanted.settings) + _weights(given, folder, wanted)
        return ModelFiles(folder.name, folder, content_hash(files), str(folder))
    found = _HUB_MODEL.fullmatch(given)
    is_in_a_folder = len(path.parts) > 1 and path.parent.is_dir()
    if not found or is_in_a_folder or path.exists():
        raise InputError(f"{given} is neither a folder nor a model’s name on Hugging Face.")
    name = found["name"]
    folder = _download(name, found["revision"], wanted.settings, quietly=True)
    commit = folder.name  # The hub's cache names the folder by it.
    if not _matching(folder, wanted.settings):
        raise InputError(f"{name} is not a model for this metric: it has no {wanted.settings[0]}.")
    for pattern in wanted.weights:
        _download(name, commit, [pattern], quietly=bool(_matching(folder, wanted.weights)))
        if _matching(folder, [pattern]):
            break
    _weights(name, folder, wanted)
    return ModelFiles(name, folder, commit, f"{name}@{commit}")


def content_hash(files: Iterable[Path]) -> str:
    """It does not depend on where the files are, so a copy has the same."""
    whole = hashlib.sha256()
    for path in files:
        with file_errors(path), path.open("rb") as file:
            whole.update(hashlib.file_digest(file, "sha256").digest())
    return whole.hexdigest()


def _matching(folder: Path, patterns: Sequence[str]) -> list[Path]:
    return sorted({path for pattern in patterns for path in folder.glob(pattern) if path.is_file()})


def _weights(name: str, folder: Path, wanted: Wanted) -> list[Path]:
    for pattern in wanted.weights:
        if files := _matching(folder, [pattern]):
            return files
    raise InputError(f"{name} has no weights, which would be {' or '.join(wanted.weights)}.")


def _download(name: str, revision: str | None, patterns: Sequence[str], quietly: bool) -> Path:
    """Without a connection, the library answers from its cache."""
    from huggingface_hub import errors, snapshot_download
    from huggingface_hub.utils import disable_progress_bars

    try:
        with disable_progress_bars() if quietly else nullcontext():
            return Path(snapshot_download(name, revision=revision, allow_patterns=list(patterns)))
    except errors.GatedRepoError as error:
        raise InputError(
            f"{name} is gated. Accept its terms at https://huggingface.co/{name}, and put that "
            "account’s token in the environment variable HF_TOKEN."
        ) from error
    except errors.RevisionNotFoundError as error:
        raise InputError(f"{name} has no revision {revision} on Hugging Face.") from error
    except (OSError, ValueError) as error:
        cause = str(error.__cause__ or error).strip().split("\n")[0].removesuffix(": None.")
        raise InputError(
            f"{name} cannot be downloaded from Hugging Face. Check its spelling and the "
            f"connection. A private model needs HF_TOKEN. The cause: {cause}"
        ) from error
