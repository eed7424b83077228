"""A model's folder. It holds JSON, safetensors and a SentencePiece model, and never a pickle."""

import json
import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError

FORMAT = 1


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """Yields a path to write. A kill or a power cut leaves the old file or the whole new one."""
    draft = path.with_name(f"{path.name}.part")
    yield draft
    with draft.open("rb+") as file:
        os.fsync(file.fileno())
    draft.replace(path)


def write_json(path: Path, value: Any) -> None:
    with replacing(path) as draft:
        draft.write_text(json.dumps(value, indent=1), "utf-8")


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read: {error}.") from error


@dataclass(frozen=True)
class ModelFolder:
    path: Path

    @property
    def description(self) -> Path:
        return self.path / "model.json"

    @property
    def vocabulary(self) -> Path:
        return self.path / "vocabulary.model"

    @property
    def weights(self) -> Path:
        return self.path / "weights.safetensors"

    @property
    def progress(self) -> Path:
        return self.path / "progress.json"

    @property
    def work(self) -> Path:
        """What only a run in progress needs. It is removed at the end."""
        return self.path / "training"

    @property
    def state(self) -> Path:
        return self.work / "state.safetensors"

    def describe(self, description: dict[str, Any]) -> None:
        write_json(self.description, {"format": FORMAT} | description)

    def read(self) -> dict[str, Any]:
        if not self.description.is_file():
            raise InputError(f"{self.path} is not a model's folder: it has no model.json.")
        description = read_json(self.description)
        if not isinstance(description, dict) or not isinstance(description.get("format"), int):
            raise InputError(f"{self.description} was not written by Evalsite.")
        if description["format"] > FORMAT:
            raise InputError(f"{self.path} was made by a newer Evalsite. Upgrade to use it.")
        return description
