"""Lets raters' requests go before long work in the same process.

A Python thread that computes gives the interpreter up only every few milliseconds, and a rating
has to win it back after each of its queries. So one export would make every rating many times
slower. Long loops therefore call `give_way` often.
"""

import threading
import time
from collections.abc import Iterator
from contextlib import contextmanager

_LONGEST_WAIT = 0.02
_OWN_SHARE = 0.002  # After the longest wait, so that long work ends even if raters never pause.

_urgent: set[int] = set()
_quiet = threading.Condition()
_free_until = 0.0


@contextmanager
def urgent() -> Iterator[None]:
    _urgent.add(thread := threading.get_ident())
    try:
        yield
    finally:
        with _quiet:
            _urgent.discard(thread)
            if not _urgent:
                _quiet.notify_all()


def give_way() -> None:
    """Wait while a rater is being served. It costs next to nothing when none is."""
    global _free_until
    if _urgent and time.monotonic() > _free_until and threading.get_ident() not in _urgent:
        with _quiet:
            if not _quiet.wait_for(lambda: not _urgent, _LONGEST_WAIT):
                _free_until = time.monotonic() + _OWN_SHARE
