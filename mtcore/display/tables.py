"""A table of figures, as the cells of a page, as CSV, LaTeX, Markdown and plain text."""

import math
import re
from collections.abc import Sequence
from dataclasses import dataclass
from numbers import Real
from typing import Any

from mtcore.files.spreadsheet import write_csv

_UNDEFINED = "–"
_LATEX = {
    **{char: f"\\{char}" for char in "&%$#_{}"},
    "\\": r"\textbackslash{}",
    "~": r"\textasciitilde{}",
    "^": r"\textasciicircum{}",
    "<": r"\textless{}",
    ">": r"\textgreater{}",
    "|": r"\textbar{}",
    '"': r"\textquotedbl{}",
    # At the start of a row, these two would be read as arguments of the line break before it.
    "[": "{[}",
    "*": "{*}",
    "−": "$-$",
    "–": "--",
    "↑": r"$\uparrow$",
    "↓": r"$\downarrow$",
    "≥": r"$\geq$",
    "≤": r"$\leq$",
    "±": r"$\pm$",
    "×": r"$\times$",
    "α": r"$\alpha$",
    "κ": r"$\kappa$",
    "τ": r"$\tau$",
    "ρ": r"$\rho$",
    "Δ": r"$\Delta$",
}


@dataclass(frozen=True)
class Column:
    """`kind` is "text", "prose" (long text that wraps), "count", "number", "percent" or "p"."""

    label: str
    kind: str = "text"
    digits: int | None = None  # By default two for a number and one for a percentage.

    @property
    def is_number(self) -> bool:
        return self.kind not in ("text", "prose")

    def show(self, value: Any) -> str:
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

    template = "mtcore/display/table.html"
    formats = ("csv", "tex", "md")

    @property
    def left_out(self) -> int:
        return max(len(self.rows) - self.most_shown, 0)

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
        rows = ([None if _is_missing(cell) else cell for cell in row] for row in self.rows)
        return b"".join(write_csv([column.label for column in self.columns], rows))

    def latex(self) -> str:
        kinds = {"text": "l", "prose": r"p{0.25\linewidth}"}
        align = "".join(kinds.get(column.kind, "r") for column in self.columns)
        lines = [r"% Needs \usepackage{booktabs} and \usepackage[T1]{fontenc}", r"\begin{table}"]
        lines += [r"\centering", rf"\begin{{tabular}}{{{align}}}", r"\toprule"]
        lines += [_latex_row([column.label for column in self.columns]), r"\midrule"]
        for index, row in enumerate(self.rows):
            if index in self.rules:
                lines.append(r"\midrule")
            lines.append(_latex_row(self._cells(row)))
        caption = escape_latex(f"{self.title}. {self.note}".strip())
        lines += [r"\bottomrule", r"\end{tabular}", rf"\caption{{{caption}}}", r"\end{table}"]
        return "\n".join(lines) + "\n"

    def markdown(self) -> str:
        rows = [[column.label for column in self.columns], *map(self._cells, self.rows)]
        lines = [f"| {' | '.join(map(_escape_markdown, row))} |" for row in rows]
        lines.insert(1, "".join("|--:" if c.is_number else "|---" for c in self.columns) + "|")
        caption = _escape_markdown(f"{self.title}. {self.note}".strip())
        return "\n".join([*lines, "", f"Table: {caption}", ""])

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
        return f"{_one_line(self.title)}\n{body}{more}"

    def _cells(self, row: Sequence[Any]) -> list[str]:
        return [column.show(value) for column, value in zip(self.columns, row, strict=True)]


def escape_latex(text: str) -> str:
    return "".join(_LATEX.get(char, char) for char in _one_line(text))


def _escape_markdown(text: str) -> str:
    return re.sub(r"([\\`*_\[\]|~$&]|<(?! ))", r"\\\1", _one_line(text))


def _latex_row(cells: Sequence[str]) -> str:
    return " & ".join(map(escape_latex, cells)) + r" \\"


def _one_line(text: str) -> str:
    return re.sub(r"[\s\x00-\x1f\x7f-\x9f]+", " ", text)


def _is_missing(value: Any) -> bool:
    return value is None or (isinstance(value, Real) and not math.isfinite(value))
