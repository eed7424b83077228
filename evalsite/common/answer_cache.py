"""Computed answers, in files that can be deleted at any time."""

import hashlib
import shutil
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any, TypeVar

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache

from evalsite.common import pool

T = TypeVar("T")

_MOST_ANSWERS = 200  # About one subject. Beyond it, Django drops a third of them.


@dataclass(frozen=True)
class AnswerCache:
    """The answers about one campaign, test set or study."""

    project: int
    subject: str

    def get(self, key: object) -> Any:
        return self._files().get(_digest(key))

    def set(self, key: object, value: object) -> None:
        self._files().set(_digest(key), value)

    def computed(
        self,
        function: Callable[..., T],
        *arguments: Hashable,
        stamp: object,
        size: int,
        patience: float = 120,
    ) -> T:
        """A function's answer from the cache, or else from the pool, which may raise `Busy`.

        The `repr` of `stamp` must change with whatever the function reads.
        """
        key = (function.__module__, function.__name__, arguments)
        digest = _digest(stamp)
        question = (self, key, digest, function, arguments)
        while (found := self.get(key)) is None or found[0] != digest:
            pool.ask(_compute, *question, project=self.project, size=size, patience=patience)
        return found[1]

    def _files(self) -> FileBasedCache:
        options = {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": _MOST_ANSWERS}}
        return FileBasedCache(str(_folder(self.project) / self.subject), options)


def forget_answers(project: int) -> None:
    """Call this when texts or names are deleted, since any of a project's answers may hold them."""
    shutil.rmtree(_folder(project), ignore_errors=True)


def remove_outdated_answers() -> None:
    for folder in (settings.HOME / "cache").glob("*"):
        if folder.name != _code_version():
            shutil.rmtree(folder, ignore_errors=True)


def _compute(
    answers: AnswerCache,
    key: object,
    digest: str,
    function: Callable[..., Any],
    arguments: tuple[Any, ...],
) -> None:
    answers.set(key, (digest, function(*arguments)))


def _folder(project: int) -> Path:
    return settings.HOME / "cache" / _code_version() / str(project)


def _digest(value: object) -> str:
    return hashlib.sha256(repr(value).encode()).hexdigest()


@cache
def _code_version() -> str:
    """Changes with every upgrade, so that answers of other code are never read."""
    packages = (settings.PACKAGE.parent / name for name in ("campaigns", "mtcore"))
    sources = (path for package in packages for path in package.rglob("*.py"))
    return str(sum(path.stat().st_mtime_ns for path in sources))
