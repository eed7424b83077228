"""A glossary as a table: a row for each term, and columns named by language or by role."""

from collections.abc import Iterator

from evalsite.common.errors import InputError
from evalsite.common.languages import same_language
from mtcore.files.input_file import InputFile
from mtcore.files.tables import InputTable, Row, grids
from mtcore.testsets.formats import language_choice
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.glossaries.cells import says_keep, says_not_yet, words_in
from mtcore.testsets.glossaries.columns import Columns, columns_of
from mtcore.testsets.glossaries.entries import Entries, Entry, is_forbidden, is_no, is_yes, tidy
from mtcore.testsets.glossaries.headings import Heading, has_row_per_term
from mtcore.testsets.glossaries.languages import choose_languages, tags_for
from mtcore.testsets.glossaries.layouts import Layout, layouts_of

_MOST_NAMED = 8


def read_table(file: InputFile, source_lang: str, target_lang: str) -> Entries:
    usable, refusals = [], []
    for layout in layouts_of(file, source_lang, target_lang):
        if has_row_per_term(layout.headings):
            return _read_by_concept(layout, source_lang, target_lang)
        try:
            usable.append((layout, columns_of(file, layout.headings, source_lang, target_lang)))
        except InputError as error:  # Another sheet may have these languages.
            refusals.append(error)
    if not usable:
        raise refusals[0]
    parts = [_read(layout, columns, source_lang, target_lang) for layout, columns in usable]
    warnings = [*file.warnings, *_on_sheets(file, [layout.table for layout, _ in usable])]
    return Entries(
        [entry for part in parts for entry in part.entries],
        parts[0].source_lang,
        list(dict.fromkeys(tag for part in parts for tag in part.target_langs)),
        list(dict.fromkeys([*warnings, *(each for part in parts for each in part.warnings)])),
    )


def _read(layout: Layout, columns: Columns, source_lang: str, target_lang: str) -> Entries:
    table, name = layout.table, layout.table.file.name
    warnings = table.rows_above
    if layout.is_assumed:
        warnings.append(f"{name} has no header. Its first column was read as the source.")
    if unknown := [table.header[index] for index in columns.of[""] if table.header[index]]:
        warnings.append(f"These columns of {name} were not read: {_named(unknown)}.")
    targets = columns.targets or _rows_languages(table, columns, source_lang, target_lang)
    entries: list[Entry] = []
    continued, last_id = [], ""
    for row in _rows_of_pair(table, columns, source_lang, targets):
        entry, own_id = _entry(row, columns), "".join(_cells(row, columns, "concept")[:1])
        # Without ids and among several languages, a blank source may just be one that is missing.
        may_continue = not (entry.sources or own_id or columns.of["other"])
        if own_id and own_id == last_id and not (entry.sources and entry.targets):
            entries[-1].extend(entry)
        elif may_continue and entries and entries[-1].sources and entry.has_translation:
            entries[-1].extend(entry)
            continued.append(row.line)
        else:
            entries.append(entry)
        last_id = own_id
    if continued:
        warnings.append(
            f"Rows of {name} without a source term, which were added to the term above them: "
            f"{len(continued):,}. The first is in line {continued[0]}."
        )
    return Entries(entries, source_lang or "".join(columns.sources[:1]), targets, warnings)


def _rows_languages(
    table: InputTable, columns: Columns, source_lang: str, target_lang: str
) -> list[str]:
    """The target's tags, where a column says which language each row is translated into."""
    labels = {row.text(index): None for index in columns.of["language"][:1] for row in table}
    tags = dict.fromkeys(filter(None, map(tag_or_blank, labels)))
    others = [tag for tag in tags if not same_language(tag, source_lang)]
    return tags_for(table.file, target_lang, others) if others else []


