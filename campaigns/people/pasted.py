"""Reads a list of raters, as it is typed or pasted from a spreadsheet."""

import csv
import io

from campaigns.people.roster import MOST_PEOPLE, Details
from evalsite.common.errors import InputError
from mtcore.files.spreadsheet import unguard
from mtcore.files.tables import column_key

_Row = tuple[int, list[str]]
_TOP_ROWS = 4  # The headings, and above them perhaps a title and a date.
# In the order that a list without headings has them.
_HEADINGS = {
    "name": ("name", "names", "fullname", "rater", "raters", "translator", "linguist"),
    "languages": tuple(
        f"{kind}{ending}"
        for kind in ("language", "languagepair", "sourcelanguage", "targetlanguage")
        for ending in ("", "s")
    ),
    "professional": ("professional", "professionaltranslator"),
    "bilingual": ("bilingual",),
    "native language": ("nativelanguage", "native", "mothertongue"),
}
_COLUMNS = {heading: column for column, headings in _HEADINGS.items() for heading in headings}
_YES_OR_NO = {
    **dict.fromkeys(("yes", "y", "true", "1", "x"), True),
    **dict.fromkeys(("no", "n", "false", "0"), False),
    **dict.fromkeys(("", "-", "?", "unknown", "not known"), None),
}


def read_people(text: str) -> list[Details]:
    """Tabs or semicolons divide the columns. Names have commas, so those do only under headings."""
    rows = _rows(text)
    headings = _headings_in(rows)
    columns = _columns(headings) if headings else list(_HEADINGS)
    if headings:
        rows = _rows_below(headings, rows)
    people = []
    for line, cells in rows:
        try:
            if any(cells[len(columns) :]):
                raise InputError("It has more cells than there are columns.")
            people.append(_details(list(zip(columns, cells, strict=False))))
        except InputError as error:
            order = "" if headings else f" Without headings, columns are: {', '.join(columns)}."
            raise InputError(f"Line {line}: {error}{order}", "people") from error
    if not people:
        raise InputError("Give at least one name.", "people")
    return people


def _columns(headings: list[str]) -> list[str]:
    """What each heading stands for, or nothing."""
    return [_COLUMNS.get(column_key(heading), "") for heading in headings]


def _headings_in(rows: list[_Row]) -> list[str] | None:
    """Of rows with a heading for names, the fullest and last: a title can be “Raters” too."""
    found = [cells for _, cells in rows[:_TOP_ROWS] if "name" in _columns(cells)]
    return max(reversed(found), key=lambda cells: sum(map(bool, _columns(cells))), default=None)


def _rows_below(headings: list[str], rows: list[_Row]) -> list[_Row]:
    """Where two lists were pasted, the headings come again."""
    first = [cells for _, cells in rows].index(headings)
    for line, cells in rows[:first]:
        if sum(map(bool, cells)) > 1:
            raise InputError(
                f"Line {line} stands above the headings, and has more cells than a title."
                " Remove it or, if it is a rater, move it below them.",
                "people",
            )
    return [(line, cells) for line, cells in rows[first:] if cells != headings]


def _delimiter(text: str) -> str:
    if "\t" in text:
        return "\t"
    top = [line for line in text.splitlines() if line.strip(" ,")][:_TOP_ROWS]
    has_commas = any("," in line and "name" in _columns(line.split(",")) for line in top)
    return "," if has_commas else ";"


def _rows(text: str) -> list[_Row]:
    """Those that hold anything, each with the number of its line."""
    reader = csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=_delimiter(text))
    rows = []
    try:
        for cells in reader:
            if len(cells) == 1 and reader.dialect.delimiter == "\t":  # Typed among pasted rows.
                cells = cells[0].split(";")
            if "".join(cells).strip():
                rows.append((reader.line_num, [unguard(cell.strip()) for cell in cells]))
            if len(rows) > MOST_PEOPLE + _TOP_ROWS:
                raise InputError(f"A project has at most {MOST_PEOPLE:,} raters.", "people")
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: A quote is never closed.", "people") from error
    return rows


def _details(row: list[tuple[str, str]]) -> Details:
    cells = dict(reversed(row))  # Of two columns with the same meaning, the first counts.
    languages = [cell for column, cell in row if column == "languages"]
    name = cells.get("name", "")
    if "\n" in name:
        raise InputError("A name runs over several lines. Is a quote not closed?")
    return Details(
        name,
        languages,
        _yes_or_no(cells, "professional"),
        _yes_or_no(cells, "bilingual"),
        cells.get("native language", ""),
    ).checked()


def _yes_or_no(cells: dict[str, str], column: str) -> bool | None:
    text = cells.get(column, "")
    if text.casefold() not in _YES_OR_NO:
        raise InputError(f"“{text[:40]}” is neither yes nor no, in the column “{column}”.")
    return _YES_OR_NO[text.casefold()]
