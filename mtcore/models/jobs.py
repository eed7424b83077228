from pathlib import Path
from typing import Any

from django.conf import settings
from django.db import models
from django.db.models.signals import post_delete
from django.dispatch import receiver
from django.urls import reverse
from django.utils import timezone

from evalsite.accounts.models import Project
from mtcore.models.discarded import discard


class Job(models.Model):
    """Long work. This row is the truth about it; Celery only wakes a worker."""

    class State(models.TextChoices):
        QUEUED = "queued"
        RUNNING = "running"
        DONE = "done"
        FAILED = "failed"
        CANCELLED = "cancelled"

    ACTIVE = (State.QUEUED, State.RUNNING)

    project = models.ForeignKey(Project, models.CASCADE, related_name="jobs")
    title = models.TextField()
    kind = models.CharField(max_length=200)  # A key of the setting `JOB_KINDS`.
    parameters = models.JSONField(default=dict)
    queue = models.CharField(max_length=10, default="cpu")
    result_url = models.TextField(blank=True)
    state = models.CharField(max_length=10, choices=State, default=State.QUEUED, db_index=True)
    attempt = models.PositiveIntegerField(default=0)
    crashes = models.PositiveIntegerField(default=0)
    heartbeat = models.DateTimeField(default=timezone.now)
    progress = models.FloatField(default=0)
    step = models.TextField(blank=True)
    device = models.TextField(blank=True, default="")  # What its model runs on, and why.
    error = models.TextField(blank=True)
    result = models.JSONField(null=True)  # For a job whose answer belongs to no other row.
    created = models.DateTimeField(auto_now_add=True)
    finished = models.DateTimeField(null=True)

    def get_absolute_url(self) -> str:
        return reverse("job", args=[self.pk])

    @property
    def is_active(self) -> bool:
        return self.state in self.ACTIVE

    @property
    def testset_ids(self) -> list[int]:
        """Training names several test sets, and other kinds at most one."""
        if "testset" in self.parameters:
            return [self.parameters["testset"]]
        return self.parameters.get("testsets", [])

    @property
    def log_path(self) -> Path:
        return Path(settings.MEDIA_ROOT, "jobs", f"{self.pk}.log")


@receiver(post_delete, sender=Job)
def _remove_log(instance: Job, **signal: Any) -> None:
    discard(instance.log_path)
