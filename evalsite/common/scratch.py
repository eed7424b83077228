"""Folders for unfinished files, which do not outlast a process that is killed."""

import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from filelock import FileLock, Timeout

_PREFIX = ".evalsite-"


@contextmanager
def scratch_folder(parent: Path | None = None) -> Iterator[Path]:
    """A private folder in `parent`, or in the data folder, for as long as the block runs."""
    parent = parent or settings.HOME
    remove_abandoned(parent)
    folder = parent / f"{_PREFIX}{uuid4().hex}"
    # The system drops the lock however the process ends, which marks the folder as abandoned.
    with _lock(folder):
        try:
            folder.mkdir(mode=0o700)
            yield folder
        finally:
            _remove(folder)


def remove_abandoned(parent: Path) -> None:
    for folder in {entry.with_suffix("") for entry in parent.glob(f"{_PREFIX}*")}:
        with suppress(Timeout, OSError), _lock(folder).acquire(blocking=False):
            _remove(folder)


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    with suppress(OSError):
        folder.with_suffix(".lock").unlink()
