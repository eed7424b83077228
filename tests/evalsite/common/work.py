"""Work for the pool's processes, which a test can hold open."""

import time
from pathlib import Path

from evalsite.common.errors import InputError


def held(folder, name=""):
    """Notes that it was called, and waits for the file `go`."""
    with Path(folder, "calls").open("a") as calls:
        calls.write(f"{name}\n")
    deadline = time.monotonic() + 120
    while not Path(folder, "go").exists() and time.monotonic() < deadline:
        time.sleep(0.02)
    return f"answer {name}"


def refuse(message):
    raise InputError(message, "file")


def chunks(folder, fail_after):
    for number in range(3):
        if number == fail_after:
            refuse("A cell is too long.")
        yield str(number).encode() * 100_000
        held(folder)
