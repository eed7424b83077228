"""Removing a deleted row's files, even if the process is killed before it gets to them."""

import shutil
from pathlib import Path

from django.conf import settings
from django.core.files.storage import FileSystemStorage
from django.db import models, transaction


class DiscardedPath(models.Model):
    """A file or folder to remove. It is noted in the transaction that deletes its owner."""

    name = models.TextField()  # Within `MEDIA_ROOT`, since a backup may be restored elsewhere.


def discard(path: Path) -> None:
    DiscardedPath.objects.create(name=path.relative_to(settings.MEDIA_ROOT).as_posix())
    transaction.on_commit(remove_discarded, robust=True)  # If it fails, a worker tries again.


def remove_discarded() -> None:
    for discarded in DiscardedPath.objects.all():
        path = Path(FileSystemStorage().path(discarded.name))  # Never outside `MEDIA_ROOT`.
        if path.is_file():
            path.unlink(missing_ok=True)
        else:
            shutil.rmtree(path, ignore_errors=True)
        discarded.delete()
