"""Runs some work in a real process, which ends at a chosen point as `kill -9` would end it."""

import multiprocessing
import os
from itertools import count

from django.db import connection, connections

_KILLED = 9


def die(*arguments, **options):
    os._exit(_KILLED)


def is_killed(work):
    """Whether the work called `die`. It runs in a fork, so it may patch what it likes."""
    connections.close_all()
    process = multiprocessing.get_context("fork").Process(target=work)
    process.start()
    process.join()
    assert process.exitcode in (0, _KILLED)
    return process.exitcode == _KILLED


def is_killed_at_write(number, work):
    """Kill the work just after that many of its statements that write, if it has so many."""
    writes = count(1)

    def watch(execute, sql, *rest):
        result = execute(sql, *rest)
        if sql.lstrip().startswith(("INSERT", "UPDATE", "DELETE")) and next(writes) == number:
            die()
        return result

    def watched():
        with connection.execute_wrapper(watch):
            work()

    return is_killed(watched)
