"""Writing many rows without keeping raters from the database."""

import time
from collections.abc import Iterator
from contextlib import contextmanager

from django.db import connection, transaction

_PAUSE = 3  # Times as long as the step took.


@contextmanager
def write_step() -> Iterator[None]:
    """A transaction for one short step of a long write, and then a pause.

    SQLite has one writer, and one that waits only tries again now and then. Steps that followed
    each other at once would keep raters out as surely as one long transaction. So prepare the
    rows first, and give each step about ten milliseconds of writing.
    """
    with transaction.atomic():
        start = time.monotonic()
        yield
    if connection.vendor == "sqlite" and not connection.in_atomic_block:
        time.sleep(_PAUSE * (time.monotonic() - start))
