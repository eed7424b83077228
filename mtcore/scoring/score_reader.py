"""Scores that were computed elsewhere: a table, or mt-metrics-eval's .seg.score and .sys.score."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache, partial
from pathlib import PurePath

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.files.numbers import BLANKS, parse_number
from mtcore.files.tables import (
    InputTable,
    Row,
    column_key,
    find_row,
    has_columns,
    read_table,
    table_at,
)

_LEVEL = re.compile(r"(.+)\.(seg|sys|doc|domain)\.score(\.gz|\.txt)?", re.IGNORECASE)
_STARTS_AS_NUMBER = re.compile(r"[-+−]?[.,]?\d")
_NAMES = {
    "system": ("sys", "model", "system name", "engine"),
    "segment": ("seg", "segment id", "seg id", "line", "id"),
    "metric": ("measure",),
    "score": ("value",),
}
_NOT_SCORES = {
    "", "unnamed0", "index", "id", "source", "src", "reference", "ref", "target", "mt", "hyp",
    "hypothesis", "translation", "output", "document", "doc", "docid", "domain", "origlang", "lp",
}  # fmt: skip


@dataclass
class Scores:
    """One system under one metric."""

    segments: dict[int, float | None] = field(default_factory=dict)  # By number, from 1.
    overall: float | None = None


Found = dict[str, dict[str, Scores]]
"""By metric, then by system."""
Spelling = Callable[[str], str]


def read_scores(files: Sequence[InputFile], systems: Sequence[str], size: int) -> Found:
    """`systems` and `size` are the test set's. An unnamed metric is called after its file."""
    found: Found = {}
    spelling = cache(partial(_spelling, systems))
    for file in files:
        level = _LEVEL.fullmatch(PurePath(file.name).name)
        if not level:
            _read_table(file, found, systems, size)
        elif level[2].lower() in ("seg", "sys"):
            by_segment = level[2].lower() == "seg"
            _read_lines(file, found.setdefault(level[1], {}), by_segment, size, spelling)
        else:
            raise InputError(f"{file.name}: only .seg.score and .sys.score files can be imported.")
    return found


def _spelling(systems: Sequence[str], name: str) -> str:
    """The name as the test set spells it, where case and punctuation leave no doubt."""
    alike = [system for system in systems if column_key(system) == column_key(name)]
    return alike[0] if len(alike) == 1 and column_key(name) else name


def _read_lines(
    file: InputFile, found: dict[str, Scores], by_segment: bool, size: int, spelling: Spelling
) -> None:
    counts: Counter[str] = Counter()
    for number, line in enumerate(file.lines, 1):
        if not (parts := line.strip().rsplit(maxsplit=1)):
            continue
        value = None if parts[-1].lower() in BLANKS else parse_number(parts[-1], "")
        is_score = parts[-1].lower() in BLANKS or (value is not None and abs(value) <= 1e15)
        if len(parts) < 2 or not is_score:
            raise file.error(number, "expected a system’s name, then a number or None.")
        system = spelling(parts[0])
        counts[system] += 1
        scores = found.setdefault(system, Scores())
        if by_segment:
            scores.segments[counts[system]] = value
        else:
            scores.overall = value
    for system, count in counts.items():
        _check_count(file, system, count, size if by_segment else 1)


def _check_count(file: InputFile, system: str, count: int, size: int) -> None:
    if count != size:
        raise InputError(f"{file.name} has {count:,} scores for {system}, not {size:,}.")


def _read_table(file: InputFile, found: Found, systems: Sequence[str], size: int) -> None:
    counts: Counter[tuple[str, str]] = Counter()
    table, cells = _layout(file, systems)
    spelling = cache(partial(_spelling, systems))
    for row, metric, name, value in cells:
        system = spelling(name)
        counts[metric, system] += 1
        number = row.whole("segment") if "segment" in table else counts[metric, system]
        if "segment" in table and not 1 <= (number or 0) <= size:
            given = row.text("segment")
            raise row.error(f"segments count from 1 to {size:,}, so “{given}” is none.")
        scores = found.setdefault(metric, {}).setdefault(system, Scores()).segments
        if scores.setdefault(number or 0, value) != value:
            raise row.error(f"{system} has a second, different score for segment {number}.")
    if not counts:
        raise InputError(f"{file.name} holds no scores.")
    if "segment" in table:
        return
    for (metric, system), count in counts.items():
        if count == 1 and size != 1:  # A row for each system holds the whole test set's score.
            found[metric][system] = Scores(overall=found[metric][system].segments[1])
        else:
            _check_count(file, system, count, size)


Cell = tuple[Row, str, str, float | None]


def _layout(file: InputFile, systems: Sequence[str]) -> tuple[InputTable, Iterator[Cell]]:
    """The table, and each of its scores with its row, metric and system."""
    keys = set(map(column_key, systems)) - {""}
    if has_columns(file, _NAMES, ["system"]):
        table = read_table(file, _NAMES, ["system"])
        return table, _by_row(table)
    if not (header := find_row(file, lambda cells: bool(keys & set(map(column_key, cells))))):
        raise InputError(
            f"{file.name} needs the columns system, segment and score, or a column for each system."
        )
    table = table_at(file, header[0], header[1][0])
    if has_columns(file, _NAMES, ["segment"]):
        table = read_table(file, {"segment": _NAMES["segment"]}, ["segment"])
    # A misspelt system's column is kept too, so that it gets the warning for unknown systems.
    known = {index for index, name in enumerate(table.header) if column_key(name) in keys}
    columns = sorted(known.union(_score_columns(table)))
    return table, ((r, file.stem, table.header[i], r.number(i)) for r in table for i in columns)


def _by_row(table: InputTable) -> Iterator[Cell]:
    if "score" in table:
        for row in table:
            metric = row.filled("metric") if "metric" in table else table.file.stem
            yield row, metric, row.filled("system"), row.number("score")
        return
    columns = _score_columns(table)
    for row in table:
        for index in columns:
            yield row, table.header[index], row.filled("system"), row.number(index)


def _score_columns(table: InputTable) -> list[int]:
    return [
        index
        for index, name in enumerate(table.header)
        if index not in table.columns.values() and column_key(name) not in _NOT_SCORES
        if _holds_scores([row.text(index) for row in table])
    ]


def _holds_scores(cells: list[str]) -> bool:
    """True for “3 points” too, so that such a column is refused and not passed over."""
    filled = [cell for cell in cells if cell.lower() not in BLANKS]
    return sum(bool(_STARTS_AS_NUMBER.match(cell)) for cell in filled) > len(filled) / 2
