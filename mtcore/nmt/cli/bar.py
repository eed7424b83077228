"""A progress bar on a terminal, and a line now and then in a log."""

import shutil
import time
from datetime import timedelta
from typing import TextIO

from mtcore.nmt.progress import RunProgress

_WIDTH = 20
_LOG_SECONDS = 30


class ProgressBar:
    def __init__(self, stream: TextIO) -> None:
        self._stream, self._live = stream, stream.isatty()
        self._said: set[str] = set()
        self._logged = time.monotonic()

    def close(self) -> None:
        self._write("")

    def show(self, progress: RunProgress) -> None:
        news = [*progress.notes, *(f"Warning: {warning}" for warning in progress.warnings)]
        news += [f"Step {result.step:,}: {result}" for result in progress.validations[-1:]]
        for line in [*news, progress.stage] if progress.step else [progress.stage]:
            if line not in self._said:
                self._said.add(line)
                self._write(f"{line}\n")
        if not progress.step:
            return
        if self._live:
            self._write(_status(progress)[: shutil.get_terminal_size().columns - 1])
        elif time.monotonic() - self._logged > _LOG_SECONDS:
            self._logged = time.monotonic()
            self._write(f"{_status(progress)}\n")

    def _write(self, text: str) -> None:
        print(f"\r\x1b[K{text}" if self._live else text, end="", file=self._stream, flush=True)


def _status(progress: RunProgress) -> str:
    bar = ("#" * round(progress.share * _WIDTH)).ljust(_WIDTH, "-")
    left = timedelta(seconds=round(progress.seconds_left or 0))
    speed = f"{progress.tokens_per_second:,.0f} tokens/s"
    return f"[{bar}] {progress.share:4.0%}  {left} left  loss {progress.losses[-1][1]:.2f}  {speed}"
