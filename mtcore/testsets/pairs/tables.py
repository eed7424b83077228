"""Cuts a table with several languages into one for each pair, reading it only once."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import chain, dropwhile, islice
from pathlib import PurePosixPath
from typing import NamedTuple

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name
from mtcore.files.grid import TOP_ROWS, Grid, Line
from mtcore.files.input_file import InputFile
from mtcore.files.tables import InputTable, Row, grids
from mtcore.testsets.formats import format_of
from mtcore.testsets.formats.base import Choices, tag_or_blank
from mtcore.testsets.formats.headers import find_table
from mtcore.testsets.formats.headings import TEXT_ROLES, known_role, language_beside, language_of
from mtcore.testsets.formats.language_choice import closest, standing_for
from mtcore.testsets.formats.language_pairs import UNNAMED, Pair, pair_of
from mtcore.testsets.formats.table import assign_columns
from mtcore.testsets.pairs.paths import mentions_in

# NAME (de), de: NAME, NAME.de and the like, as a name and a language.
_NAMED = (
    re.compile(r"(?P<name>.+?)\s*[(\[](?P<language>[^()\[\]]+)[)\]]"),
    re.compile(r"(?P<language>[\w-]+)\s*[:/|]\s*(?P<name>.+)"),
    re.compile(r"(?P<name>.+)[\s._](?P<language>[\w-]+)"),
    re.compile(r"(?P<language>[a-zA-Z-]+)[\s._](?P<name>.+)"),
)
_ID = re.compile(r"[\w.-]*\d[\w.-]*", re.A)


class Part(NamedTuple):
    pair: Pair
    file: InputFile
    name: str = ""  # Of its only translation, if a heading tells.


class _Heading(NamedTuple):
    language: str
    name: str  # A system's. Without one, the column is the language's plain text.


def parts_of_source(file: InputFile, source_lang: str, system: str) -> tuple[list[Part], list[str]]:
    """With warnings. Columns that only a language heads are references, or else this system's."""
    if not (table := _table(file, Choices(source_lang))):
        return [], []
    if parts := _by_rows(table):
        return parts, table.warnings
    headings = _language_columns(table)
    source = _source_column(table, headings, source_lang)
    if source is None or not headings.keys() - {source}:
        return [], []
    own = headings.pop(source, None)
    source_lang = source_lang or (own.language if own else language_beside(table.header[source]))
    shared = _shared_columns(table, headings) | {source: "source"}
    rows = list(table)
    empty = [n for n in headings if not any(row.text(n) for row in rows)]
    if len(empty) == len(headings):  # The table is still to be translated.
        empty = []
    by_language: dict[str, dict[int, str]] = defaultdict(dict)
    for index, (language, name) in headings.items():
        if index in empty:
            continue
        name = name or system
        is_reference = known_role(name) == "reference" or not name
        if "system" in table:  # A row for each system.
            by_language[language][index] = "target"
        else:
            role = "reference" if is_reference else "output"
            by_language[language][index] = f"{role}: {name or 'reference'}"
    if source_lang in by_language:
        cause = f"{table.file.name} has translations into {source_lang}, which is its source too."
        raise InputError(f"{cause} Name the source language.", "source_lang")
    parts = [
        Part((source_lang, language), _columns(table, rows, shared | columns))
        for language, columns in by_language.items()
    ]
    unused = [h for n, h in enumerate(table.header) if h and n not in shared and n not in headings]
    warnings = list(table.warnings)
    blank = [table.header[n] for n in empty]
    for why, names in (("name no language", unused), ("are empty", blank)):
        if listed := ", ".join(names[:20]):
            warnings.append(f"These columns of {file.name} {why}, and were left out: {listed}.")
    return parts, warnings


def parts_of_outputs(file: InputFile, sources: Sequence[str]) -> list[Part]:
    """`sources` are the test sets' source languages. If they share one, its column is theirs."""
    if not (table := _table(file, Choices(is_output=True))):
        return []
    if parts := _by_rows(table):
        return parts
    headings = _language_columns(table)
    known = [tag for tag in sources if standing_for(tag, [h.language for h in headings.values()])]
    source = _source_column(table, headings, known[0]) if known and len(set(sources)) == 1 else None
    if source is None and "source" in map(known_role, table.header):
        source = list(map(known_role, table.header)).index("source")
    shared = _shared_columns(table, headings) | ({} if source is None else {source: "source"})
    rows = list(table)
    return [
        Part(("", language), _columns(table, rows, shared | {index: "hypothesis"}), name)
        for index, (language, name) in headings.items()
        if index != source and any(row.text(index) for row in rows)
    ]


def sheets_of(file: InputFile) -> list[InputFile]:
    """A workbook with a sheet for each language is taken as a folder. Any other file stays."""
    sheets = [grid for grid in grids(file) if grid.top] if file.is_workbook else []
    named = [grid for grid in sheets if any(mentions_in(grid.sheet))]
    if len(named) < 2:
        return [file]
    folder = file.name.removesuffix(PurePosixPath(file.name).suffix)
    return [InputFile(f"{folder}/{grid.sheet}.xlsx", b"sheet", rows=grid) for grid in named]


