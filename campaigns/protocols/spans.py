"""Checks the errors that a rater marked. Offsets count code points, and the end is excluded."""

import json
from collections.abc import Collection, Mapping
from typing import Any, TypedDict

from evalsite.common.errors import InputError

MOST_SPANS = 200


class Span(TypedDict):
    side: str
    start: int | None  # Both are None for an error without a place, such as an omission.
    end: int | None
    severity: str
    category: str


def checked_spans(
    given: Any,
    texts: Mapping[str, str],
    severities: Collection[str],
    categories: Collection[str],
    marks: Collection[str] = (),
) -> list[Span]:
    """The errors in reading order. `texts` holds each side that may be marked.

    Errors may overlap, since one word can be wrong in two ways. `marks` are the campaign's
    own, which a text has at most once each, and without a place.
    """
    if not isinstance(given, list) or not all(isinstance(span, dict) for span in given):
        raise InputError("Give each text's errors as a list of objects, or [] for none.", "spans")
    if len(given) > MOST_SPANS:
        raise InputError(f"A text can have at most {MOST_SPANS} errors.", "spans")
    spans: list[Span] = []
    for number, raw in enumerate(given, 1):
        try:
            span = _checked(raw, texts, severities, categories, marks)
            if span["start"] is not None and span in spans:
                raise InputError(f"it repeats error {spans.index(span) + 1}")
            if span["category"] in marks:
                _check_own_mark(span, spans)
        except InputError as error:
            raise InputError(f"Error {number} cannot be stored: {error}.", "spans") from None
        spans.append(span)
    return sorted(spans, key=lambda s: (s["side"], s["start"] is None, s["start"], s["end"]))


def as_column(spans: list[Span]) -> str:
    return json.dumps(spans, ensure_ascii=False)


def _checked(
    raw: dict[str, Any],
    texts: Mapping[str, str],
    severities: Collection[str],
    categories: Collection[str],
    marks: Collection[str],
) -> Span:
    # A misspelt offset would otherwise be stored as an error without a place.
    if unknown := sorted(raw.keys() - Span.__annotations__.keys()):
        raise InputError(f"“{unknown[0]}” is not one of {', '.join(Span.__annotations__)}")
    side = _chosen(raw.get("side", "target"), texts, "side")
    start, end = raw.get("start"), raw.get("end")
    length = len(texts[side])
    if (start, end) != (None, None):
        if type(start) is not int or type(end) is not int:
            raise InputError("start and end are both whole numbers, or both null")
        if start >= end:
            raise InputError("it is empty. The end is excluded, so it must be after the start")
        if start < 0 or end > length:
            raise InputError(f"it lies outside the {side}, which has {length} code points")
    category = raw.get("category")
    if category and not (categories or marks):
        raise InputError("this campaign has no categories")
    is_named = bool(category or categories)
    return {
        "side": side,
        "start": start,
        "end": end,
        "severity": _chosen(raw.get("severity"), severities, "severity"),
        "category": _chosen(category, [*categories, *marks], "category") if is_named else "",
    }


def _check_own_mark(span: Span, earlier: list[Span]) -> None:
    name = span["category"]
    if span["start"] is not None or span["side"] != "target":
        raise InputError(f"“{name}” holds for the whole translation, so it has no place")
    if any(other["category"] == name for other in earlier):
        raise InputError(f"“{name}” is marked already")


def _chosen(value: Any, choices: Collection[str], name: str) -> str:
    for choice in choices:
        if isinstance(value, str) and value.casefold() == choice.casefold():
            return choice
    raise InputError(f"its {name} must be one of {', '.join(choices)}")
