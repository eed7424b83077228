"""What a rater had entered on a screen that they flagged as broken. Any part may be missing."""

import json
from collections.abc import Mapping
from typing import Any

from campaigns.protocols.base import Answer, checked_score, one_for_each
from campaigns.protocols.postedit import LONGEST_TEXT
from campaigns.protocols.screen_settings import Scale
from campaigns.protocols.spans import MOST_SPANS, checked_spans
from campaigns.protocols.typology import SEVERITIES
from evalsite.common.errors import InputError

_OF_SCREEN = {"edited": str, "keystrokes": int, "revealed": bool}
_MOST_SCORES = 12
_LONGEST_NAME = 200


def read_unfinished(
    data: Mapping[str, Any], texts: list[str], scale: Scale, source: str
) -> list[Answer]:
    """An answer for each text in the order shown, as `Protocol.read_answers` gives."""
    answers = [_of_screen(data) for _ in texts]
    if data.get("scores"):
        given = one_for_each(texts, data, "scores", "score or null")
        for answer, scores in zip(answers, given, strict=True):
            answer["scores"] = _scores(scores, scale)
    if data.get("spans"):
        given = one_for_each(texts, data, "spans", "list of errors or null")
        for answer, spans, text in zip(answers, given, texts, strict=True):
            answer["spans"] = _spans(spans, {"target": text, "source": source})
    return answers


def write_unfinished(answers: list[Answer]) -> dict[str, Any]:
    """The reverse of `read_unfinished`, for a rater who goes back."""
    written = dict(answers[0])
    for key in written.keys() - _OF_SCREEN.keys():
        written[key] = [answer[key] for answer in answers]
    return written


def unfinished_as_column(answer: Answer, text: str) -> str:
    """Only what the rater gave: a blank score is left out, and so is an untouched suggestion."""
    scores = answer.get("scores")
    if isinstance(scores, dict):
        scores = {name: score for name, score in scores.items() if score is not None} or None
    edited = answer.get("edited", text)
    parts = {
        "score": scores,
        "spans": answer.get("spans") or None,
        "edited": None if edited == text else edited,
    }
    given = {name: part for name, part in parts.items() if part is not None}
    return json.dumps(given, ensure_ascii=False) if given else ""


def _of_screen(data: Mapping[str, Any]) -> Answer:
    given = {key: data[key] for key in _OF_SCREEN if data.get(key) is not None}
    for key, value in given.items():
        if type(value) is not _OF_SCREEN[key]:
            raise InputError(f"This is not a value for {key}.", key)
    if len(given.get("edited", "")) > LONGEST_TEXT:
        raise InputError(f"A translation has at most {LONGEST_TEXT:,} characters.", "edited")
    return given


def _scores(given: Any, scale: Scale) -> Any:
    """One text's score, or its scores on several criteria."""

    def score(value: Any) -> int | None:
        return None if value is None else checked_score(value, scale)

    if isinstance(given, list) and len(given) <= _MOST_SCORES:
        return [score(value) for value in given]
    if isinstance(given, dict) and len(given) <= _MOST_SCORES:
        return {_name(name, "scores").lower(): score(value) for name, value in given.items()}
    return score(given)


def _spans(given: Any, texts: Mapping[str, str]) -> list[dict[str, Any]] | None:
    """An error needs a place in its text, but may still lack its severity and its category."""
    if given is None:
        return None
    is_list = isinstance(given, list) and all(isinstance(span, dict) for span in given)
    if not is_list or len(given) > MOST_SPANS:
        raise InputError(f"Give each text a list of up to {MOST_SPANS} errors, or null.", "spans")
    spans = []
    for raw in given:
        severity, category = raw.get("severity"), raw.get("category")
        filled = raw | {"severity": severity or SEVERITIES[0], "category": ""}
        (span,) = checked_spans([filled], texts, SEVERITIES, ())
        severity = span["severity"] if severity else None
        category = _name(category, "spans") if category else None
        spans.append({**span, "severity": severity, "category": category})
    return spans


def _name(given: Any, field: str) -> str:
    if not isinstance(given, str) or len(given) > _LONGEST_NAME:
        raise InputError(f"A name is a text of up to {_LONGEST_NAME} characters.", field)
    return given
