"""One attempt at a job, inside the process that does the work."""

import traceback
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django.conf import settings
from django.db import transaction
from django.db.models import F
from django.utils import timezone
from django.utils.module_loading import import_string

from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from mtcore.models import Job


class Superseded(Exception):
    """The job was cancelled or given to another worker, so this attempt may write no more."""


class Attempt:
    """What a job's function gets as its first argument."""

    def __init__(self, job_id: int, number: int) -> None:
        self.job = Job.objects.get(pk=job_id)
        self._current = Job.objects.filter(pk=job_id, attempt=number, state=Job.State.RUNNING)

    @classmethod
    def claim(cls, job_id: int) -> "int | None":
        """The number of a new attempt, or `None` if the job is not waiting for one."""
        with transaction.atomic():
            waiting = Job.objects.filter(pk=job_id, state=Job.State.QUEUED)
            begun = {"state": Job.State.RUNNING, "heartbeat": timezone.now()}
            if waiting.update(attempt=F("attempt") + 1, **begun):
                return Job.objects.get(pk=job_id).attempt
        return None

    def update(self, **fields: Any) -> bool:
        return bool(self._current.update(heartbeat=timezone.now(), **fields))

    def proceed(self, **fields: Any) -> None:
        """Like `update`, but it ends an attempt that is no longer the current one."""
        if not self.update(**fields):
            raise Superseded

    def report(self, progress: float, step: str) -> None:
        self.proceed(progress=progress, step=step)
        print(f"{timezone.localtime():%H:%M:%S}  {step}", flush=True)

    @contextmanager
    def saving(self) -> Iterator[None]:
        """A short transaction that is entered only while this attempt is the current one."""
        with write_step():
            self.proceed()
            yield
            self.update()  # The worker's heartbeat waits for this transaction, however long.

    def fail(self, error: str) -> None:
        self.update(state=Job.State.FAILED, error=error, finished=timezone.now())

    def release(self) -> None:
        """Hand the job back for another attempt, without counting a crash."""
        self.update(state=Job.State.QUEUED)

    def execute(self) -> None:
        kind = self.job.kind
        try:
            if kind not in settings.JOB_KINDS:
                raise InputError(f"This version of Evalsite has no job of the kind “{kind}”.")
            _, function = settings.JOB_KINDS[kind]
            import_string(function)(self, **self.job.parameters)
        except Superseded:
            return
        except InputError as error:
            self.fail(str(error))
        except Exception as error:
            traceback.print_exc()
            self.fail(f"{type(error).__name__}: {error}")
        else:
            self.update(state=Job.State.DONE, progress=1, step="", finished=timezone.now())
