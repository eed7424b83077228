"""Which of the site's processes are running.

Each holds a lock in the data folder. The system drops it however the process ends, so the list
needs no heartbeat, and can be read while the database or the broker is down.
"""

import json
import os
import socket
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from uuid import uuid4

from django.conf import settings
from filelock import FileLock, Timeout


@dataclass(frozen=True)
class Process:
    role: str  # "web", or a worker's queue.
    device: str
    host: str
    pid: int


@contextmanager
def present(role: str, device: str = "") -> Iterator[None]:
    process = Process(role, device, socket.gethostname(), os.getpid())
    card = _folder() / f"{uuid4().hex}.json"
    with ExitStack() as held:
        with suppress(OSError):  # A full disk must not keep the site from starting.
            card.parent.mkdir(exist_ok=True)
            held.enter_context(_lock(card))
            card.write_text(json.dumps(asdict(process)))
        yield


def running() -> list[Process]:
    found = []
    for card in _folder().glob("*.json"):
        try:
            with _lock(card).acquire(blocking=False):
                card.unlink(missing_ok=True)
            card.with_suffix(".lock").unlink(missing_ok=True)
        except Timeout:
            with suppress(FileNotFoundError, ValueError):  # It is only just starting or ending.
                found.append(Process(**json.loads(card.read_text())))
    return sorted(found, key=lambda process: (process.role, process.host, process.pid))


def _folder() -> Path:
    return settings.HOME / "running"


def _lock(card: Path) -> FileLock:
    return FileLock(card.with_suffix(".lock"))
