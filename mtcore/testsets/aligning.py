"""Aligns a file of translations with a test set's segments: by id if it can, else by line."""

import re
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, replace

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.files.input_file import InputFile
from mtcore.testsets import paragraphs
from mtcore.testsets.canary import lines_of, starts_with_canary, without_first_row
from mtcore.testsets.formats import read
from mtcore.testsets.formats.base import Choices, Column, Place, Texts
from mtcore.testsets.joining import Address, join
from mtcore.testsets.line_counts import likely_line, unequal_lines

_PAIR_BEFORE_REFERENCE = re.compile(r"^[a-z]{2,3}-[a-z]{2,3}\.(?=ref[A-Z]$)")
_NUMBER = re.compile(r"\d{1,18}")

Rows = list[int | None]
"""For each segment, the row of a file that translates it, if any does."""


@dataclass(frozen=True)
class Frame:
    """The segments that translations must match. Warnings are added to its `texts`."""

    texts: Texts
    lines: Sequence[str | None]  # The source or a stand-in, whose lengths show where a gap is.
    name: str = "the source"


@dataclass(frozen=True)
class Translations:
    """What a file holds in the role that it was given in, row by row."""

    name: str
    is_reference: bool
    places: list[Place]
    source: list[str] | None
    columns: dict[str, Column]


def align(frame: Frame, file: InputFile, *, is_reference: bool) -> dict[str, Column]:
    """The file's translations. Each is named after the file, unless that holds several."""
    found = _read(frame, file, is_reference)
    frame.texts.warnings.extend(found.warnings)
    has_canary = _has_canary(frame, found)
    found = without_first_row(found) if has_canary else found
    given = translations_in(found, file, is_reference, frame.texts.warnings)
    if has_canary:
        given = replace(given, name=f"{file.name} without its canary")
    wholes = paragraphs.wholes_of(frame.texts.places)
    if wholes and _holds_whole_texts(given, len(wholes), len(frame.lines)):
        places = [whole.place for whole in wholes]
        texts = replace(frame.texts, places=places, source=None)
        unsplit = Frame(texts, [None] * len(places), frame.name)
        return {
            name: paragraphs.split(name, column, wholes, frame.texts.warnings)
            for name, column in _aligned(unsplit, given).items()
        }
    return _aligned(frame, given)


def _read(frame: Frame, file: InputFile, is_reference: bool) -> Texts:
    texts = frame.texts
    choices = Choices(
        texts.source_lang, texts.target_lang, is_output=not is_reference, is_reference=is_reference
    )
    found = read(file, choices)
    rows = len(texts.places) + texts.had_canary
    if found.columns and not found.has_header and len(found.places) == rows + 1:
        return read(file, replace(choices, has_header=True))  # It is a header of systems' names.
    return found


def _has_canary(frame: Frame, found: Texts) -> bool:
    if starts_with_canary(found):
        return not starts_with_canary(frame.texts)  # An older test set has it as a segment.
    if not frame.texts.had_canary or len(found.places) != len(frame.lines) + 1:
        return False
    # A system may have translated the canary, or else have a line too many further down.
    lines = lines_of(found)
    return "GUID" in (lines[0] or "") or likely_line(frame.lines, lines) == 1


def translations_in(
    found: Texts, file: InputFile, is_reference: bool, warnings: list[str]
) -> Translations:
    if not (found.references or found.outputs or found.columns):
        columns: dict[str, Column] = {_name_of(file): list(found.source or [])}
        return Translations(file.name, is_reference, found.places, None, columns)
    references, outputs = (
        {name: column for name, column in held.items() if any(column)}
        for held in (found.references, found.outputs)
    )
    # A blank column of the wanted kind is not made up for by one of the other.
    if is_reference:
        columns = references if found.references else outputs
    else:
        columns = outputs if found.outputs else references
    if not columns:
        headings = ", ".join(column.heading[:30] for column in found.columns[:20])
        hint = f" Its columns are: {headings}." if headings else ""
        raise InputError(f"{file.name} holds no translations.{hint}")
    taken = ", ".join(list(columns)[:10])
    if is_reference and not references and len(columns) > 1:
        raise InputError(
            f"{file.name} holds several translations ({taken}), and names none as a reference. "
            "Head such a column as “reference: NAME”."
        )
    if references and outputs:
        role, others = ("references", outputs) if is_reference else ("outputs", references)
        left = ", ".join(list(others)[:10])
        warnings.append(f"Read as {role} from {file.name}: {taken}. Left out: {left}.")
    if len(columns) == 1:
        columns = dict.fromkeys([_name_of(file)], next(iter(columns.values())))
    return Translations(file.name, is_reference, found.places, found.source, columns)


def _name_of(file: InputFile) -> str:
    """WMT's en-hi.refA.txt is the refA of its ratings and scores."""
    return _PAIR_BEFORE_REFERENCE.sub("", file.stem)


def _holds_whole_texts(given: Translations, wholes: int, segments: int) -> bool:
    if paragraphs.wholes_of(given.places):
        return False
    return len(given.places) == wholes or len(given.places) != segments


