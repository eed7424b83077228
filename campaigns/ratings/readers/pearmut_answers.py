"""What a rater said in Pearmut about one model's translation: its scores and its errors."""

import json
from dataclasses import replace
from statistics import fmean
from typing import Any

from campaigns.protocols.spans import as_column
from campaigns.ratings.readers.base import Fail, Reading
from campaigns.ratings.readers.pearmut_conventions import OWN, character_at, in_units
from campaigns.ratings.readers.spans import mark_errors, own_spans
from campaigns.ratings.table import Rating

Json = dict[str, Any]


def add_own_answer(rating: Rating, given: Json, reading: Reading, fail: Fail) -> None:
    """Its penalties stand, whatever the weights, and its sliders are criteria."""
    rating.edited = str(given.get("textfield") or "")
    if reading.protocol.marks_errors and not given.get(OWN, {}).get("unmarked"):
        _mark_errors(rating, given, reading, fail)
    sliders = given["sliders"] if isinstance(given.get("sliders"), dict) else {}
    for criterion, value in ({"": given.get("score")} | sliders).items():
        if value is not None:
            score = reading.protocol.sign * checked_number(value, fail) or 0.0
            if reading.protocol.weighs_errors and score < 0:  # It was a score, and no penalty.
                score = rating.score or 0.0
            reading.add(replace(rating, criterion=criterion.lower(), score=score), fail)


def add_answer(rating: Rating, given: Json, reading: Reading, fail: Fail) -> None:
    key = reading.protocol.key
    rating.edited = str(given.get("textfield") or "")
    if reading.protocol.marks_errors:
        _mark_errors(rating, given, reading, fail)
        if reading.protocol.weighs_errors:
            reading.add(rating, fail)
            return
    sliders = given["sliders"] if isinstance(given.get("sliders"), dict) else {}
    scores = {name.lower(): score for name, score in sliders.items()}
    if key.removeprefix("sxs-") in scores:
        scores = {"": scores[key.removeprefix("sxs-")]}
    elif key != "adequacy-fluency":
        scores = {"": _overall(given, list(scores.values()), reading, fail)}
    for criterion, score in scores.items():
        if score is not None:
            reading.add(
                replace(rating, criterion=criterion, score=checked_number(score, fail)), fail
            )


def _mark_errors(rating: Rating, given: Json, reading: Reading, fail: Fail) -> None:
    marked = checked_objects(given.get("error_spans") or [], "error_spans", fail)
    mark_errors(rating, [_in_code_points(error, rating.target) for error in marked], reading, fail)
    if any(OWN in error for error in marked):  # Ours say where they lie in the source.
        spans = json.loads(rating.spans)
        for span, error in zip(spans, marked, strict=True):
            span.update(error[OWN] if isinstance(error.get(OWN), dict) else {})
        rating.spans = as_column(own_spans(json.dumps(spans), rating, reading, fail))


def _in_code_points(error: Json, target: str) -> Json:
    """The special tokens follow the text. The first is [missing], and others have no known name."""
    start, end = error.get("start_i"), error.get("end_i")
    if type(start) is not int or type(end) is not int or min(start, end) < 0:
        return error
    if not target and start != end:  # The file lacks the text.
        return error
    token = start - in_units(target) + 1
    if token < 1:
        return error | {"start_i": character_at(target, start), "end_i": character_at(target, end)}
    name = f"Special token {token}" if token > 1 and OWN not in error else ""
    return error | {"start_i": "missing", "category": error.get("category") or name}


def _overall(given: Json, sliders: list[Any], reading: Reading, fail: Fail) -> Any:
    """Sliders have scales of their own, so their mean is not mixed with other campaigns' scores."""
    moved = [checked_number(value, fail) for value in sliders if value is not None]
    is_alone = bool(reading.part) or len(reading.parts) == 1
    if given.get("score") is None and moved and is_alone and not reading.protocol.in_pairs:
        reading.doubt("the score is the mean of the sliders, as in Pearmut.", fail)
        return fmean(moved)
    return given.get("score")


def checked_number(score: Any, fail: Fail) -> float:
    if type(score) not in (int, float) or not abs(score) < 1e15:
        raise fail(f"the score “{str(score)[:40]}” is not a number.")
    return float(score)


def checked_objects(value: Any, name: str, fail: Fail) -> list[Json]:
    if not isinstance(value, list) or not all(isinstance(entry, dict) for entry in value):
        raise fail(f"“{name}” is missing, or is not a list of objects.")
    return value
