"""The state of the database, the broker, the disk and the workers."""

import shutil
from dataclasses import dataclass

from django.conf import settings
from django.db import Error, connection
from django.db.models import Count

from evalsite.common.presence import Process, running
from mtcore.jobs.queue import QUEUES
from mtcore.models import Job

_LITTLE_ROOM = 2**30


@dataclass(frozen=True)
class Queue:
    name: str
    workers: list[Process]
    running: int
    waiting: int


def database_answers() -> bool:
    try:
        Job.objects.exists()
    except Error:
        return False
    return True


def database_name() -> str:
    return f"{connection.display_name} {'.'.join(map(str, connection.get_database_version()))}"


def broker_name() -> str:
    scheme = settings.BROKER_URL.partition(":")[0]
    if scheme.startswith("redis"):
        return "Redis"
    return "Built in" if "sqlite" in scheme else scheme


def broker_answers() -> bool:
    from mtcore.jobs.broker import brief_connection  # Celery is slow to import, and rarely needed.

    try:
        with brief_connection() as broker:
            broker.ensure_connection(max_retries=0)
    except Exception:  # Each transport has its own errors.
        return False
    return True


def free_bytes() -> int:
    return shutil.disk_usage(settings.HOME).free


def disk_is_low() -> bool:
    return free_bytes() < _LITTLE_ROOM


def workers() -> list[Process]:
    return [process for process in running() if process.role in QUEUES]


def queues() -> list[Queue]:
    rows = Job.objects.order_by().values_list("queue", "state").annotate(Count("pk"))
    jobs = {(queue, state): count for queue, state, count in rows}
    alive = workers()
    return [
        Queue(
            name,
            [worker for worker in alive if worker.role == name],
            jobs.get((name, Job.State.RUNNING), 0),
            jobs.get((name, Job.State.QUEUED), 0),
        )
        for name in QUEUES
    ]
