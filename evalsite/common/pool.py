"""Other processes for work that grows with the data, while a request waits for its answer.

In the web process such work would hold the interpreter's lock, and every rater would wait for it.
Small and large work have separate processes, so a small page never queues behind a large one.
Callers state a `size`: about how many rows (ratings, or translated segments) the work reads.
"""

import multiprocessing
import os
import signal
import threading
from collections.abc import Callable, Hashable, Iterable, Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ProcessPoolExecutor, wait
from concurrent.futures.process import BrokenProcessPool
from itertools import chain
from pathlib import Path
from typing import Any, TypeVar

import django
from django.conf import settings
from django.db import connections

from evalsite.common.errors import InputError
from evalsite.common.processes import exit_with_parent
from evalsite.common.scratch import scratch_folder

T = TypeVar("T")

LARGE = 20_000
"""From this size on, work takes more than a few seconds."""

_CHUNK_BYTES = 2**18
# Of a lane's processes and waiting threads, one project gets at most so many.
_CALLS_OF_A_PROJECT = 2
_WAITING_OF_A_PROJECT = 4


class Busy(Exception):
    """The answer is being computed. Asking again later will get it."""


class _Lane:
    def __init__(self, processes: int, niceness: int, most_waiting: int) -> None:
        self._processes, self._niceness = processes, niceness
        self._executor: ProcessPoolExecutor | None = None
        self._most_waiting = most_waiting  # The server's other threads stay free for raters.
        self._waiting: list[int] = []  # The project of each thread that waits.

    def submit(self, function: Callable[..., T], arguments: tuple[Any, ...]) -> Future[T]:
        with _lock:
            if self._executor:
                try:
                    return self._executor.submit(_call, function, arguments)
                except BrokenProcessPool:
                    pass  # One of its processes was killed, so it needs replacing.
            spawn = multiprocessing.get_context("spawn")
            self._executor = ProcessPoolExecutor(self._processes, spawn, _start, (self._niceness,))
            return self._executor.submit(_call, function, arguments)

    def wait_for_one(self, calls: list[Future[None]], project: int, patience: float) -> None:
        """It returns at once if too many threads are waiting."""
        with _lock:
            is_full = len(self._waiting) >= self._most_waiting
            if is_full or self._waiting.count(project) >= _WAITING_OF_A_PROJECT:
                return
            self._waiting.append(project)
        wait(calls, patience, FIRST_COMPLETED)
        with _lock:
            self._waiting.remove(project)


_lock = threading.RLock()
_small = _Lane(processes=2, niceness=5, most_waiting=5)
_large = _Lane(processes=3, niceness=19, most_waiting=6)
_asked: dict[tuple[Hashable, ...], Future[None]] = {}


def run(function: Callable[..., T], *arguments: Any, size: int) -> T:
    """Call a function in another process, and wait for it. Its arguments and result are pickled.

    Do not call this inside a transaction: the other process could neither see nor write past it.
    """
    return _result(_submit(function, arguments, size))


def ask(
    function: Callable[..., None], *arguments: Hashable, project: int, size: int, patience: float
) -> None:
    """Run a function that caches its answer, or raise `Busy` and leave it running.

    Equal questions share one call. A failure is kept until someone has seen it. A project that has
    its share of calls waits for one of those instead, so ask until the answer is in the cache.
    """
    lane = _lane(size)
    question = (lane, project, function, *arguments)
    with _lock:
        for answered in [q for q, call in _asked.items() if call.done() and not call.exception()]:
            del _asked[answered]
        own = [call for q, call in _asked.items() if q[:2] == (lane, project) and not call.done()]
        if question not in _asked and len(own) < _CALLS_OF_A_PROJECT:
            _asked[question] = _submit(function, arguments, size)
        future = _asked.get(question)
    awaited = [future] if future else own
    lane.wait_for_one(awaited, project, patience)
    if not any(call.done() for call in awaited):
        raise Busy
    if future:
        with _lock:
            if _asked.get(question) is future:
                del _asked[question]
        _result(future)


def stream(function: Callable[..., Iterable[bytes]], *arguments: Any, size: int) -> Iterator[bytes]:
    """The bytes that a function yields in another process. An early error is raised at once."""
    if not settings.USE_PROCESS_POOL:
        return iter(function(*arguments))
    chunks = _spooled(function, arguments, size)
    return chain([next(chunks, b"")], chunks)


def _spooled(
    function: Callable[..., Iterable[bytes]], arguments: tuple[Any, ...], size: int
) -> Iterator[bytes]:
    # Through a file, so that a slow download holds no process.
    with scratch_folder() as folder, (folder / "download").open("w+b", buffering=0) as file:
        future = _submit(_write, (folder / "download", function, arguments), size)
        while True:
            is_complete = future.done()
            if chunk := file.read(_CHUNK_BYTES):
                yield chunk
            elif is_complete:
                return _result(future)
            else:
                wait([future], 0.1)


def _write(
    path: Path, function: Callable[..., Iterable[bytes]], arguments: tuple[Any, ...]
) -> None:
    with path.open("ab") as file:
        for chunk in function(*arguments):
            if not path.exists():  # The download was given up.
                return
            file.write(chunk)


def _lane(size: int) -> _Lane:
    return _large if size >= LARGE else _small


def _submit(function: Callable[..., T], arguments: tuple[Any, ...], size: int) -> Future[T]:
    if settings.USE_PROCESS_POOL:
        return _lane(size).submit(function, arguments)
    future: Future[T] = Future()
    future.set_result(function(*arguments))
    return future


def _result(future: Future[T]) -> T:
    try:
        return future.result()
    except BrokenProcessPool:
        raise InputError("The work was stopped. The server may need more memory.") from None


def _start(niceness: int) -> None:
    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and so this.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if hasattr(os, "nice"):
        os.nice(niceness)
    django.setup()


def _call(function: Callable[..., T], arguments: tuple[Any, ...]) -> T:
    try:
        return function(*arguments)
    finally:
        connections.close_all()
