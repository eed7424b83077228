"""Each rated output with everybody's errors, for reading them on the text."""

import json
from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count, cycle, pairwise
from sys import intern
from typing import Any

from campaigns.models import Campaign
from campaigns.protocols.typology import SEVERITIES
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters

_LANES = 6  # static/marked_errors.css has room for this many lines under a word.


@dataclass(frozen=True, slots=True)
class Error:
    side: str
    start: int | None
    end: int | None
    severity: str
    category: str


@dataclass(frozen=True, slots=True)
class Annotation:
    score: float | None
    errors: tuple[Error, ...]
    comment: str


@dataclass(frozen=True)
class NumberedError:
    number: int  # Counted through all raters of an output.
    rater: str
    lane: int
    error: Error
    words: str


@dataclass(frozen=True)
class Piece:
    """A stretch of text that the same errors cover."""

    text: str
    errors: list[NumberedError]
    severity: str  # The highest of theirs.
    ending: list[int]  # The numbers of those that end with it.


@dataclass(slots=True)
class MarkedOutput:
    segment: int | str
    system: str
    source: str
    target: str
    annotations: dict[str, Annotation] = field(default_factory=dict)  # Each rater's last one.

    def raters(self) -> Iterator[tuple[str, int, Annotation, list[NumberedError]]]:
        """Each rater's name, lane, annotation and errors."""
        numbers = count(1)
        for lane, (name, own) in zip(cycle(range(_LANES)), sorted(self.annotations.items())):
            errors = [
                NumberedError(next(numbers), name, lane, e, self._words(e)) for e in own.errors
            ]
            yield name, lane, own, errors

    def pieces(self) -> dict[str, list[Piece]]:
        return {side: list(self._pieces(side)) for side in ("source", "target")}

    def _words(self, error: Error) -> str:
        return "" if error.start is None else getattr(self, error.side)[error.start : error.end]

    def _pieces(self, side: str) -> Iterator[Piece]:
        text = getattr(self, side)
        numbered = [entry for *_, errors in self.raters() for entry in errors]
        covered = {
            entry: range(len(text))[entry.error.start : entry.error.end]
            for entry in numbered
            if entry.error.side == side and entry.words
        }
        ends = (end for stretch in covered.values() for end in (stretch.start, stretch.stop))
        for start, end in pairwise(sorted({0, len(text), *ends})):
            over = [entry for entry in covered if start in covered[entry]]
            marked = {entry.error.severity for entry in over}
            severity = next((name for name in reversed(SEVERITIES) if name in marked), "")
            ending = [entry.number for entry in over if covered[entry].stop == end]
            yield Piece(text[start:end], over, severity, ending)


def marked_outputs(campaign: Campaign) -> list[MarkedOutput]:
    """In the order of segments, without controls, flagged items and excluded raters."""
    excluded = excluded_raters(campaign)
    outputs: dict[tuple[Any, ...], MarkedOutput] = {}
    for rating in ratings_of(campaign):
        if not rating.spans or rating.kind not in ("system", "repeat") or rating.rater in excluded:
            continue
        # In other tools' files, two raters' copies of a text can differ, and so their offsets.
        key = (rating.segment, rating.system, intern(rating.source), rating.target)
        errors = tuple(map(_error, json.loads(rating.spans)))
        annotation = Annotation(rating.score, errors, rating.comment)
        outputs.setdefault(key, MarkedOutput(*key)).annotations[rating.rater] = annotation
    return sorted(outputs.values(), key=lambda o: (len(str(o.segment)), str(o.segment), o.system))


def _error(span: dict[str, Any]) -> Error:
    place = intern(span["side"]), span["start"], span["end"]
    return Error(*place, intern(span["severity"]), intern(span.get("category") or ""))
