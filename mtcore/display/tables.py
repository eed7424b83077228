"""A table of figures, as the cells of a page, as CSV, LaTeX, Markdown and plain text."""

import math
import re
import textwrap
from collections.abc import Sequence
from dataclasses import dataclass, field
from numbers import Real
from typing import Any, Self

from mtcore.display.latex import SetColumn, latex_table
from mtcore.files.spreadsheet import write_csv

_UNDEFINED = "–"


class Starred(float):
    """A number with a mark after it, such as the stars of a test. A CSV has the number alone."""

    mark: str

    def __new__(cls, value: float, mark: str = "") -> Self:
        number = super().__new__(cls, value)
        number.mark = mark
        return number


@dataclass(frozen=True)
class Column:
    """`kind` is "text", "prose" (long text that wraps), "count", "number", "percent" or "p"."""

    label: str
    kind: str = "text"
    digits: int | None = None  # By default two for a number and one for a percentage.
    is_range: bool = False  # A cell is a lower and an upper bound, which a CSV gives a column each.

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "prose")

    @property
    def csv_labels(self) -> list[str]:
        if self.is_range:
            return [f"{self.label}, lower bound", f"{self.label}, upper bound"]
        return [self.label]

    def csv_cells(self, value: Any) -> list[Any]:
        values = (value or (None, None)) if self.is_range else [value]
        return [None if _is_missing(each) else each for each in values]

    def show(self, value: Any) -> str:
        if isinstance(value, Starred):
            return self._show_one(value) + value.mark
        if self.is_range and value:
            ends = value[:1] if value[0] == value[1] else value
            return " to ".join(map(self._show_one, ends))
        return self._show_one(value)

    def _show_one(self, value: Any) -> str:
        if _is_missing(value):
            return _UNDEFINED
        if not self.is_number or not isinstance(value, Real):
            return str(value)
        number = float(value)
        if self.kind == "p":
            return "< 0.001" if number < 0.001 else f"{number:.3f}"
        usual = {"count": 0, "number": 2, "percent": 1}[self.kind]
        digits = usual if self.digits is None else self.digits
        return f"{number:z,.{digits}{'%' if self.kind == 'percent' else 'f'}}".replace("-", "−")


@dataclass
class Table:
    key: str  # A slug that is unique on its page. It names the downloads.
    title: str
    columns: Sequence[Column]
    rows: Sequence[Sequence[Any]]  # Unrounded values; `None` or NaN where undefined.
    note: str = ""
    rules: Sequence[int] = ()  # Rows, from 0, with a line above them.
    most_shown: int = 40  # Pages and terminals stop here. Downloads hold every row.
    folded: bool = False  # On a page, it opens on a click.
    # What a download must say of where it comes from, such as {"Domain": "news"}.
    scope: dict[str, str] = field(default_factory=dict)

    template = "mtcore/display/table.html"
    formats = ("csv", "tex", "md")

    @property
    def left_out(self) -> int:
        return max(len(self.rows) - self.most_shown, 0)

    @property
    def caption(self) -> str:
        scope = "".join(f"{name}: {value}. " for name, value in self.scope.items())
        return _one_line(f"{self.title}. {scope}{self.note}").strip()

    def shown(self) -> list[tuple[bool, list[tuple[Column, str]]]]:
        """For each row on a page: whether it has a line above it, and its cells."""
        return [
            (index in self.rules, list(zip(self.columns, self._cells(row), strict=True)))
            for index, row in enumerate(self.rows[: self.most_shown])
        ]

    def render(self, format: str) -> bytes:
        if format == "csv":
            return self.csv()
        return {"tex": self.latex, "md": self.markdown}[format]().encode()

    def csv(self) -> bytes:
        labels = [label for column in self.columns for label in column.csv_labels]
        rows = ([*self._csv_cells(row), *self.scope.values()] for row in self.rows)
        return b"".join(write_csv([*labels, *self.scope], rows))

    def latex(self) -> str:
        rows = [[_one_line(cell) for cell in self._cells(row)] for row in self.rows]
        columns = [
            SetColumn(_one_line(column.label), [row[index] for row in rows], column.is_number)
            for index, column in enumerate(self.columns)
        ]
        return latex_table(columns, self.rules, _one_line(self.title), self.caption)

    def markdown(self) -> str:
        rows = [[column.label for column in self.columns], *map(self._cells, self.rows)]
        lines = [f"| {' | '.join(map(escape_markdown, row))} |" for row in rows]
        lines.insert(1, "".join("|--:" if c.is_number else "|---" for c in self.columns) + "|")
        return "\n".join([*lines, "", f"Table: {escape_markdown(self.caption)}", ""])

    def text(self) -> str:
        from tabulate import SEPARATING_LINE, tabulate

        rows: list[Any] = []
        for has_rule, cells in self.shown():
            if has_rule:
                rows.append(SEPARATING_LINE)
            rows.append([_one_line(cell) for _, cell in cells])
        body = tabulate(
            rows,
            [_one_line(column.label) for column in self.columns],
            disable_numparse=True,
            colalign=["right" if c.is_number else "left" for c in self.columns] if rows else None,
        )
        more = f"\n… and {self.left_out:,} more rows" if self.left_out else ""
        note = f"\n{textwrap.fill(_one_line(self.note), 100)}" if self.note else ""
        return f"{_one_line(self.title)}\n{body}{more}{note}"

    def _cells(self, row: Sequence[Any]) -> list[str]:
        return [column.show(value) for column, value in zip(self.columns, row, strict=True)]

    def _csv_cells(self, row: Sequence[Any]) -> list[Any]:
        values = zip(self.columns, row, strict=True)
        return [cell for column, value in values for cell in column.csv_cells(value)]


def escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~$&]|<(?! ))", r"\\\1", _one_line(text))


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and not math.isfinite(value))
