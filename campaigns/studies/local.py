"""Runs a study in this process, with no server. One process means that torch starts only once."""

import hashlib
import io
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, redirect_stdout, suppress
from typing import TextIO

from django.conf import settings
from django.db import Error, connection
from filelock import FileLock, Timeout

from campaigns.models import Study, StudyStep
from campaigns.studies import running
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.jobs.attempt import Attempt
from mtcore.models import Job

_HEARTBEAT_SECONDS = 5
_WAIT_SECONDS = 0.5


@contextmanager
def sole_runner(study: Study) -> Iterator[None]:
    """Holding the lock proves that an earlier command is dead, so its job need not time out."""
    name = hashlib.sha256(f"{study.project_id} {study.name}".encode()).hexdigest()[:16]
    try:
        lock = FileLock(settings.HOME / f"study-{name}.lock").acquire(blocking=False)
    except Timeout:
        raise InputError(f"Another command is running the study {study.name}.") from None
    with lock:
        if study.held and Job.objects.filter(pk=study.held[0]).exists():
            Attempt(*study.held).release()
        yield


def run_here(study: Study, tell: Callable[[list[StudyStep]], None]) -> None:
    """Until the study is done, stopped or failed. A job that a worker takes first is waited for."""
    while True:
        step = running.advance(study)
        tell(study.listed_steps())
        if not (step and (job := step.job) and step.state in ("queued", "running")):
            return
        if number := Attempt.claim(job.pk):
            Study.objects.filter(pk=study.pk).update(held=[job.pk, number])
            _execute(Attempt(job.pk, number))
        else:
            time.sleep(_WAIT_SECONDS)
            queue.sweep(job.queue)  # In case that worker dies.


def _execute(attempt: Attempt) -> None:
    ended = threading.Event()
    threading.Thread(target=_beat, args=[attempt, ended], daemon=True).start()
    attempt.job.log_path.parent.mkdir(parents=True, exist_ok=True)
    try:
        with attempt.job.log_path.open("a", 1, "utf-8") as log, redirect_stdout(_Echo(log)):
            attempt.execute()
    finally:
        ended.set()


def _beat(attempt: Attempt, ended: threading.Event) -> None:
    while not ended.wait(_HEARTBEAT_SECONDS):
        with suppress(Error):  # The job's own transaction may hold the lock.
            attempt.update()
        connection.close()


class _Echo(io.StringIO):
    """What a job prints goes to its log, and to standard error."""

    def __init__(self, log: TextIO) -> None:
        super().__init__()
        self._log = log

    def write(self, text: str) -> int:
        sys.stderr.write("".join(f"    {line}\n" for line in text.splitlines() if line))
        return self._log.write(text)
