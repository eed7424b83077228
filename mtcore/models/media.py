"""The pictures, recordings and videos that segments name. `testsets.media` stores them."""

from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.utils import timezone

from evalsite.accounts.models import Project, new_secret
from mtcore.models.discarded import discard
from mtcore.models.texts import Segment


class MediaFile(models.Model):
    """It never changes. Test sets that got it in one upload share it, and it goes with the last."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="media_files")
    name = models.TextField()  # As uploaded. It may give the answer away, so raters never get it.
    content_type = models.CharField(max_length=40)  # Told from the content.
    key = models.CharField(max_length=64, default=new_secret)  # Its name on the disk.
    added = models.DateTimeField(default=timezone.now)  # The same for all files of an upload.

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT) / "media" / self.key

    @property
    def kind(self) -> str:
        """One of image, audio and video."""
        return self.content_type.partition("/")[0]


class MediaUse(models.Model):
    """A segment shows the files of its latest upload, in the order of these rows."""

    segment = models.ForeignKey(Segment, models.CASCADE, related_name="media_uses")
    file = models.ForeignKey(MediaFile, models.CASCADE, related_name="uses")


@receiver(post_delete, sender=MediaFile)
def _remove_file(instance: MediaFile, **signal: Any) -> None:
    discard(instance.path)