def _table(file: InputFile, choices: Choices) -> InputTable | None:
    if format_of(file).key != "table":
        return None
    table = find_table(file, choices)
    if not table.has_header:  # No heading need be a role or a language alone, as in en, v1 (de).
        table = find_table(file, replace(choices, has_header=True))
        if len(_language_columns(table)) < 2:
            return None
    assign_columns(table, table, choices)
    return table


def _by_rows(table: InputTable) -> list[Part]:
    """Where each row names its pair, in a column or as WMT's documents do."""
    lines: dict[Pair, list[Line]] = defaultdict(list)
    for row in table:
        lines[pair_of(row)].append((row.line, row.cells))
    if UNNAMED in lines and len(lines) > 1:
        raise table.file.error(lines[UNNAMED][0][0], "this row names no language, but others do.")
    lines.pop(UNNAMED, None)
    return [Part(pair, _part(table, table.header, own)) for pair, own in lines.items()]


def _language_columns(table: InputTable) -> dict[int, _Heading]:
    """A system's name can end in what looks like a code, so that must head another column too."""
    header = [unicodedata.normalize("NFKC", heading[:200]) for heading in table.header]
    found = {n: _Heading(tag, "") for n, text in enumerate(header) if (tag := _language_in(text))}
    readings = {
        n: list(_readings(heading))
        for n, heading in enumerate(header)
        if n not in found and known_role(heading) in ("", "reference")
    }
    heads = [each.language for each in chain(found.values(), *readings.values())]
    for n, options in readings.items():
        for each in options:
            is_spelt_out = language_name(each.language).casefold() in header[n].casefold()
            if is_spelt_out or header[n].endswith((")", "]")) or heads.count(each.language) > 1:
                is_nameless = known_role(each.name) == "target" or language_of(each.name)
                found.setdefault(n, each._replace(name="") if is_nameless else each)
    # “No” and “Nr” are languages' codes too.
    rows = list(islice(table, TOP_ROWS))
    numbered = {n for n in found if rows and all(_ID.fullmatch(row.text(n)) for row in rows)}
    return {n: found[n] for n in sorted(found) if n not in numbered}


def _language_in(heading: str) -> str:
    """Of a heading that is only a language, such as de, Target (DE) or German (Austria)."""
    if known_role(heading) in ("target", "output"):
        return language_beside(heading)
    return language_of(heading) or (tag_or_blank(heading) if heading.endswith(")") else "")


def _readings(heading: str) -> Iterator[_Heading]:
    matches = filter(None, (pattern.fullmatch(heading) for pattern in _NAMED))
    named = [
        _Heading(language_of(match["language"]), match["name"])
        for match in matches
        if known_role(match["name"]) in ("", *TEXT_ROLES)  # “de comment” is no system's.
    ]
    return iter({each.language: each for each in reversed(named) if each.language}.values())


def _source_column(table: InputTable, headings: dict[int, _Heading], language: str) -> int | None:
    """The named language's, or else the one that is headed as the source, or else the first."""
    plain = {index: heading.language for index, heading in headings.items() if not heading.name}
    if plain:
        # A leading column such as “English master” is no system's, if no other has its language.
        index, first = next(iter(headings.items()))
        if [each.language for each in headings.values()].count(first.language) == 1:
            plain = {index: first.language} | plain
    roles = list(map(known_role, table.header))
    if "source" in roles and not standing_for(language, list(plain.values())):
        return roles.index("source")
    if language and plain:
        wanted = closest(table.file, language, list(plain.values()))[0]
        return next(index for index, tag in plain.items() if tag == wanted)
    tags = list(plain.values())
    if standing_for("en", tags[1:]) and not standing_for("en", tags[:1]):
        cause = f"{table.file.name} begins with {tags[0]}, but has English too."
        raise InputError(f"{cause} Name the source language.", "source_lang")
    return next(iter(plain), None)


def _shared_columns(table: InputTable, headings: dict[int, _Heading]) -> dict[int, str]:
    """Those that say where a row belongs, such as its id and its document."""
    return {
        index: heading
        for index, heading in enumerate(table.header)
        if index not in headings and known_role(heading) not in ("", *TEXT_ROLES)
    }


def _columns(table: InputTable, rows: Sequence[Row], headings: dict[int, str]) -> InputFile:
    lines = [(row.line, [row.cell(index) for index in headings]) for row in rows]
    return _part(table, list(headings.values()), lines)


def _part(table: InputTable, header: list[str], lines: list[Line]) -> InputFile:
    """Its rows keep their places in the whole file, which messages name."""
    lines = [(table.start, header), *lines]
    grid = Grid(lines[:TOP_ROWS], lambda start: dropwhile(lambda line: line[0] < start, lines))
    return InputFile(table.file.name, "\t".join(header).encode(), rows=grid)
