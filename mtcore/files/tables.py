"""A table in any format, however it was saved: its header is found, and its cells stay text."""

import math
import re
import unicodedata
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field

from evalsite.common.errors import InputError
from mtcore.files import limits
from mtcore.files.delimited import text_grids
from mtcore.files.grid import Grid, Line
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import is_json, json_grid
from mtcore.files.numbers import BLANKS, decimal_mark, is_ambiguous, parse_number
from mtcore.files.workbook import sheet_grids

Names = Mapping[str, Sequence[str]]
"""Each column's name, and the other names that it goes by."""


def column_key(heading: str) -> str:
    """What is left of a heading without letter case, spaces and punctuation."""
    return re.sub(r"[\W_]+", "", unicodedata.normalize("NFKC", heading[:200]).casefold())


@dataclass(slots=True)
class Row:
    table: "InputTable"
    line: int
    cells: list[str]

    def cell(self, column: str | int) -> str:
        """The cell as it stands, or nothing if the table lacks the column."""
        index = self.table.columns.get(column) if isinstance(column, str) else column
        return self.cells[index] if index is not None and index < len(self.cells) else ""

    def text(self, column: str | int) -> str:
        return self.cell(column).strip()

    def name(self, column: str | int) -> str:
        """Without the quotes that R puts around a name, in a table that quotes nothing else."""
        text = self.text(column)
        if self.table.grid.separator.isspace() and len(text) > 1 and text[0] == text[-1] == '"':
            return text[1:-1]
        return text

    def filled(self, column: str) -> str:
        if text := self.text(column):
            return text
        raise self.error(f"the {column} is blank.")

    def number(self, column: str | int) -> float | None:
        text = self.text(column)
        if text.lower() in BLANKS:
            return None
        mark = self.table.mark_in(column, self) if is_ambiguous(text) else ""
        value = parse_number(text, mark)
        if value is None or not math.isfinite(value) or abs(value) > 1e15:
            name = column if isinstance(column, str) else self.table.header[column]
            raise self.error(f"the {name} “{text[:40]}” is not a number.")
        return value

    def whole(self, column: str) -> int | None:
        text = self.text(column)
        if is_ambiguous(text) and not text.endswith("000"):  # It is whole only as thousands.
            return int(re.sub("[.,]", "", text).replace("−", "-"))
        value = self.number(column)
        if value is not None and value % 1:
            raise self.error(f"the {column} “{text}” is not a whole number.")
        return None if value is None else int(value)

    def error(self, cause: str) -> InputError:
        return self.table.file.error(self.line, cause)


@dataclass
class InputTable:
    file: InputFile
    grid: Grid
    start: int  # The line of the header, or of the first row if there is no header.
    header: list[str]
    columns: dict[str, int] = field(default_factory=dict)
    required: Sequence[str] = ()  # A row that ends before one of these was cut short.
    has_header: bool = True
    _marks: dict[str | int, str] = field(default_factory=dict)

    def __contains__(self, name: str) -> bool:
        return name in self.columns

    def __iter__(self) -> Iterator[Row]:
        """The rows that hold anything."""
        width = len(self.header)
        fewest = max((self.columns[name] + 1 for name in self.required), default=0)
        rows = self.grid.rows_from(self.start)
        if self.has_header:
            next(rows)
        for line, cells in rows:
            if not "".join(cells).strip():
                continue
            if len(cells) < fewest or "".join(cells[width:]).strip():
                raise self.file.error(line, self._wrong_width(len(cells)))
            yield Row(self, line, cells)

    @property
    def warnings(self) -> list[str]:
        sheets = [grid for grid in grids(self.file) if grid.sheet and grid.top]
        if len(sheets) < 2:
            return []
        return [f"{self.file.name} has {len(sheets)} sheets. Only “{self.grid.sheet}” was read."]

    @property
    def rows_above(self) -> list[str]:
        """A warning, if what stands above the header is too wide to be a title."""
        above = (sum(map(bool, cells)) for line, cells in self.grid.top if line < self.start)
        if max(above, default=0) >= len(self.header) > 1:
            place = f"{self.file.name} above its header in line {self.start}"
            return [f"The rows of {place} were left out."]
        return []

    def mark_in(self, column: str | int, row: Row) -> str:
        """Whether 1,234 is about one or about a thousand, going by the rest of its column."""
        if column not in self._marks:
            text, separator = row.text(column), self.grid.separator
            mark = decimal_mark(other.text(column) for other in self)
            if not mark and "," in text and separator != ";":
                cause = f"“{text}” could be a decimal or thousands. Write it with a point or none."
                raise row.error(cause)
            self._marks[column] = mark or ("," if "," in text else ".")
        return self._marks[column]

    def _wrong_width(self, count: int) -> str:
        first = "the header" if self.has_header else "the first row"
        cells = "1 cell" if count == 1 else f"{count} cells"
        cause = f"this row has {cells}, but {first} has {len(self.header)}."
        if count > len(self.header) and self.grid.separator in (",", ";"):
            return f"{cause} A cell that holds “{self.grid.separator}” must stand in quotes."
        return cause


def grids(file: InputFile) -> list[Grid]:
    if file.rows:
        return [file.rows]
    if file.is_workbook:
        return file.parsed(sheet_grids)
    return [file.parsed(json_grid)] if is_json(file) else file.parsed(text_grids)


def find_row(file: InputFile, fits: Callable[[list[str]], bool]) -> tuple[Grid, Line] | None:
    """The first row that fits, under the separator that splits it best."""
    found = []
    for grid in grids(file):
        if line := next((line for line in grid.top if fits(line[1])), None):
            found.append((grid, line))
    return best_row(file, found)


def best_row(file: InputFile, found: Sequence[tuple[Grid, Line]]) -> tuple[Grid, Line] | None:
    """The first sheet's row. In a text it is the earliest row, split into the most cells."""
    if file.is_workbook and found:
        return found[0]
    return min(found, key=lambda pair: (pair[1][0], -len(pair[1][1])), default=None)


def table_at(file: InputFile, grid: Grid, start: int, *, has_header: bool = True) -> InputTable:
    if grid.separator:
        file.check_lines()
    header = [cell.strip() for cell in next(grid.rows_from(start))[1]]
    limits.check_count(file.name, len(header), limits.MOST_COLUMNS, "columns")
    return InputTable(file, grid, start, header, has_header=has_header)


def has_columns(file: InputFile, names: Names, required: Sequence[str]) -> bool:
    """Whether a row names all the required columns, which tells one format from another."""
    spellings = [set(map(column_key, (name, *names[name]))) for name in required]

    def fits(cells: list[str]) -> bool:
        keys = set(map(column_key, cells[: limits.MOST_COLUMNS]))
        return all(keys & each for each in spellings)

    return bool(find_row(file, fits))
