from collections.abc import Iterator
from itertools import count, repeat
from pathlib import Path
from typing import Any
from uuid import uuid4

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse

from evalsite.accounts.models import Project
from evalsite.common.languages import language_name
from mtcore.models.discarded import discard
from mtcore.models.jobs import Job
from mtcore.nmt.data.corpus import CorpusFiles
from mtcore.nmt.data.origins import Origin, Sentence, parts, read_record
from mtcore.nmt.data.request import Part
from mtcore.nmt.folder import ModelFolder


class _InFolder(models.Model):
    """A row whose files a job makes, in a folder of their own."""

    AREA: str

    name = models.CharField(max_length=120)
    source_lang = models.CharField(max_length=35, blank=True)  # Empty if there is one language.
    target_lang = models.CharField(max_length=35)
    key = models.UUIDField(default=uuid4, editable=False)  # The folder's name.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    is_ready = models.BooleanField(default=False)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        abstract = True
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.name

    @property
    def path(self) -> Path:
        return Path(settings.MEDIA_ROOT, self.AREA, self.key.hex)

    @property
    def languages(self) -> tuple[str, ...]:
        return (self.source_lang, self.target_lang) if self.source_lang else (self.target_lang,)

    @property
    def language_names(self) -> list[str]:
        return [language_name(tag) for tag in self.languages]


class Corpus(_InFolder):
    """Cleaned text to train on, which never changes once it is ready."""

    AREA = "corpora"

    project = models.ForeignKey(Project, models.CASCADE, related_name="corpora")
    lines = models.PositiveBigIntegerField(default=0)
    cleaning = models.JSONField(default=dict)  # The rules, the counts and the warnings.
    overlaps = models.JSONField(default=dict)  # Segments found, by the id of each test set checked.
    # The rest is empty unless the corpus was derived from others.
    derivation = models.JSONField(default=dict)  # Its `kind`, its `inputs` and their settings.
    origin_records = models.JSONField(default=list)
    outcome = models.JSONField(default=dict)  # What was dropped, or a selection's threshold.

    def get_absolute_url(self) -> str:
        return reverse("corpus", args=[self.pk])

    @property
    def files(self) -> CorpusFiles:
        return CorpusFiles.in_folder(self.path, self.languages, self.name)

    @property
    def delta_p_path(self) -> Path:
        """Only a selection has this file: a little-endian float32 for each line."""
        return self.path / "delta-p.f32"

    @property
    def origins(self) -> list[Origin]:
        own = Origin(self.name, self.pk, lines=self.lines)
        return [Origin(**record) for record in self.origin_records] or [own]

    @property
    def nature(self) -> str:
        kinds = {"synthetic" if each.system else "real" for each in self.origins if each.lines}
        return " and ".join(sorted(kinds))

    def parts(self, *languages: str) -> list[Part]:
        """What to train on: a part for each origin, with its tag. One language gives one part."""
        return parts(self.files.sides(*languages), self.origins)

    def sentences(self, *languages: str) -> Iterator[Sentence]:
        """Every line, on all sides or on those named, with where it came from."""
        record = read_record(self.path) if self.derivation else zip(repeat(0), count(1))
        rows = self.files.sides(*languages or self.languages)
        return (Sentence(row, *mark) for row, mark in zip(rows, record, strict=False))


class Shard(models.Model):
    """A stretch of a corpus that is still to be translated or scored. It goes when it is done."""

    corpus = models.ForeignKey(Corpus, models.CASCADE, related_name="shards")
    number = models.PositiveIntegerField()
    # The claim holds while this attempt at this job is alive.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    attempt = models.PositiveIntegerField(default=0)

    class Meta:
        constraints = (models.UniqueConstraint(fields=("corpus", "number"), name="one_shard"),)


class TrainedModel(_InFolder):
    """A translation model, trained here or elsewhere, or a language model."""

    AREA = "models"

    project = models.ForeignKey(Project, models.CASCADE, related_name="trained_models")
    corpora = models.ManyToManyField(Corpus, related_name="trained_models")
    parent = models.ForeignKey("self", models.SET_NULL, null=True, related_name="+")
    origin = models.TextField(blank=True)  # The name or folder, if it was trained elsewhere.
    prompt = models.TextField(blank=True)

    def get_absolute_url(self) -> str:
        return reverse("model", args=[self.pk])

    @property
    def folder(self) -> ModelFolder:
        return ModelFolder(self.path)

    @property
    def translates(self) -> bool:
        return bool(self.source_lang)

    @property
    def can_run(self) -> bool:
        """An unfinished run has the weights of its best checkpoint so far."""
        return self.is_ready or self.folder.weights.exists()

    def lineage(self) -> list["TrainedModel"]:
        """This model, the one that it started from, and so on, as far as they still exist."""
        return [self, *self.parent.lineage()] if self.parent else [self]


@receiver(post_delete, sender=Corpus)
@receiver(post_delete, sender=TrainedModel)
def _remove_files(instance: _InFolder, **signal: Any) -> None:
    discard(instance.path, is_in_use=not instance.is_ready)
