"""A study, its steps, and what they made."""

from collections.abc import Iterable
from typing import Any

from django.db import models
from django.urls import reverse

from campaigns.models.campaigns import Campaign
from evalsite.accounts.models import Project
from mtcore.models import Corpus, Job, Output, TestSet, TrainedModel

ROWS = ("corpus", "model", "testset", "output", "campaign")


class Study(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="studies")
    name = models.CharField(max_length=120)
    about = models.TextField(blank=True)
    recipe = models.TextField()
    changes = models.TextField(blank=True)  # TOML that overrides the recipe.
    folder = models.TextField(blank=True)  # Of the recipe's file, if it came from one.
    by_administrator = models.BooleanField(default=False)  # Whoever last saved its recipe.
    is_active = models.BooleanField(default=False, db_index=True)  # Its next step may start.
    held = models.JSONField(default=list)  # The job and attempt that `evalsite study` last ran.
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=["project", "name"], name="one_study"),)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("study", args=[self.pk])

    def listed_steps(self) -> list["StudyStep"]:
        related = [f"product__{row}" for row in ("job", *ROWS)]
        steps = self.steps.select_related(*related, "product__output__system")
        return list(steps.defer("product__output__texts"))

    def steps_by_name(self) -> dict[str, "StudyStep"]:
        return {step.name: step for step in self.listed_steps()}

    def state_of(self, steps: Iterable["StudyStep"]) -> str:
        states = {step.state for step in steps}
        if states <= {"done", "reused"}:
            return "done"
        if "failed" in states:
            return "failed"
        return "running" if self.is_active and "cancelled" not in states else "stopped"


class Product(models.Model):
    """The work behind a step. It outlives the recipe, for any step with its digest to reuse."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="+")
    digest = models.CharField(max_length=64)  # Of the step's settings and inputs.
    job = models.ForeignKey(Job, models.SET_NULL, null=True, related_name="+")
    corpus = models.ForeignKey(Corpus, models.CASCADE, null=True, related_name="+")
    model = models.ForeignKey(TrainedModel, models.CASCADE, null=True, related_name="+")
    testset = models.ForeignKey(TestSet, models.CASCADE, null=True, related_name="+")
    output = models.ForeignKey(Output, models.CASCADE, null=True, related_name="+")
    campaign = models.ForeignKey(Campaign, models.CASCADE, null=True, related_name="+")
    # What a score step's figures are against.
    reference = models.ForeignKey(Output, models.SET_NULL, null=True, related_name="+")
    warnings = models.JSONField(default=list)
    started = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "digest"], name="one_product"),)

    @property
    def row(self) -> Any:
        return next(filter(None, (getattr(self, name) for name in ROWS)), None)


class NamedStep:
    """What a stored step and a recipe's step are both called."""

    kind: Any
    name: Any
    values: Any

    @property
    def key(self) -> str:
        return f"{self.kind}.{self.name}"

    @property
    def title(self) -> str:
        return self.values.get("title", self.name)


class StudyStep(NamedStep, models.Model):
    study = models.ForeignKey(Study, models.CASCADE, related_name="steps")
    kind = models.CharField(max_length=20)
    name = models.CharField(max_length=120)
    values = models.JSONField()  # The recipe's keys, with defaults filled in and full paths.
    fingerprint = models.TextField(blank=True)  # Of the files or the project's row that it names.
    product = models.ForeignKey(Product, models.SET_NULL, null=True, related_name="steps")
    is_reused = models.BooleanField(default=False)
    refusal = models.TextField(blank=True)  # Why it could not start.

    class Meta:
        ordering = ("pk",)

    @property
    def is_finished(self) -> bool:
        return bool(self.product and self.product.finished)

    @property
    def made(self) -> Any:
        return self.product.row if self.product and self.product.finished else None

    @property
    def job(self) -> Job | None:
        """The one that it still waits for."""
        return self.product.job if self.product and not self.product.finished else None

    @property
    def state(self) -> str:
        """waiting, queued, running, done, reused, failed or cancelled."""
        if self.is_finished:
            return "reused" if self.is_reused else "done"
        if job := self.job:
            return "running" if job.state == Job.State.DONE else job.state
        return "failed" if self.refusal else "waiting"

    @property
    def error(self) -> str:
        return self.job.error if self.job else self.refusal

    @property
    def seconds(self) -> float | None:
        product = self.product
        if not (product and product.finished):
            return None
        # A step without a job is finished before its row is saved.
        return max((product.finished - product.started).total_seconds(), 0)

    @property
    def url(self) -> str:
        if self.job:
            return self.job.get_absolute_url()
        if isinstance(made := self.made, Output):
            return reverse("testset", args=[made.testset_id])
        return made.get_absolute_url() if made else ""
