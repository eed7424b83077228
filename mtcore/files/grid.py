"""Rows of text cells, which is what CSV, a worksheet and JSON Lines have in common."""

import json
from collections.abc import Callable, Iterator
from dataclasses import dataclass

Line = tuple[int, list[str]]
"""Where a row starts in its file, and its cells."""

TOP_ROWS = 50
"""A header is looked for in this many rows, not counting empty ones."""


@dataclass(frozen=True)
class Grid:
    top: list[Line]
    rows_from: Callable[[int], Iterator[Line]]
    separator: str = ""
    sheet: str = ""


def cell_text(value: object) -> str:
    """A typed cell as a person would have typed it."""
    if isinstance(value, str):
        return value
    if isinstance(value, bool | list | dict):
        return json.dumps(value, ensure_ascii=False)
    if isinstance(value, float) and value.is_integer() and abs(value) < 1e15:
        return str(int(value))
    return "" if value is None else str(value)
