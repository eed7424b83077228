"""A test set as a table: CSV, TSV, XLSX or JSON Lines, with outputs in further columns."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator
from dataclasses import replace
from itertools import islice

from evalsite.common.errors import InputError
from mtcore.files.column_roles import TableColumn, describe_columns
from mtcore.files.error_marks import read_marks
from mtcore.files.input_file import InputFile
from mtcore.files.numbers import BLANKS
from mtcore.files.tables import InputTable, Row, column_key
from mtcore.testsets.formats.base import (
    TEST_SUITE,
    Choices,
    Format,
    Mark,
    Place,
    TableError,
    Texts,
    tag_or_blank,
)
from mtcore.testsets.formats.collector import Collector, names_a_reference
from mtcore.testsets.formats.headers import find_table, is_table
from mtcore.testsets.formats.headings import is_private_note, language_of, name_of
from mtcore.testsets.formats.language_pairs import UNNAMED, Pair, choose_pair, pair_of
from mtcore.testsets.formats.roles import SAMPLE_ROWS, assign_roles
from mtcore.testsets.formats.table_doubts import check_order, check_repeats, doubts, is_true


def _read(file: InputFile, choices: Choices) -> Texts:
    table = find_table(file, choices)
    if not table.has_header:
        table.header = [""] * len(table.header)
    columns = assign_columns(table, table, choices)
    try:
        names_pairs = any(pair_of(row) != UNNAMED for row in islice(table, SAMPLE_ROWS))
        pairs = Counter(map(pair_of, table) if names_pairs else ())
        pair = choose_pair(file, pairs, choices)
        only = pair if len(pairs.keys() - {UNNAMED}) > 1 else None
        if only:  # What the other pairs' rows hold says nothing about its columns.
            columns = assign_columns(table, _rows(table, only), choices)
        texts = _texts(table, _rows(table, only), columns)
        texts.columns, texts.has_header = columns, table.has_header
        if texts.source is None and "media" in table and not choices.is_translation:
            texts.source = [""] * len(texts.places)
            texts.warnings.append(f"No column of {file.name} is a source text, only its media.")
        check_repeats(table, texts, _rows(table, only), choices)
        if choices.is_translation:
            check_order(table, texts, _rows(table, only))
    except InputError as error:
        raise TableError(str(error), error.field, columns, table.has_header) from error
    headings = {column.role: column.heading for column in reversed(columns)}
    texts.source_lang = tag_or_blank(pair[0]) or language_of(headings.get("source", ""))
    texts.target_lang = tag_or_blank(pair[1]) or language_of(headings.get("reference", ""))
    texts.warnings[:0] = [*table.warnings, *doubts(table, texts, choices, pairs, pair)]
    return texts


def assign_columns(table: InputTable, rows: Iterable[Row], choices: Choices) -> list[TableColumn]:
    sample = list(islice(rows, SAMPLE_ROWS))
    samples = [[row.text(index) for row in sample] for index in range(len(table.header))]
    roles = assign_roles(table.header, samples, replace(choices, has_header=table.has_header))
    table.columns = {role: index for index, role in enumerate(roles)}
    table.required = ["source"] if "source" in table else []
    return describe_columns(table.header, roles, (next(filter(None, c), "") for c in samples))


def _rows(table: InputTable, only: Pair | None) -> Iterator[Row]:
    rows = (row for row in table if only is None or pair_of(row) == only)
    return (row for row in rows if not is_true(row.text("exclude"))) if "exclude" in table else rows


def _texts(table: InputTable, rows: Iterable[Row], columns: list[TableColumn]) -> Texts:
    found = Collector(table.file.name)
    names = _names(columns)
    keys = [column_key(column.heading) for column in columns]
    kind = keys.index("kind") if "kind" in keys and "system" in table else None
    media = [index for index, column in enumerate(columns) if column.role == "media"]
    notes = [index for index, column in enumerate(columns) if column.role == "note"]
    collection = keys.index("collectionid") if "collectionid" in keys else None
    marks: dict[int, list[Mark]] = {}
    seen: Counter[object] = Counter()
    has_target, has_systems = "target" in keys, "system" in table
    for row in rows:
        if kind is not None and row.text(kind) not in ("", "system"):
            continue  # A ratings table's controls are no system's output.
        marked = _unmark(row, keys) if has_target else []
        place = _place(row, notes, media, collection)
        system = row.filled("system") if has_systems else ""
        known_by = place.id or (row.cell("source"), place.media)
        key: Hashable = (place.document, known_by) if system else len(found)
        if system and not place.id and "rater" not in keys:
            # A source that comes again for a system is another segment, unless it was rated.
            seen[system, key] += 1
            key = key, seen[system, key]
        if marked and not system:
            marks[len(found)] = marked
        found.segment(key, place, row.cell("source"))
        for index, name in names.items():
            is_reference = columns[index].role == "reference"
            if system and not is_reference:
                name, is_reference = system, names_a_reference(system)
            found.translation(key, name, row.cell(index), is_reference=is_reference)
    texts = found.texts()
    texts.marks = marks
    texts.has_private_notes = any(is_private_note(columns[index].heading) for index in notes)
    if "source" not in table:
        texts.source = None
    if "id" not in table and "docid" in keys:
        texts.places = _with_document_ids(texts.places)
    return texts


def _place(row: Row, notes: list[int], media: list[int], collection: int | None) -> Place:
    domain = row.text("domain")
    if collection is not None and row.text(collection) == "testsuites":  # As WMT25 has them.
        domain = TEST_SUITE + domain
    return Place(
        row.text("document"),
        row.text("id"),
        row.text("origlang"),
        domain,
        note_in(row, notes),
        media_in(row, media),
    )


def note_in(row: Row, columns: list[int]) -> str:
    return "\n".join(dict.fromkeys(filter(None, map(row.text, columns))))


def media_in(row: Row, columns: list[int]) -> str:
    """WMT has one column for videos and another for screenshots."""
    return next((name for name in map(row.text, columns) if name.casefold() not in BLANKS), "")


def _with_document_ids(places: list[Place]) -> list[Place]:
    """Where each row is a whole document, its `doc_id` is the segment's id too."""
    if len({place.document for place in places} - {""}) < len(places):
        return places
    return [replace(place, id=place.document) for place in places]


def _names(columns: list[TableColumn]) -> dict[int, str]:
    names: dict[int, str] = {}
    for index, column in enumerate(columns):
        if column.role in ("reference", "output"):
            name = name_of(column.heading)
            names[index] = f"{name} ({index + 1})" if name in names.values() else name
    return names


def _unmark(row: Row, keys: list[str]) -> list[Mark]:
    """A table with MQM's columns may have its error marks, which are not part of the text."""
    marks = []
    for side in ("source", "target"):
        if side in keys and "<v>" in row.cell(keys.index(side)):
            text, stretches, balanced = read_marks(row.cell(keys.index(side)))
            if balanced or "severity" in keys:
                row.cells[keys.index(side)] = text
                marks += [Mark(side, start, end, text[start:end]) for start, end in stretches]
    return marks


FORMAT = Format("table", "Table", is_table, _read, order=80)
