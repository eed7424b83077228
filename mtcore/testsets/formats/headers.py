"""Finds where a test set's table starts, whether or not it has a header."""

from collections import Counter

from evalsite.common.errors import InputError
from mtcore.files.grid import Grid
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
    grid = _likeliest_grid(file)
    lone_headings = (line for line in grid.top[:5] if _is_lone_heading(line[1]))
    if found := find_row(file, _is_header):
        grid, (start, _) = found
    elif heading := next(lone_headings, None):
        start = heading[0]
    else:
        # Under a title, the table's first row is only sure if it names languages.
        start, cells = next((line for line in grid.top if _is_wide(line[1])), grid.top[0])
        if sum(bool(language_of(cell)) for cell in cells[:50]) < 2:
            return table_at(file, grid, grid.top[0][0], has_header=bool(choices.has_header))
    return table_at(file, grid, start, has_header=choices.has_header is not False)


def _is_wide(cells: list[str]) -> bool:
    return sum(map(bool, cells)) > 1


def _is_header(cells: list[str]) -> bool:
    return _is_wide(cells) and not _TEXT_ROLES.isdisjoint(map(known_role, cells[:1000]))


def _is_lone_heading(cells: list[str]) -> bool:
    return len(cells) == 1 and known_role(cells[0]) in _TEXT_ROLES


def _likeliest_grid(file: InputFile) -> Grid:
    """The separator that gives most rows one width, of several columns if any does."""

    def fit(grid: Grid) -> tuple[bool, int, bool]:
        width, rows = Counter(len(cells) for _, cells in grid.top).most_common(1)[0]
        usual = "\t" if file.suffix == ".tsv" else ","
        several = width > 1 and rows > len(grid.top) / 2
        is_usual = grid.separator == usual
        return (True, rows, is_usual) if several else (is_usual, 0, is_usual)

    filled = [grid for grid in grids(file) if grid.top]
    if file.is_workbook or (file.suffix == ".tsv" and "\t" in file.head):
        return filled[0]
    return max(filled, key=fit)
