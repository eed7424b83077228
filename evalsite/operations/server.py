"""Runs the web server beside one worker for each queue."""

import multiprocessing
import socket
import subprocess
import threading
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from django.db import connections
from granian import Granian
from granian.constants import Interfaces
from granian.log import LogLevels

from evalsite.common.answer_cache import remove_outdated_answers
from evalsite.common.presence import present
from evalsite.common.processes import exit_with_parent, start_command

_THREADS = 16
_GRACE_SECONDS = 5


def serve(host: str, port: int, processes: int, queues: Sequence[str]) -> None:
    connections.close_all()
    remove_outdated_answers()
    multiprocessing.set_start_method("spawn", force=True)  # Threads and fork do not mix.
    server = Granian(
        "evalsite.wsgi:application",
        address=str(socket.getaddrinfo(host, port)[0][4][0]),
        port=port,
        interface=Interfaces.WSGI,
        workers=processes,
        blocking_threads=_THREADS,
        respawn_failed_workers=True,
        workers_kill_timeout=_GRACE_SECONDS,
        log_level=LogLevels.error,
    )
    stopping = threading.Event()
    keepers = [threading.Thread(target=_keep_worker, args=[queue, stopping]) for queue in queues]
    with present("web"):
        for keeper in keepers:
            keeper.start()
        try:
            server.serve(target_loader=_load_application)
        finally:
            stopping.set()
            for keeper in keepers:
                keeper.join()


def _keep_worker(queue: str, stopping: threading.Event) -> None:
    while not stopping.is_set():
        # A group of its own, so that Ctrl-C reaches it once, through us.
        worker = start_command("worker", "--queue", queue, process_group=0)
        while not stopping.wait(2) and worker.poll() is None:
            pass
        worker.terminate()  # Lets it hand its job back. It ends with us in any case.
        with suppress(subprocess.TimeoutExpired):
            worker.wait(_GRACE_SECONDS)


def _load_application(target: str) -> Any:
    exit_with_parent()
    from evalsite.wsgi import application

    return application
