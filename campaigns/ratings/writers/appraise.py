"""Appraise's score CSV, which has no header."""

import json
from collections.abc import Iterator
from datetime import datetime
from typing import Any

import langcodes

from campaigns.ratings.readers.columns import APPRAISE_KINDS
from campaigns.ratings.table import Rating
from campaigns.ratings.writers.base import Export, Writer
from mtcore.files.spreadsheet import CSV_TYPE, csv_lines, in_chunks

_KINDS = {kind: code for code, kind in APPRAISE_KINDS.items()} | {"document": "TGT"}


def _rows(export: Export) -> Iterator[list[object]]:
    languages = [_three_letters(tag) for tag in (export.source_lang, export.target_lang)]
    for rating in export.counted():
        score = 0 if export.protocol.weighs_errors and rating.spans else rating.score or 0
        row: list[object] = [rating.rater, rating.system, rating.segment, _KINDS[rating.kind]]
        row += [*languages, int(score) if score % 1 == 0 else score]
        if export.protocol.marks_errors:
            row += [rating.document, rating.kind == "document", _spans(rating)]
        elif rating.kind == "document":
            continue
        end = _end_time(rating)
        yield [*row, round(end - (rating.seconds or 0), 3) if end else 0, end]


def _three_letters(tag: str) -> str:
    try:
        return langcodes.get(tag or "und").to_alpha3()
    except (LookupError, ValueError):
        return "und"


def _end_time(rating: Rating) -> float:
    try:
        return datetime.fromisoformat(rating.time).timestamp()
    except (ValueError, OverflowError, OSError):  # An imported table may have any text there.
        return 0


def _spans(rating: Rating) -> str:
    if not rating.spans:
        return ""
    return json.dumps(list(map(_span, json.loads(rating.spans))), separators=(",", ":"))


def _span(span: dict[str, Any]) -> dict[str, Any]:
    placed = span["side"] == "target" and span["start"] is not None
    return {
        "start_i": span["start"] if placed else "missing",
        "end_i": span["end"] - 1 if placed else "missing",
        "severity": span["severity"],
        "error_type": span["category"].split("/") if span.get("category") else None,
    }


WRITER = Writer(
    "appraise.csv",
    "Appraise",
    "Appraise’s score CSV, for WMT’s scripts.",
    CSV_TYPE,
    lambda export: in_chunks(csv_lines(_rows(export))),
    order=50,
    fits=lambda protocol: protocol.key in ("da", "esa", "mqm"),
)
