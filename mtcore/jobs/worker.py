"""The Celery worker. It runs each job in a process of its own and watches over it.

A fresh process returns its memory, can be cancelled at any point, and keeps torch and spaCy out
of the worker.
"""

import logging
import os
import signal
import subprocess
import threading
import time
from collections.abc import Callable
from contextlib import suppress

from celery.signals import setup_logging, worker_shutting_down
from django.conf import settings
from django.db import Error, close_old_connections
from django.utils.module_loading import import_string

from evalsite.common.presence import present
from evalsite.common.processes import start_command
from mtcore.jobs.attempt import Attempt
from mtcore.jobs.broker import app
from mtcore.jobs.queue import sweep
from mtcore.nmt.cards import nvidia_cards

_HEARTBEAT_SECONDS = 2
_ROUND_SECONDS = 3

_busy = threading.Lock()
_stopping = threading.Event()
_log = logging.getLogger(__name__)

worker_shutting_down.connect(lambda **_: _stopping.set(), weak=False)
setup_logging.connect(lambda **_: None, weak=False)  # Having a receiver leaves the log to Django.


def work(queue: str) -> None:
    # A busy worker would only pile up messages that it cannot take.
    chores = [lambda: None if _busy.locked() else sweep(queue)]
    if queue == "cpu":
        chores += map(import_string, settings.PERIODIC)
    for chore in chores:
        threading.Thread(target=_repeat, args=[chore], daemon=True).start()
    options = ["--pool=solo", "--without-gossip", "--without-mingle", "--without-heartbeat"]
    with present(queue, describe_device(queue)):
        app.worker_main(["--quiet", "worker", f"--queues={queue}", *options])


@app.task(name="evalsite.run_job")
def run_job(job_id: int) -> None:
    with _busy:
        close_old_connections()
        if not _stopping.is_set() and (number := Attempt.claim(job_id)):
            _supervise(Attempt(job_id, number), number)


def _supervise(attempt: Attempt, number: int) -> None:
    arguments = ["run_job", str(attempt.job.pk), str(number)]
    try:
        attempt.job.log_path.parent.mkdir(parents=True, exist_ok=True)
        with attempt.job.log_path.open("ab") as log:
            child = start_command(*arguments, stdout=log, stderr=log)
    except OSError as error:
        attempt.fail(f"The job could not be started: {error.strerror}.")
        return
    try:
        while child.poll() is None and not _stopping.is_set() and _is_current(attempt):
            with suppress(subprocess.TimeoutExpired):
                child.wait(_HEARTBEAT_SECONDS)
    finally:
        child.kill()
        child.communicate()
    # Neither has an effect if the job recorded its own end, or was cancelled.
    if _stopping.is_set() or child.returncode == -signal.SIGTERM:
        attempt.release()
    else:
        status = child.returncode
        attempt.fail(f"The job's process ended with status {status}. It may need more memory.")


def _is_current(attempt: Attempt) -> bool:
    try:
        return attempt.update()
    except Error as error:  # A restart of the database must not cost hours of training.
        _log.warning("No heartbeat for job %s: %s", attempt.job.pk, error)
        close_old_connections()
        return True


def _repeat(chore: Callable[[], object]) -> None:
    while True:
        try:
            close_old_connections()
            chore()
        except Error as error:
            _log.warning("The worker waits for the database: %s", error)
        except Exception:
            _log.exception("A periodic task failed, and will be tried again.")
        time.sleep(_ROUND_SECONDS)


def describe_device(queue: str) -> str:
    """What a worker computes on, found without importing torch."""
    gpus = nvidia_cards() if queue == "gpu" else []
    return ", ".join(gpus) if gpus else f"CPU, {os.cpu_count()} cores"
