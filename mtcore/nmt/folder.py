"""A model's folder. It holds JSON, safetensors and a SentencePiece model, and never a pickle."""

import json
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, TypedDict, cast

from evalsite.common.errors import InputError

FORMAT = 1


class Description(TypedDict, total=False):
    """model.json. The keys from `origin` on are those of a pretrained model."""

    format: int
    kind: str  # translation, language-model or pretrained.
    languages: list[str]  # In the order of their tags.
    directions: list[tuple[str, ...]]
    tags_source: bool  # Each source starts with the tag of the target language.
    shape: dict[str, Any]  # The fields of `Shape`.
    settings: dict[str, Any]  # The fields of `TrainingSettings`.
    request: dict[str, Any]  # `TrainingRequest.signature`.
    usual_source_tokens: int  # Nearly all of its training sources had at most so many.
    origin: str
    revision: str | None
    weights: str  # A checksum.
    family: str
    most_pieces: int  # Tokens in the longest text that it reads.
    prompts: list[list[str]]  # T5's: a source language, a target language and the prompt.


def usual_source_tokens(description: Description) -> int:
    """A folder that does not say is taken to be of a model that learned from sentences."""
    return description.get("usual_source_tokens", 64)


@contextmanager
def replacing(path: Path, writer: str = "") -> Iterator[Path]:
    """Yields a path to write. A kill or a power cut leaves the old file or the whole new one.

    Processes that may write at the same moment each name another `writer`.
    """
    draft = path.with_name(f"{path.name}{writer}.part")
    yield draft
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def write_json(path: Path, value: Any, writer: str = "") -> None:
    with replacing(path, writer) as draft:
        draft.write_text(json.dumps(value, indent=1), "utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


class ModelFolder:
    def __init__(self, path: Path) -> None:
        self.path = path
        self.description = path / "model.json"
        self.vocabulary = path / "vocabulary.model"
        self.weights = path / "weights.safetensors"
        self.progress = path / "progress.json"
        self.work = path / "training"  # What only a run in progress needs. It goes at the end.
        self.state = self.work / "state.safetensors"
        self.start = self.work / "start.safetensors"  # Weights to begin from, if not random ones.

    def copy_to(self, path: Path) -> None:
        """Leaves out an unfinished run's state, and whatever else lies beside a trained model."""
        if self.read().get("kind") == "pretrained":
            shutil.copytree(self.path, path, dirs_exist_ok=True)
            return
        path.mkdir(parents=True, exist_ok=True)
        for file in (self.description, self.vocabulary, self.weights, self.progress):
            if file.exists():
                shutil.copyfile(file, path / file.name)

    def describe(self, description: Description, writer: str = "") -> None:
        write_json(self.description, {"format": FORMAT} | description, writer)

    def read(self) -> Description:
        if not self.description.is_file():
            raise InputError(f"{self.path} is not a model's folder: it has no model.json.")
        description = read_json(self.description)
        if not isinstance(description, dict) or not isinstance(description.get("format"), int):
            raise InputError(f"{self.description} was not written by Evalsite.")
        if description["format"] > FORMAT:
            raise InputError(f"{self.path} was made by a newer Evalsite. Upgrade to use it.")
        return cast(Description, description)
