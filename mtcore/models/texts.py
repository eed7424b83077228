from django.db import models
from django.urls import reverse

from evalsite.accounts.models import Project


class HiddenProject(models.Model):
    """Marks a project whose rows are not whole yet, or not any more. See `testsets.staging`."""

    project = models.OneToOneField(Project, models.CASCADE, primary_key=True, related_name="hidden")
    # The name of a scratch folder, which lasts as long as the process that works on these rows.
    writer = models.CharField(max_length=50, blank=True)


class TestSet(models.Model):
    """Source segments, which never change once they are saved."""

    __test__ = False  # The name is the field's, not pytest's.

    project = models.ForeignKey(Project, models.CASCADE, related_name="testsets")
    name = models.CharField(max_length=120)
    source_lang = models.CharField(max_length=35)
    target_lang = models.CharField(max_length=35)
    size = models.PositiveIntegerField()
    # Its source began with a canary line, which later files of one line a segment have too.
    had_canary = models.BooleanField(default=False)
    has_placeholders = models.BooleanField(null=True)  # In its source. Null until that is read.
    # Its lines follow one another. Otherwise segments belong together only within a document.
    is_running_text = models.BooleanField(default=False)
    # Campaigns that are launched from then on show its notes to raters. If null, they are private.
    notes_shown_since = models.DateTimeField(null=True)
    # By a learned metric's key, the model that its scores here come from.
    metric_models = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("testset", args=[self.pk])

    def listed_outputs(self) -> models.QuerySet["Output"]:
        """The outputs with their names. Their texts, which can be large, are read on demand."""
        return self.outputs.select_related("system").defer("texts")


class Segment(models.Model):
    testset = models.ForeignKey(TestSet, models.CASCADE, related_name="segments")
    number = models.PositiveIntegerField()  # From 1, in file order.
    source = models.TextField()
    document = models.TextField(blank=True)
    id_in_document = models.TextField(blank=True)
    origlang = models.CharField(max_length=35, blank=True)
    domain = models.TextField(blank=True)
    note = models.TextField(blank=True, default="")  # Context or instructions for the rater.
    media = models.TextField(blank=True, default="")  # As the table names it. See `MediaUse`.

    class Meta:
        ordering = ("number",)
        constraints = (models.UniqueConstraint(fields=["testset", "number"], name="one_segment"),)


class System(models.Model):
    """An MT system or a human translator."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="systems")
    name = models.CharField(max_length=120)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "name"], name="one_system"),)

    def __str__(self) -> str:
        return self.name


class Output(models.Model):
    """One system's translation of a test set. A reference is a human's, and can be rated too."""

    PROJECT_PATH = "testset__project"

    testset = models.ForeignKey(TestSet, models.CASCADE, related_name="outputs")
    system = models.ForeignKey(System, models.RESTRICT, related_name="outputs")
    is_reference = models.BooleanField(default=False)
    texts = models.JSONField()  # One for each segment; null where the output does not cover it.
    coverage = models.PositiveIntegerField()
    provenance = models.JSONField(default=dict)
    created = models.DateTimeField(auto_now_add=True)

    class Meta:
        ordering = ("pk",)
        constraints = (models.UniqueConstraint(fields=["testset", "system"], name="one_output"),)

    def __str__(self) -> str:
        return self.system.name
