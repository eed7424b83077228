"""Folders for unfinished files, which do not outlast a process that is killed."""

import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from filelock import FileLock, Timeout

from evalsite.common.errors import InputError

_PREFIX = ".evalsite-"
_UUID = "[0-9a-f]" * 32
HALF_RESTORED = "half-restored"
"""A file in the data folder, for as long as the database and the files may not belong together."""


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
            if parent != settings.HOME:
                with suppress(OSError):  # A full data folder must not prevent a backup.
                    _note(folder).write_bytes(bytes(parent.resolve()))
            yield folder
        finally:
            _remove(folder)


def is_scratch(path: Path) -> bool:
    return any(part.startswith(_PREFIX) for part in path.parts)


def remove_abandoned(parent: Path) -> None:
    # Outside the site's folders, a name that only starts like ours may be the user's.
    is_ours = parent in (settings.HOME, settings.MEDIA_ROOT)
    entries = parent.glob(f"{_PREFIX}*" if is_ours else f"{_PREFIX}{_UUID}*")
    for folder in {entry.with_suffix("") for entry in entries}:
        with suppress(Timeout, OSError), _lock(folder).acquire(blocking=False):
            _remove(folder)


def check_data_folder() -> None:
    """Remove the site's abandoned folders, wherever they are, and refuse a half-restored site."""
    parents = {settings.HOME, settings.MEDIA_ROOT}
    for note in settings.HOME.glob(f"parent-of{_PREFIX}*"):
        with suppress(FileNotFoundError):  # Its process has just finished.
            parents.add(Path(os.fsdecode(note.read_bytes())))
    for parent in parents:
        remove_abandoned(parent)
    if (settings.HOME / HALF_RESTORED).exists():
        raise InputError("A restore was cut short. Run `evalsite restore` again.")


def _lock(folder: Path) -> FileLock:
    return FileLock(folder.with_suffix(".lock"), thread_local=False)


def _note(folder: Path) -> Path:
    return settings.HOME / f"parent-of{folder.name}"


def _remove(folder: Path) -> None:
    shutil.rmtree(folder, ignore_errors=True)
    for file in (_note(folder), folder.with_suffix(".lock")):
        with suppress(OSError):
            file.unlink()
