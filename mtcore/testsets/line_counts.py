"""Explains why two files that should be aligned are not."""

from collections.abc import Sequence

import numpy as np

from evalsite.common.errors import InputError

Lines = Sequence[str | None]


def check_line_count(name: str, lines: Lines, other_name: str, other: Lines) -> None:
    if len(lines) == len(other):
        return
    counts = f"{name} has {_count(len(lines))}, but {other_name} has {len(other):,}."
    line = _likely_line(*sorted((lines, other), key=len))
    if len(lines) < len(other):
        raise InputError(f"{counts} A line is probably missing at line {line}.")
    if not (lines[line - 1] or "").strip():
        raise InputError(f"{counts} The likely cause is its blank line {line}.")
    raise InputError(f"{counts} The extra text probably starts at line {line}.")


def _count(lines: int) -> str:
    return "1 line" if lines == 1 else f"{lines:,} lines"


def _likely_line(short: Lines, long: Lines) -> int:
    """Where a gap in the shorter file makes the line lengths of the two agree best."""
    a, b = (np.log1p([len((line or "").strip()) for line in lines]) for lines in (short, long))
    ratio = np.median(b) - np.median(a) if len(a) else 0
    before = np.abs(a + ratio - b[: len(a)])
    after = np.abs(a + ratio - b[len(b) - len(a) :])
    cost = np.r_[0, before.cumsum()] + np.r_[after[::-1].cumsum()[::-1], 0]
    best = int(cost.argmin())
    # With several gaps the best single one is a compromise; a stray blank line is firmer evidence.
    strays = np.flatnonzero((b[: len(a)] == 0) & (a > 0))
    if len(strays) and strays[0] <= best and (b == 0).sum() > (a == 0).sum():
        best = int(strays[0])
    return best + 1
