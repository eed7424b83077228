"""The cores that we may use, and child processes that never outlive their parent."""

import multiprocessing
import os
import subprocess
import sys
import threading
from collections.abc import Callable
from pathlib import Path
from typing import Any

_WATCH_STDIN = "EVALSITE_CHILD"


def start_command(*arguments: str, **options: Any) -> subprocess.Popen[bytes]:
    """Run `evalsite ARGUMENTS`. The child holds a pipe from us, which closes when we die."""
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "evalsite", *arguments],
        stdin=subprocess.PIPE,
        env=os.environ | {_WATCH_STDIN: "1", "PYTHONUNBUFFERED": "1"},
        **options,
    )


def exit_with_parent() -> None:
    """Call in a child of `start_command` or of `multiprocessing`; elsewhere it does nothing."""
    if parent := multiprocessing.parent_process():
        _exit_after(parent.join)
    elif os.environ.pop(_WATCH_STDIN, None):
        # On Windows, importing numpy looks at standard input, and hangs while that is being read.
        pipe = os.dup(0)
        with Path(os.devnull).open("rb") as nothing:
            os.dup2(nothing.fileno(), 0)
        _exit_after(lambda: os.read(pipe, 1))


def _exit_after(wait: Callable[[], object]) -> None:
    def watch() -> None:
        wait()
        os._exit(1)

    threading.Thread(target=watch, daemon=True).start()


def cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
