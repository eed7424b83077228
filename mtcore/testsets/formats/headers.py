"""Finds where a test set's table starts, whether or not it has a header."""

from collections import Counter

from evalsite.common.errors import InputError
from mtcore.files.grid import Grid, Line
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import is_json
from mtcore.files.tables import InputTable, find_row, grids, table_at
from mtcore.testsets.formats.base import Choices
from mtcore.testsets.formats.roles import known_role, language_of

_TEXT_ROLES = {"source", "target", "reference", "output"}


def is_table(file: InputFile) -> bool:
    if file.is_workbook or is_json(file) or file.suffix in (".csv", ".tsv"):
        return True
    # Excel saves “Unicode text” as .txt, but a plain test set may also hold a tab or a comma.
    found = find_row(file, lambda cells: len(cells) > 1 and "source" in map(known_role, cells[:50]))
    if not found:
        return False
    grid, (start, header) = found
    below = [len(cells) for line, cells in grid.top if line > start]
    is_early = len(grid.top) - len(below) <= 5
    is_named = grid.separator == "\t" or sum(map(bool, map(known_role, header[:50]))) > 1
    return is_early and is_named and below.count(len(header)) > len(below) / 2


def find_table(file: InputFile, choices: Choices) -> InputTable:
    if not any(grid.top for grid in grids(file)):
        raise InputError(f"{file.name} is empty.")
    if is_json(file):
        return table_at(file, grids(file)[0], 0)
    found = find_row(file, _is_header) or _lone_header(file)
    grid, (start, cells) = found or _first_row(file)
    has_header = choices.has_header
    if has_header is None:
        has_header = bool(found) or sum(bool(language_of(cell)) for cell in cells[:50]) > 1
    return table_at(file, grid, start, has_header=has_header)


def _is_header(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1 and not _TEXT_ROLES.isdisjoint(map(known_role, cells[:1000]))


def _lone_header(file: InputFile) -> tuple[Grid, Line] | None:
    """The heading of a table with one column."""
    grid = _likeliest_grid(file)
    lines = (line for line in grid.top[:5] if len(line[1]) == 1)
    return next(((grid, line) for line in lines if known_role(line[1][0]) in _TEXT_ROLES), None)


def _first_row(file: InputFile) -> tuple[Grid, Line]:
    """The first row of the table. Under a title, that is only sure if it names languages."""
    grid = _likeliest_grid(file)
    wide = next((line for line in grid.top if sum(map(bool, line[1])) > 1), grid.top[0])
    return grid, wide if sum(bool(language_of(c)) for c in wide[1][:50]) > 1 else grid.top[0]


def _likeliest_grid(file: InputFile) -> Grid:
    """The separator that gives most rows one width, of several columns if any does."""

    def fit(grid: Grid) -> tuple[bool, int, bool]:
        width, rows = Counter(len(cells) for _, cells in grid.top).most_common(1)[0]
        usual = "\t" if file.suffix == ".tsv" else ","
        several = width > 1 and rows > len(grid.top) / 2
        return several or grid.separator == usual, rows * several, grid.separator == usual

    filled = [grid for grid in grids(file) if grid.top]
    if file.suffix == ".tsv" and "\t" in file.head:
        return filled[0]
    return filled[0] if file.is_workbook else max(filled, key=fit)
