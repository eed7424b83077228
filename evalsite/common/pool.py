"""A process of its own for statistics and drawing, so that they never hold up a rater.

In the web process they would hold the interpreter's lock, and every request would wait for it.
"""

import multiprocessing
import os
import signal
import threading
import traceback
from concurrent.futures import Future, ThreadPoolExecutor
from multiprocessing.connection import Connection
from typing import Any

from django.conf import settings
from django.utils.module_loading import import_string

from evalsite.common.errors import InputError
from evalsite.common.processes import exit_with_parent

MOST_WAITING = 3
"""Of the server's threads, how many may wait for the analyst. The others stay free for raters."""

_waiting = threading.BoundedSemaphore(MOST_WAITING)
_errands = ThreadPoolExecutor(1, thread_name_prefix="analyst")
_pending: dict[tuple[Any, ...], Future[Any]] = {}
_lock = threading.Lock()
_pipes: list[Connection] = []  # To the process, while there is one.


class Busy(Exception):
    """The answer is being computed. Asking again later will get it."""


def ask(function: str, *arguments: Any, patience: float) -> Any:
    """Call a function, named by its dotted path. Equal questions share one call."""
    if not settings.RESULTS_IN_OWN_PROCESS:
        return import_string(function)(*arguments)
    key = (function, *arguments)
    with _lock:
        for old in [k for k, f in _pending.items() if f.done() and not f.exception()]:
            del _pending[old]
        if key not in _pending:
            _pending[key] = _errands.submit(_call, function, arguments)
        future = _pending[key]
    may_wait = _waiting.acquire(blocking=False)
    try:
        if future.exception(timeout=patience if may_wait else 0):
            with _lock:  # A failure is kept until someone has seen it, and then tried afresh.
                _pending.pop(key, None)
    except TimeoutError:
        raise Busy from None
    finally:
        if may_wait:
            _waiting.release()
    return future.result()


def _call(function: str, arguments: tuple[Any, ...]) -> Any:
    if _pipes and _pipes[0].poll():  # An idle pipe is readable only once its process has died.
        _pipes.clear()
    if not _pipes:
        context = multiprocessing.get_context("spawn")
        ours, theirs = context.Pipe()
        context.Process(target=_serve, args=[theirs], daemon=True).start()
        theirs.close()
        _pipes.append(ours)
    try:
        _pipes[0].send((function, arguments))
        result, error = _pipes[0].recv()
    except (EOFError, OSError):
        _pipes.clear()
        raise InputError("The analysis was stopped. The server may need more memory.") from None
    if error:
        raise error
    return result


def _serve(pipe: Connection) -> None:
    import django
    from django.db import connections

    exit_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl-C stops the server, and so this.
    os.environ.setdefault("OMP_NUM_THREADS", "1")
    if hasattr(os, "nice"):
        os.nice(5)
    django.setup()
    while True:
        try:
            function, arguments = pipe.recv()
        except EOFError:
            return
        pipe.send(_attempt(function, arguments))
        connections.close_all()


def _attempt(function: str, arguments: tuple[Any, ...]) -> tuple[Any, Exception | None]:
    try:
        return import_string(function)(*arguments), None
    except InputError as error:
        return None, error
    except Exception:
        return None, RuntimeError(traceback.format_exc())
