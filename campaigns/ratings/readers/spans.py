"""Error spans from other tools, in the form that the ratings table keeps them."""

import json
from typing import Any

from campaigns.protocols.typology import weight
from campaigns.ratings.readers.base import Fail, Reading
from evalsite.common.errors import InputError

Span = dict[str, Any]


def make_span(
    side: str, start: int | None, end: int | None, severity: str, category: str = ""
) -> Span:
    severity = severity.strip().lower()
    return {
        "side": side,
        "start": start,
        "end": end,
        "severity": "neutral" if severity == "undecided" else severity,
        "category": category,
    }


def check_span(span: Span, texts: dict[str, str], reading: Reading, fail: Fail) -> Span:
    """Refuse a span that is not in its text. An empty one keeps its cost and loses its place."""
    start, end = span["start"], span["end"]
    if span["side"] not in ("source", "target"):
        raise fail(f"a span's side is source or target, not “{span['side']}”.")
    try:
        weight(span["severity"], span["category"], reading.weights)
    except InputError:
        known = "major, minor, critical or neutral"
        raise fail(f"the severity is “{span['severity'][:40]}”, not {known}.") from None
    if start is None and end is None:
        return span
    if type(start) is not int or type(end) is not int or not 0 <= start <= end:
        raise fail(f"a span cannot run from {start} to {end}.")
    text = texts.get(span["side"])
    if text and end > len(text):
        raise fail(f"a span ends at {end}, but the {span['side']} has {len(text)} characters.")
    if start == end:
        reading.doubt("an empty span was kept as an error without a position.", fail)
        return span | {"start": None, "end": None}
    return span


def own_spans(cell: str, texts: dict[str, str], reading: Reading, fail: Fail) -> list[Span]:
    """The `spans` column of the ratings table."""
    spans = []
    for given in json_objects(cell, fail):
        side, severity, category = (
            str(given.get(k) or "") for k in ("side", "severity", "category")
        )
        span = make_span(side or "target", given.get("start"), given.get("end"), severity, category)
        spans.append(check_span(span, texts, reading, fail))
    return spans


def inclusive_spans(
    given: list[dict[str, Any]], target: str, reading: Reading, fail: Fail
) -> list[Span]:
    """Spans as Appraise and Pearmut write them: in the target, with the end included."""
    spans = []
    for error in given:
        start, end = error.get("start_i"), error.get("end_i")
        # Both tools show a [MISSING] token after the text, on which omissions are marked.
        if "missing" in (start, end) or (target and type(start) is int and start >= len(target)):
            start = end = None
        elif type(end) is int:
            end = min(end + 1, len(target)) if target and end == len(target) else end + 1
        category = error.get("error_type") or error.get("category") or ""
        levels = category if isinstance(category, list) else [category]
        severity = str(error.get("severity") or "undecided")
        span = make_span("target", start, end, severity, "/".join(map(str, levels)))
        spans.append(check_span(span, {"target": target}, reading, fail))
    return spans


def json_objects(cell: str, fail: Fail) -> list[dict[str, Any]]:
    try:
        given = json.loads(cell)
        # Half a character or a null could not be stored.
        storable = b"\\u0000" not in json.dumps(given, ensure_ascii=False).encode()
    except (ValueError, RecursionError):
        given, storable = None, False
    if not storable or not isinstance(given, list) or not all(isinstance(g, dict) for g in given):
        raise fail("the spans are not a JSON list of objects.")
    return given


def spans_json(spans: list[Span]) -> str:
    return json.dumps(spans, ensure_ascii=False)
