"""Starting, stopping and recovering jobs."""

import logging
from datetime import timedelta
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone

from evalsite.accounts.models import Project
from evalsite.common.presence import running
from mtcore.models import Corpus, Job, TrainedModel

QUEUES = ("cpu", "gpu")
SILENCE = timedelta(seconds=30)
"""How long a job may go without a heartbeat before its worker counts as dead."""
MOST_CRASHES = 3

_log = logging.getLogger(__name__)


def submit(
    project: Project, title: str, kind: str, parameters: dict[str, Any], *, result_url: str = ""
) -> Job:
    """Queues a job of one of the kinds in the setting `JOB_KINDS`."""
    job = project.jobs.create(
        title=title, kind=kind, parameters=parameters, queue=_queue(kind), result_url=result_url
    )
    transaction.on_commit(lambda: _wake(job))
    return job


def _queue(kind: str) -> str:
    queue, _ = settings.JOB_KINDS[kind]
    if queue != "either":
        return queue
    # Without a card, the gpu queue would gain nothing and wait behind training.
    devices = [process.device for process in running() if process.role == "gpu"]
    return "cpu" if all(device.startswith("CPU") for device in devices) else "gpu"


def make(row: Corpus | TrainedModel, title: str, kind: str, parameters: dict[str, Any]) -> None:
    """Queues the job that makes a row's files, and saves the row with it."""
    row.job = submit(row.project, title, kind, parameters, result_url=row.get_absolute_url())
    row.save()


def cancel(job: Job) -> None:
    active = Job.objects.filter(pk=job.pk, state__in=Job.ACTIVE)
    active.update(state=Job.State.CANCELLED, finished=timezone.now())


def retry(job: Job) -> None:
    ended = Job.objects.filter(pk=job.pk, state__in=[Job.State.FAILED, Job.State.CANCELLED])
    if job.kind in settings.JOB_KINDS:
        job.queue = _queue(job.kind)
    if ended.update(state=Job.State.QUEUED, queue=job.queue, error="", crashes=0, finished=None):
        _wake(job)


def sweep(queue: str) -> None:
    """Requeue the jobs of dead workers, and resend the oldest waiting job's message."""
    now = timezone.now()
    jobs = Job.objects.filter(queue=queue)
    silent = jobs.filter(state=Job.State.RUNNING, heartbeat__lt=now - SILENCE)
    if silent.exists():
        error = f"Its worker died {MOST_CRASHES} times. It may need more memory."
        hopeless = silent.filter(crashes__gte=MOST_CRASHES - 1)
        hopeless.update(state=Job.State.FAILED, error=error, finished=now)
        silent.update(state=Job.State.QUEUED, crashes=F("crashes") + 1)
    if waiting := jobs.filter(state=Job.State.QUEUED).order_by("pk").first():
        _wake(waiting)


def _wake(job: Job) -> None:
    from mtcore.jobs.broker import app, brief_connection

    try:
        with brief_connection() as connection:
            app.send_task("evalsite.run_job", [job.pk], queue=job.queue, connection=connection)
    except Exception as error:  # Each transport has its own errors, and none may fail a request.
        _log.warning("Job %s waits for the broker: %s", job.pk, type(error).__name__)
