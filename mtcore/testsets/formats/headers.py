"""Finds where a test set's table starts, whether or not it has a header."""

import re
from collections import Counter
from collections.abc import Iterator
from itertools import pairwise

from evalsite.common.errors import InputError
from mtcore.files.grid import Grid, Line
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import is_json
from mtcore.files.tables import InputTable, best_row, grids, table_at
from mtcore.testsets.formats.base import Choices
from mtcore.testsets.formats.headings import TEXT_ROLES, known_role, language_of

_FILE_NAME = re.compile(r".+\.\w{3,4}|.+[/\\].+")
_MOST_HEADINGS = 50  # Looked at in one row.


def is_table(file: InputFile) -> bool:
    if file.is_workbook or is_json(file) or file.suffix in (".csv", ".tsv"):
        return True
    # Excel saves “Unicode text” as .txt, but a plain test set may also hold a tab or a comma.
    if not (found := _find_header(file)):
        return False
    grid, (start, header) = found
    below = [len(cells) for line, cells in grid.top if line > start]
    is_named = len(header) > 1 and (grid.separator == "\t" or len(_roles_in(header)) > 1)
    return is_named and below.count(len(header)) > len(below) / 2


def find_table(file: InputFile, choices: Choices) -> InputTable:
    if not any(grid.top for grid in grids(file)):
        raise InputError(f"{file.name} is empty.")
    if (file.rows and not file.rows.sheet) or is_json(file):  # Its first row is its header.
        return table_at(file, grids(file)[0], grids(file)[0].top[0][0])
    if found := _find_header(file):
        grid, (start, _) = found
        return table_at(file, grid, start, has_header=choices.has_header is not False)
    grid = _likeliest_grid(file)
    return table_at(file, grid, grid.top[0][0], has_header=bool(choices.has_header))


def _find_header(file: InputFile) -> tuple[Grid, Line] | None:
    """The first header, under the separator that splits it best. One word may be a title."""
    found = [(grid, line) for grid in grids(file) for line in _headers_in(grid)]
    wide = [(grid, line) for grid, line in found if _width(line[1]) > 1]
    return best_row(file, wide or found)


def _headers_in(grid: Grid) -> Iterator[Line]:
    """A row of data may hold a word such as “target”, but it stands under rows as wide as it is."""
    widest = 0
    for (line, cells), (_, below) in pairwise([*grid.top, (0, [])]):
        roles = _roles_in(cells)
        is_widest = _width(cells) > widest
        widest = max(widest, _width(cells))
        if not roles.isdisjoint(TEXT_ROLES):
            if is_widest or len(roles) > 1:
                yield line, cells
        elif is_widest and widest > 1 and _names_other_columns(cells, below):
            yield line, cells


def _width(cells: list[str]) -> int:
    return sum(bool(cell.strip()) for cell in cells)


def _roles_in(cells: list[str]) -> set[str]:
    return set(map(known_role, cells[:_MOST_HEADINGS])) - {""}


def _names_other_columns(cells: list[str], below: list[str]) -> bool:
    return _names_languages(cells, below) or _names_media(cells, below)


def _names_languages(cells: list[str], below: list[str]) -> bool:
    """Two languages, or one beside the ids. Tatoeba has two in every row, and no header."""
    languages = set(map(language_of, set(cells[:_MOST_HEADINGS]).difference(below))) - {""}
    return len(languages) + ("id" in _roles_in(cells)) > 1


def _names_media(cells: list[str], below: list[str]) -> bool:
    """Where recordings or pictures are the source, no heading need name a text."""
    roles = _roles_in(cells)
    if "media" in roles and len(roles) > 1:
        return True
    columns = zip(cells[:_MOST_HEADINGS], below, strict=False)
    return any(
        known_role(heading) == "media" and _FILE_NAME.fullmatch(cell.strip()[:500])
        for heading, cell in columns
    )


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
