"""How far a slow metric is: one changing line on a terminal, and a line now and then in a log."""

import time
from typing import TextIO

_SECONDS_LIVE, _SECONDS_IN_A_LOG = 1, 30


class ProgressLine:
    """It stays silent while the work is quick."""

    def __init__(self, stream: TextIO) -> None:
        self._stream, self._live = stream, stream.isatty()
        self._pause = _SECONDS_LIVE if self._live else _SECONDS_IN_A_LOG
        self._due = time.monotonic() + self._pause
        self._device = self._said_device = ""

    def use(self, device: str) -> None:
        self._device = device

    def show(self, share: float) -> None:
        if time.monotonic() < self._due:
            return
        self._due = time.monotonic() + self._pause
        if self._device != self._said_device:
            self._said_device = self._device
            self._write(f"Device: {self._device}\n")
        self._write(f"Scoring: {share:.0%}" + ("" if self._live else "\n"))

    def close(self) -> None:
        self._write("")

    def _write(self, text: str) -> None:
        print(f"\r\x1b[K{text}" if self._live else text, end="", file=self._stream, flush=True)