def _aligned(frame: Frame, given: Translations) -> dict[str, Column]:
    if _can_join(frame.texts.places, given):
        rows = _by_id(frame, given)
    else:
        rows = _checked(frame, given, _by_line(frame, given))
    return {
        name: [None if row is None else column[row] for row in rows]
        for name, column in given.columns.items()
    }


def _can_join(places: list[Place], given: Translations) -> bool:
    """Whether both sides name each segment, by an id or as a document of its own."""
    if not all(place.id or place.document for place in given.places):
        return False
    ours = [(place.id, place.document) for place in places]
    theirs = [(place.id, place.document) for place in given.places]
    if not all(key for key, _ in ours + theirs):
        ours, theirs = ([("", document) for _, document in side] for side in (ours, theirs))
    if len(set(ours)) < len(ours) or ("", "") in ours + theirs:
        return False
    twice = next((key for key, count in Counter(theirs).items() if count > 1), None)
    # Ids that count within documents recur in a file without those, which then goes by line.
    if twice and not (twice[0] and [key for key, _ in ours] == [key for key, _ in theirs]):
        raise InputError(f"{given.name}: {Address(*twice)} stands twice.")
    return not twice


def _by_id(frame: Frame, given: Translations) -> Rows:
    places = frame.texts.places
    has_ids = all(place.id for place in places)
    sources = given.source or [""] * len(given.places)
    addresses = [
        Address(place.id if has_ids else "", place.document, source)
        for place, source in zip(given.places, sources, strict=True)
    ]
    joined = join(addresses, frame.texts, given.name, _set_name(frame), may_exceed=True)
    by_index = {joined.indices.get(address): row for row, address in enumerate(addresses)}
    rows = [by_index.get(index) for index in range(len(places))]
    used = set(rows)
    extra = [address for row, address in enumerate(addresses) if row not in used]
    missing = [
        p for p, row in zip(places, rows, strict=True) if row is None and not p.in_test_suite
    ]
    counts = f"{given.name} has {len(addresses):,} segments and {frame.name} has {len(places):,}"
    if extra and missing:
        raise InputError(f"{counts}: {extra[0]} is not in {frame.name}.")
    if missing and not given.is_reference:
        raise InputError(f"{counts}: {Address(missing[0].id, missing[0].document)} is missing.")
    frame.texts.warnings.extend(joined.warnings)
    if extra:
        frame.texts.warnings.append(f"{counts}. The others were left out, such as {extra[0]}.")
    return rows


def _by_line(frame: Frame, given: Translations) -> Rows:
    places, count = frame.texts.places, len(given.places)
    language = base_language(frame.texts.source_lang)
    if count == len(places):
        return _in_order(frame, given)
    parts = {"segments outside the test suites": [not place.in_test_suite for place in places]}
    if given.is_reference and language:
        parts["source-original segments"] = [base_language(p.origlang) == language for p in places]
    for part, is_in in parts.items():
        if count == sum(is_in):
            frame.texts.warnings.append(
                f"{given.name} was matched with the {count:,} {part}, "
                "since it has exactly that many lines."
            )
            rows = iter(range(count))
            return [next(rows) if wanted else None for wanted in is_in]
    raise unequal_lines(given.name, next(iter(given.columns.values())), frame.lines, frame.name)


def _in_order(frame: Frame, given: Translations) -> Rows:
    """Rows that only number the lines are put in order, as requests may finish in any."""
    ids = [place.id for place in given.places]
    lines: Rows = list(range(len(ids)))
    if (given.source and frame.texts.source) or not all(map(_NUMBER.fullmatch, ids)):
        return lines
    numbers = list(map(int, ids))
    if numbers == sorted(numbers) or len(set(numbers)) < len(numbers):
        return lines
    if min(numbers) > 1 or max(numbers) - min(numbers) >= len(numbers):
        frame.texts.warnings.append(
            f"The ids in {given.name} are out of order, but {frame.name} has none to join them "
            "with, so its rows were taken as they stand."
        )
        return lines
    frame.texts.warnings.append(f"The rows of {given.name} were put in the order of their ids.")
    return [row for _, row in sorted(zip(numbers, lines, strict=True))]


def _checked(frame: Frame, given: Translations, rows: Rows) -> Rows:
    """Rows that went by line must have the right documents and sources, or move to them."""
    if given.source is None and not any(place.document for place in given.places):
        return rows
    sources = given.source or [""] * len(given.places)
    addresses = {
        Address(str(number), given.places[row].document, sources[row]): row
        for number, row in enumerate(rows, 1)
        if row is not None
    }
    numbered = replace(frame.texts, places=[Place(p.document) for p in frame.texts.places])
    joined = join(addresses, numbered, given.name, _set_name(frame))
    by_index = {joined.indices[address]: row for address, row in addresses.items()}
    moved = [by_index.get(index) for index in range(len(rows))]
    frame.texts.warnings.extend(joined.warnings)
    if moved != rows:
        frame.texts.warnings.append(f"The rows of {given.name} were matched by their sources.")
    return moved


def _set_name(frame: Frame) -> str:
    return "the test set" if frame.name == Frame.name else frame.name
