"""Finds the tables of terms in a file, under a header or in a layout that needs none."""

from collections import Counter
from typing import NamedTuple

from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.files.grid import Grid, Line
from mtcore.files.input_file import InputFile
from mtcore.files.json_files import is_json, load_json
from mtcore.files.tables import InputTable, best_row, grids, table_at
from mtcore.testsets.formats.headings import language_of
from mtcore.testsets.formats.language_choice import standing_for
from mtcore.testsets.glossaries.entries import is_forbidden
from mtcore.testsets.glossaries.headings import TERM_ROLES, Heading, has_row_per_term, headings_of
from mtcore.testsets.pairs.paths import mentions_in

_TITLE_ROWS = 5
_PAIR = [Heading("source"), Heading("target")]
_OMEGAT = "# Glossary in tab-separated format"


class Layout(NamedTuple):
    table: InputTable
    headings: list[Heading]
    is_assumed: bool = False  # Nothing says which column is the source.


def layouts_of(file: InputFile, source_lang: str, target_lang: str) -> list[Layout]:
    """One, or for a workbook one for each sheet that has terms."""
    filled = [grid for grid in grids(file) if grid.top]
    if not filled:
        raise InputError(f"{file.name} is empty.")
    if of_a_tool := next(filter(None, (_of_a_tool(file, grid) for grid in filled)), None):
        return [of_a_tool]
    found = [(grid, line) for grid in filled if (line := _header(grid, source_lang, target_lang))]
    if not file.is_workbook and (best := best_row(file, found)):
        found = [best]
    tables = [table_at(file, grid, line[0]) for grid, line in found]
    layouts = [Layout(t, headings_of(t.header, source_lang, target_lang)) for t in tables]
    if layouts := layouts or _without_header(file, filled):
        return _by_sheets_names(file, layouts, source_lang, target_lang)
    raise InputError(
        f"{file.name} has no header that names its columns. Name them by language, such as "
        f"“{source_lang or 'en'}” and “{target_lang}”, or call them “source” and “target”."
    )


def _header(grid: Grid, source_lang: str, target_lang: str) -> Line | None:
    widest = 0
    for place, (line, cells) in enumerate(grid.top):
        # A row of terms can be "it, es", but it stands under rows that are as wide.
        width = sum(bool(cell.strip()) for cell in cells)
        if width > widest or place < _TITLE_ROWS:
            headings = headings_of(cells[:100], source_lang, target_lang)
            needed_lang = "" if width > widest else target_lang
            if has_row_per_term(headings) or _is_header(set(headings), needed_lang):
                return line, cells
        widest = max(widest, width)
    return None


def _is_header(headings: set[Heading], needed_lang: str) -> bool:
    sides = [each for each in headings if each.role in (*TERM_ROLES, "forbidden")]
    names_target = (h.role == "target" or same_language(h.language, needed_lang) for h in sides)
    has_terms = any(each.role in TERM_ROLES for each in sides)
    return len(sides) > 1 and has_terms and (not needed_lang or any(names_target))


def _of_a_tool(file: InputFile, grid: Grid) -> Layout | None:
    """OmegaT's glossary has a note after each pair, and DeepL's the pair's two languages."""
    start, first = grid.top[0]
    if grid.separator == "\t" and first[0].startswith(_OMEGAT):
        return Layout(InputTable(file, grid, start, [""] * 3), [*_PAIR, Heading("note")])
    rows = [[cell.strip() for cell in cells] for _, cells in grid.top]
    if len(rows) > 1 and all(len(row) == 4 and all(map(_is_code, row[2:])) for row in rows):
        headings = [*_PAIR, Heading("source language"), Heading("language")]
        return Layout(table_at(file, grid, start, has_header=False), headings)
    return None


def _is_code(cell: str) -> bool:
    return len(cell.partition("-")[0]) == 2 and bool(language_of(cell))


def _without_header(file: InputFile, filled: list[Grid]) -> list[Layout]:
    """Lists of pairs."""
    if is_json(file):
        pairs = _grid_of_object(load_json(file))
        return [Layout(table_at(file, pairs, 1, has_header=False), _PAIR)] if pairs else []
    found = []
    for grid in filled:
        widths = {line: len(cells) - _empty_at_end(cells) for line, cells in grid.top}
        if Counter(widths.values()).most_common(1)[0][0] == 2:
            start = next(line for line, width in widths.items() if width == 2)
            table = table_at(file, grid, start, has_header=False)
            found.append(Layout(table, _PAIR, is_assumed=True))
            if not file.is_workbook:
                break
    return found


def _empty_at_end(cells: list[str]) -> int:
    return next((count for count, cell in enumerate(reversed(cells)) if cell.strip()), len(cells))


def _grid_of_object(value: object) -> Grid | None:
    """Such as {"file": "Datei", "folder": ["Ordner", "Mappe"]}."""
    if not (value and isinstance(value, dict)):
        return None
    lines = []
    for number, (term, given) in enumerate(value.items(), 1):
        targets = given if isinstance(given, list) else [given]
        if not all(isinstance(target, str) for target in targets):
            return None
        lines.append((number, [term, "|".join(targets)]))
    return Grid(lines[:1], lambda start: iter(lines))


def _by_sheets_names(
    file: InputFile, layouts: list[Layout], source_lang: str, target_lang: str
) -> list[Layout]:
    """A sheet's name gives the language that its headings lack. "Obsolete" is not to be used."""
    layouts = [each for each in layouts if not _is_retired(each)] or layouts
    languages = [_sheets_language(each, source_lang) for each in layouts]
    if not any(languages):
        return layouts
    # "IT" is a department unless other sheets are named by language too.
    is_sure = sum(map(bool, languages)) > 1
    wanted = standing_for(target_lang, languages)
    kept = []
    for layout, language in zip(layouts, languages, strict=True):
        if language in wanted:
            named = Heading("target", language)
            headings = [named if each == Heading("target") else each for each in layout.headings]
            kept.append(layout._replace(headings=headings))
        elif not language or (len(layout.table.grid.sheet) == 2 and not is_sure):
            kept.append(layout)
    if not kept:
        others = ", ".join(dict.fromkeys(languages))
        raise InputError(f"{file.name} has no terms in {target_lang}, only in {others}.")
    return kept


def _is_retired(layout: Layout) -> bool:
    roles = {heading.role for heading in layout.headings}
    return is_forbidden(layout.table.grid.sheet) and "forbidden" not in roles


def _sheets_language(layout: Layout, source_lang: str) -> str:
    if Heading("target") not in layout.headings:
        return ""
    for mention in mentions_in(layout.table.grid.sheet.lower().replace("_", "-")):
        source, target = mention.pair  # "pt-br" is also offered as a pair.
        is_pair = not (source and source_lang) or same_language(source, source_lang)
        if is_pair and not same_language(target, source_lang):
            return target
    return ""
