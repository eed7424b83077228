"""The ratings table: one row for each rater, segment and system."""

from dataclasses import replace
from typing import Any

from campaigns.protocols.spans import as_column
from campaigns.protocols.typology import penalty
from campaigns.ratings.readers.base import Reader, Reading
from campaigns.ratings.readers.columns import APPRAISE_KINDS, IDENTITY, NAMES
from campaigns.ratings.readers.spans import own_spans
from campaigns.ratings.table import GOALS, KINDS, Rating
from evalsite.common.errors import InputError
from evalsite.common.scripts import words
from mtcore.files.input_file import InputFile
from mtcore.files.tables import InputTable, Row, read_table

_CRITERIA = ("adequacy", "fluency")
_TEXTS = ("source", "reference", "target", "edited", "comment")
_LABELS = ("item", "document", "origlang", "domain", "time")
_NUMBERS = ("seconds", "match", "keystrokes")
_COUNTS = ("position", "number", "source_words", "source_characters")
_KINDS = {kind: kind for kind in KINDS} | {"": "system", "bad_ref": "degraded"}
_KINDS |= {code.lower(): kind for code, kind in APPRAISE_KINDS.items()}
_FLAGS = {
    **dict.fromkeys(("1", "1.0", "true", "yes", "y", "x"), True),
    **dict.fromkeys(("", "0", "0.0", "false", "no", "n"), False),
}
_NAMES = {
    **NAMES,
    **dict.fromkeys((*_CRITERIA, "excluded"), ()),
    "lp": ("language pair", "lang pair"),
    "srclang": ("source lang", "source language"),
    "trglang": ("target lang", "tgt lang", "target language"),
}


def _read(file: InputFile, reading: Reading) -> None:
    table = read_table(file, _NAMES, IDENTITY)
    measures = _measures(table, reading)
    table.required = (*IDENTITY, *measures)
    groups = _TEXTS, _LABELS, _NUMBERS, _COUNTS
    present = [[name for name in group if name in table] for group in groups]
    has_languages = "srclang" in table or "lp" in table
    for row in reading.rows(table):
        if has_languages:
            source, _, target = row.text("lp").partition("-")
            if not reading.wants_pair(row.text("srclang") or source, row.text("trglang") or target):
                continue
        for rating in _scored(row, _rating(row, reading, present), reading, measures):
            reading.add(rating, row.error)


def _measures(table: InputTable, reading: Reading) -> list[str]:
    """The columns that hold what was measured."""
    name, protocol = table.file.name, reading.protocol
    if protocol.edits_text:
        if "seconds" not in table or not ("source_words" in table or "source" in table):
            raise InputError(f"{name} needs the columns seconds and source_words for post-editing.")
        return ["seconds"]
    if "score" in table:
        heading = table.header[table.columns["score"]].lower()
        if heading == "rank":
            reading.require(table.file, "ranks", lambda other: other.gives_ranks)
        elif heading in ("mqm", "penalty") and heading != protocol.score_name:
            reading.require(table.file, "MQM penalties", lambda other: other.weighs_errors)
        return ["score"]
    if protocol.weighs_errors and "spans" in table:
        return ["spans"]
    criteria = [criterion for criterion in _CRITERIA if criterion in table]
    asked = "adequacy" if protocol.rates_adequacy else "fluency"
    if protocol.in_pairs and asked in criteria:
        return [asked]
    if criteria:
        return criteria
    hint = " For post-editing, choose the protocol postedit." if "seconds" in table else ""
    raise InputError(f"{name} has no column named score.{hint}")


def _rating(row: Row, reading: Reading, present: list[list[str]]) -> Rating:
    texts, labels, numbers, counts = present
    shared = reading.shared
    given: dict[str, Any] = {name: shared(row.filled(name)) for name in IDENTITY}
    given.update({name: shared(row.cell(name)) for name in texts})
    given.update({name: shared(row.text(name)) for name in labels})
    given.update({name: _not_negative(row, name, row.number(name)) for name in numbers})
    given.update({name: _not_negative(row, name, row.whole(name)) for name in counts})
    kind = row.text("kind").lower()
    if kind not in _KINDS:
        raise row.error(f"the kind is “{kind[:40]}”, not one of {', '.join(KINDS)}.")
    if goal := row.text("adaptive_goal").lower():
        if goal not in GOALS:
            raise row.error(f"the goal is “{goal[:40]}”, not one of {', '.join(GOALS)}.")
        given["adaptive_goal"] = shared(goal)
    if _flag(row, "excluded"):
        reading.excluded.add(given["rater"])
    criterion = shared(row.text("criterion").lower())
    return Rating(kind=_KINDS[kind], flagged=_flag(row, "flagged"), criterion=criterion, **given)


def _flag(row: Row, name: str) -> bool:
    text = row.text(name).lower()
    if text not in _FLAGS:
        raise row.error(f"{name} is 1 or 0, not “{text[:40]}”.")
    return _FLAGS[text]


def _not_negative(row: Row, name: str, value: float | None) -> float | None:
    if value is not None and value < 0:
        raise row.error(f"{name} cannot be negative.")
    return value


def _scored(row: Row, rating: Rating, reading: Reading, measures: list[str]) -> list[Rating]:
    if cell := row.text("spans"):
        spans = own_spans(cell, rating, reading, row.error)
        rating.spans = reading.shared(as_column(spans))
        if measures == ["spans"]:
            rating.score = penalty(spans, reading.weights)
    if measures[0] in _CRITERIA:
        return [replace(rating, criterion=name, score=row.number(name)) for name in measures]
    if measures != ["spans"]:
        rating.score = row.number("score")
    if measures == ["seconds"]:
        _complete_postedit(rating)
    return [rating]


def _complete_postedit(rating: Rating) -> None:
    if rating.number is None:
        rating.number = rating.position  # With one text on a screen, this can only be its turn.
    if rating.source and rating.source_words is None:
        rating.source_words = len(words(rating.source))
    if rating.source and rating.source_characters is None:
        rating.source_characters = len(rating.source)


READER = Reader("table", "Ratings table", lambda file: True, _read, order=100)
