"""Removing a deleted row's files, even if the process is killed before it gets to them."""

import shutil
from datetime import timedelta
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import models, transaction
from django.utils import timezone

_UNTIL_A_JOB_STOPS = timedelta(minutes=1)


class DiscardedPath(models.Model):
    """A file or folder to remove. It is noted in the transaction that deletes its owner."""

    name = models.TextField()  # Within `MEDIA_ROOT`, since a backup may be restored elsewhere.
    in_use_until = models.DateTimeField(null=True)


def discard(path: Path, *, is_in_use: bool = False) -> None:
    """A job writes on until its worker notices, so a path in use is removed again for a while."""
    name = path.relative_to(settings.MEDIA_ROOT).as_posix()
    until = timezone.now() + _UNTIL_A_JOB_STOPS if is_in_use else None
    DiscardedPath.objects.create(name=name, in_use_until=until)
    transaction.on_commit(remove_discarded, robust=True)  # If it fails, a worker tries again.


def remove_discarded() -> None:
    for discarded in DiscardedPath.objects.all():
        path = Path(FileSystemStorage().path(discarded.name))  # Never outside `MEDIA_ROOT`.
        if path.is_file():
            path.unlink(missing_ok=True)
        else:
            shutil.rmtree(path, ignore_errors=True)
        if not discarded.in_use_until or discarded.in_use_until < timezone.now():
            discarded.delete()
