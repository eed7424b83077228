"""Reading a judge's answer, and finding its errors in the translation."""

import json
import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import islice
from typing import Any

CATEGORIES = ("accuracy", "omission", "fluency", "terminology", "style", "locale", "other")
_SEVERITIES = {"minor": "minor", "major": "major", "critical": "major"}
_MOST_ERRORS = 100
_MOST_OBJECTS = 200  # Each place where one may begin costs a pass over the rest of the text.
_OBJECT_START = re.compile(r'\{\s*"')


@dataclass(frozen=True)
class MarkedError:
    start: int | None  # Both are None for an omission.
    end: int | None
    severity: str
    category: str
    reason: str


@dataclass(frozen=True)
class Judgement:
    score: float
    errors: list[MarkedError] | None  # None if the answer has no list of them.
    dropped: int = 0  # Errors that have no severity, or are not in the translation.


def read_judgement(answer: str, source: str, translation: str) -> Judgement | None:
    """`None` unless the answer gives one score of its own.

    A model may quote the texts, so an object that they hold is never taken for the answer.
    """
    quoted = [*_objects(source), *_objects(translation)]
    found = [each for each in _objects(answer) if "score" in each and each not in quoted]
    scores = {_score(each["score"]) for each in found}
    if len(scores) != 1 or (score := scores.pop()) is None:
        return None
    given = found[-1].get("errors")
    if not isinstance(given, list):
        return Judgement(score, None)
    errors: list[MarkedError] = []
    for each in given[:_MOST_ERRORS]:
        if isinstance(each, dict) and (error := _located(each, translation, errors)):
            errors.append(error)
    errors.sort(key=lambda error: (error.start is None, error.start or 0, error.end or 0))
    return Judgement(score, errors, len(given) - len(errors))


def _objects(text: str) -> Iterator[dict[str, Any]]:
    """The JSON objects that stand in a text, outside any other."""
    decoder = json.JSONDecoder(object_pairs_hook=_with_single_keys, strict=False)
    end = 0
    for start in islice(_OBJECT_START.finditer(text), _MOST_OBJECTS):
        if start.start() >= end:
            try:
                found, end = decoder.raw_decode(text, start.start())
            except (ValueError, RecursionError):
                continue
            yield found


def _with_single_keys(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    """A second score would be one that a carelessly quoted text has put there."""
    found = {key.lower(): value for key, value in pairs}
    if len(found) < len(pairs):
        raise ValueError("A key is repeated.")
    return found


def _score(given: Any) -> float | None:
    if isinstance(given, str) and re.fullmatch(r"[0-9]{1,3}(\.[0-9]+)?", given.strip()):
        given = float(given)
    return float(given) if type(given) in (int, float) and 0 <= given <= 100 else None


def _located(
    given: dict[str, Any], translation: str, earlier: list[MarkedError]
) -> MarkedError | None:
    def text(key: str) -> str:
        value = given.get(key)
        return value.encode(errors="replace").decode().strip() if isinstance(value, str) else ""

    if not (severity := _SEVERITIES.get(text("severity").lower())):
        return None
    named = text("category").lower()
    category = next((each for each in CATEGORIES if named.startswith(each)), "other")
    reason = " ".join(text("reason").replace("\0", "").split())[:300]
    if "omission" in named:  # What is missing has no place, whatever the model quotes for it.
        return MarkedError(None, None, severity, "omission", reason)
    places = _places(text("span"), translation)
    around = _places(text("context"), translation)
    inside = [(a, b) for a, b in places if any(start <= a and b <= end for start, end in around)]
    taken = {(error.start, error.end) for error in earlier}
    free = [place for place in inside or places if place not in taken]
    return MarkedError(*free[0], severity, category, reason) if free else None


def _places(quote: str, text: str) -> list[tuple[int, int]]:
    """Where a quotation stands. Whole words come before parts of words, and then its own case."""
    if not quote:
        return []
    form: Any = "NFC" if unicodedata.is_normalized("NFC", text) else "NFD"
    spellings = dict.fromkeys([quote, unicodedata.normalize(form, quote)])
    words = "|".join(r"\s+".join(map(re.escape, each.split())) for each in spellings)
    for pattern in (rf"(?<!\w)(?:{words})(?!\w)", words):
        for case in (re.NOFLAG, re.IGNORECASE):
            if found := list(islice(re.finditer(pattern, text, case), _MOST_ERRORS)):
                return [each.span() for each in found]
    return []
