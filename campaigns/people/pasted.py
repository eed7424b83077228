"""Reads a list of raters, as it is typed or pasted from a spreadsheet."""

import csv
import io

from campaigns.people.roster import MOST_PEOPLE, Details, split_languages
from evalsite.common.errors import InputError
from mtcore.files.spreadsheet import unguard
from mtcore.files.tables import column_key

# In the order that a list without headings has them.
_HEADINGS = {
    "name": ("name", "names", "fullname", "rater", "raters", "translator", "linguist"),
    "languages": ("languages", "language", "languagepair", "languagepairs"),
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
    """Tabs or semicolons divide the columns. A comma never does, since names have them."""
    rows = _rows(text)
    columns = [_COLUMNS.get(column_key(cell), "") for cell in rows[0][1]] if rows else []
    has_headings = "name" in columns
    if not has_headings:
        columns = list(_HEADINGS)
    people = []
    for line, cells in rows[1:] if has_headings else rows:
        try:
            if any(cells[len(columns) :]):
                raise InputError(f"There are more than {len(columns)} columns.")
            people.append(_details(dict(zip(columns, cells, strict=False))))
        except InputError as error:
            order = "" if has_headings else f" Without headings, columns are: {', '.join(columns)}."
            raise InputError(f"Line {line}: {error}{order}", "people") from error
    if not people:
        raise InputError("Give at least one name.", "people")
    return people


def _rows(text: str) -> list[tuple[int, list[str]]]:
    """Those that hold anything, each with the number of its line."""
    delimiter = "\t" if "\t" in text else ";"
    reader = csv.reader(io.StringIO(text.lstrip("\ufeff"), newline=""), delimiter=delimiter)
    rows = []
    try:
        for cells in reader:
            if "".join(cells).strip():
                rows.append((reader.line_num, [unguard(cell.strip()) for cell in cells]))
            if len(rows) > MOST_PEOPLE + 1:
                raise InputError(f"A project has at most {MOST_PEOPLE:,} raters.", "people")
    except csv.Error as error:
        raise InputError(f"Line {reader.line_num}: A quote is never closed.", "people") from error
    return rows


def _details(cells: dict[str, str]) -> Details:
    name = cells.get("name", "")
    if "\n" in name:
        raise InputError("A name runs over several lines. Is a quote not closed?")
    return Details(
        name,
        split_languages(cells.get("languages", "")),
        _yes_or_no(cells, "professional"),
        _yes_or_no(cells, "bilingual"),
        cells.get("native language", ""),
    ).checked()


def _yes_or_no(cells: dict[str, str], column: str) -> bool | None:
    text = cells.get(column, "")
    if text.casefold() not in _YES_OR_NO:
        raise InputError(f"“{text[:40]}” is neither yes nor no, in the column “{column}”.")
    return _YES_OR_NO[text.casefold()]