def _rows_of_pair(
    table: InputTable, columns: Columns, source_lang: str, targets: list[str]
) -> Iterator[Row]:
    tags: dict[str, str] = {}

    def language(row: Row, role: str) -> str:
        label = "".join(_cells(row, columns, role)[:1])
        if label not in tags:
            tags[label] = tag_or_blank(label)
        return tags[label]

    for row in table:
        source, target = language(row, "source language"), language(row, "language")
        fits_source = not (source and source_lang) or same_language(source, source_lang)
        if fits_source and (columns.targets or not (target and targets) or target in targets):
            yield row


def _cells(row: Row, columns: Columns, role: str) -> list[str]:
    return [text for index in columns.of[role] if (text := row.text(index))]


def _entry(row: Row, columns: Columns) -> Entry:
    def cells(role: str, *of_columns: int) -> list[str]:
        own = (index for column in of_columns for index in columns.attached[column, role])
        return [*_cells(row, columns, role), *map(row.text, own)]

    given = cells("source") or cells("headword")
    entry = Entry(row.line, [word.text for cell in given for word in words_in(cell)])
    entry.note = tidy(" ".join(cells("note")))
    # Translations are also listed with commas and slashes, unless the term itself has one.
    lists = not any(sign in source for source in entry.sources for sign in ",/、，／")
    is_kept = any(map(is_yes, cells("keep"))) or any(map(is_no, cells("translate")))
    for index in columns.of["target"]:
        cell = row.text(index)
        if cell not in given and (says_keep(cell) or says_not_yet(cell)):
            is_kept = is_kept or says_keep(cell)
            continue
        is_ticked = any(map(is_yes, cells("forbidden", index)))
        for text, remark in words_in(cell, lists=lists):
            is_wrong = is_ticked or any(map(is_forbidden, [*cells("status", index), remark]))
            (entry.forbidden if is_wrong else entry.targets).append(text)
    # Such a column has either the words to avoid, or a tick for a translation that is one.
    for cell in cells("forbidden", *columns.of["target"]):
        if not (is_yes(cell) or is_no(cell) or says_not_yet(cell)):
            entry.forbidden += [word.text for word in words_in(cell, lists=lists)]
    if is_kept and not (entry.targets or any(map(is_yes, cells("forbidden")))):
        entry.targets = [source for source in entry.sources if source not in entry.forbidden]
    return entry


def _read_by_concept(layout: Layout, source_lang: str, target_lang: str) -> Entries:
    table, headings = layout.table, layout.headings
    concept, language, term = map(headings.index, map(Heading, ("concept", "language", "term")))
    statuses, notes = (
        [index for index, heading in enumerate(headings) if heading.role == role]
        for role in ("status", "note")
    )
    labels = dict.fromkeys(row.text(language) for row in table)
    tags = {label: language_choice.tidy(label) for label in labels}
    sources, targets = choose_languages(table.file, list(tags.values()), source_lang, target_lang)
    entries: dict[str, Entry] = {}
    for row in table:
        tag = tags[row.text(language)]
        if tag in (*sources, *targets) and (text := tidy(row.text(term))):
            entry = entries.setdefault(row.text(concept) or f"\n{row.line}", Entry(row.line))
            entry.add(text, list(map(row.text, statuses)), is_source=tag in sources)
            entry.note = entry.note or tidy(" ".join(map(row.text, notes)))
    warnings = [*table.file.warnings, *table.warnings]
    return Entries(list(entries.values()), source_lang or sources[0], targets, warnings)


def _on_sheets(file: InputFile, tables: list[InputTable]) -> list[str]:
    read = [table.grid.sheet for table in tables]
    sheets = [grid.sheet for grid in grids(file) if grid.sheet and grid.top]
    if unread := [sheet for sheet in sheets if sheet not in read]:
        return [f"These sheets of {file.name} were not read: {_named(unread)}."]
    return []


def _named(names: list[str]) -> str:
    names = list(dict.fromkeys(names))
    shown = ", ".join(f"“{name[:40]}”" for name in names[:_MOST_NAMED])
    return f"{shown} and {len(names) - _MOST_NAMED} more" if names[_MOST_NAMED:] else shown
