"""Error spans from other tools, in the form that the ratings table keeps them."""

import json
import re
from typing import Any

from campaigns.protocols.prefilled import OUTCOMES
from campaigns.protocols.spans import Span, as_column
from campaigns.protocols.typology import penalty, weight
from campaigns.ratings.readers.base import Fail, Reading
from campaigns.ratings.table import Rating
from evalsite.common.errors import InputError

_NOT_TEXT = re.compile(r"[\0\ud800-\udfff]")  # JSON can spell these, but they cannot be stored.


def checked_span(span: Span, texts: dict[str, str], reading: Reading, fail: Fail) -> Span:
    """Refuse a span that is not in its text. An empty one keeps its cost and loses its place."""
    severity = span["severity"].strip().lower()
    span["severity"] = "neutral" if severity == "undecided" else severity
    start, end = span["start"], span["end"]
    if span["side"] not in ("source", "target"):
        raise fail(f"a span's side is source or target, not “{span['side']}”.")
    if _NOT_TEXT.search(span["severity"] + span["category"]):
        raise fail("a span's label holds a null or half a character, which is not text.")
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
        span["start"] = span["end"] = None
    return span


def own_spans(cell: str, rating: Rating, reading: Reading, fail: Fail) -> list[Span]:
    """The `spans` column of the ratings table."""
    spans = []
    texts = {"source": rating.source, "target": rating.target}
    for given in json_objects(cell, fail):
        side = str(given.get("side") or "target")
        start, end = given.get("start"), given.get("end")
        # Our CSV counts the apostrophe that guards a formula, which is gone once it is read.
        was_guarded = given.get("text_length") == len(texts.get(side, "")) + 1
        if was_guarded and type(start) is int and type(end) is int:
            start, end = start - 1, end - 1
        severity, category = str(given.get("severity") or ""), str(given.get("category") or "")
        span = Span(side=side, start=start, end=end, severity=severity, category=category)
        spans.append(checked_span(span, texts, reading, fail))
    return spans


def reviewed_spans(cell: str, rating: Rating, reading: Reading, fail: Fail) -> str:
    """The columns `prefilled_spans` and `added_spans`, whose spans can say more of themselves."""
    spans = []
    checked = own_spans(cell, rating, reading, fail)
    for span, given in zip(checked, json_objects(cell, fail), strict=True):
        if given.get("outcome") not in (*OUTCOMES, None):
            raise fail(f"a pre-filled span's outcome is one of {', '.join(OUTCOMES)}.")
        more = {"outcome": given["outcome"]} if "outcome" in given else {}
        spans.append({**span, **more} | ({"planted": True} if given.get("planted") else {}))
    return json.dumps(spans, ensure_ascii=False)


def mark_errors(rating: Rating, given: list[dict[str, Any]], reading: Reading, fail: Fail) -> None:
    """Take spans as Appraise and Pearmut write them: in the target, with the end included."""
    spans = []
    target = rating.target
    for error in given:
        start, end = error.get("start_i"), error.get("end_i")
        # Both tools show a [MISSING] token after the text, on which omissions are marked.
        if "missing" in (start, end) or (target and type(start) is int and start >= len(target)):
            start = end = None
        elif type(end) is int:
            end += 1
            if 0 < len(target) < end:
                reading.doubt("a span that ended past its text was clipped.", fail)
                end = len(target)
        levels = error.get("error_type") or error.get("category") or ""
        category = "/".join(map(str, levels)) if isinstance(levels, list) else str(levels)
        severity = str(error.get("severity") or "undecided")
        span = Span(side="target", start=start, end=end, severity=severity, category=category)
        spans.append(checked_span(span, {"target": target}, reading, fail))
    rating.spans = as_column(spans)
    if reading.protocol.weighs_errors:
        rating.score = penalty(spans, reading.weights)


def json_objects(cell: str, fail: Fail) -> list[dict[str, Any]]:
    try:
        given = json.loads(cell)
    except (ValueError, RecursionError):
        given = None
    if not isinstance(given, list) or not all(isinstance(span, dict) for span in given):
        raise fail("the spans are not a JSON list of objects.")
    return given
