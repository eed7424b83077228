"""Each rated output with everybody's errors, for reading them on the text."""

import json
from dataclasses import dataclass, field
from itertools import pairwise
from sys import intern
from typing import Any

from campaigns.models import Campaign
from campaigns.protocols.typology import SEVERITIES
from campaigns.ratings.judgements import ratings_of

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


@dataclass(slots=True)
class MarkedOutput:
    segment: int | str
    system: str
    source: str
    target: str
    verdicts: dict[str, Annotation] = field(default_factory=dict)  # Each rater's last one.

    @property
    def errors(self) -> list[Error]:
        return [error for verdict in self.verdicts.values() for error in verdict.errors]

    @property
    def scores(self) -> list[float]:
        return [v.score for v in self.verdicts.values() if v.score is not None] or [0]

    def as_shown(self) -> dict[str, Any]:
        """The texts in pieces, and the raters with their errors, which are numbered throughout."""
        raters, numbered = [], list[dict[str, Any]]()
        for index, (name, verdict) in enumerate(sorted(self.verdicts.items())):
            rater = {"name": name, "lane": index % _LANES}
            errors = [
                {"number": number, "error": error, "words": self._words(error), "rater": rater}
                for number, error in enumerate(verdict.errors, len(numbered) + 1)
            ]
            raters.append(rater | {"verdict": verdict, "errors": errors})
            numbered += errors
        pieces = {side: self._pieces(side, numbered) for side in ("source", "target")}
        return {"segment": self.segment, "system": self.system, "raters": raters, **pieces}

    def _words(self, error: Error) -> str:
        return "" if error.start is None else getattr(self, error.side)[error.start : error.end]

    def _pieces(self, side: str, numbered: list[dict[str, Any]]) -> list[dict[str, Any]]:
        text = getattr(self, side)
        here = [entry for entry in numbered if entry["error"].side == side and entry["words"]]
        ends = (min(at, len(text)) for e in here for at in (e["error"].start, e["error"].end))
        pieces = []
        for start, end in pairwise(sorted({0, len(text), *ends})):
            over = [entry for entry in here if entry["error"].start <= start < entry["error"].end]
            marked = {entry["error"].severity for entry in over}
            pieces.append(
                {
                    "text": text[start:end],
                    "errors": over,
                    "severity": next((s for s in reversed(SEVERITIES) if s in marked), ""),
                    "ending": [entry["number"] for entry in over if entry["error"].end == end],
                }
            )
        return pieces


def marked_outputs(campaign: Campaign) -> list[MarkedOutput]:
    """In the order of segments, without controls, flagged items and excluded raters."""
    excluded = campaign.excluded_raters()
    outputs: dict[tuple[Any, ...], MarkedOutput] = {}
    for rating in ratings_of(campaign):
        if not rating.spans or rating.kind not in ("system", "repeat") or rating.rater in excluded:
            continue
        # In other tools' files, two raters' copies of a text can differ, and so their offsets.
        key = (rating.segment, rating.system, intern(rating.source), rating.target)
        errors = tuple(map(_error, json.loads(rating.spans)))
        verdict = Annotation(rating.score, errors, rating.comment)
        outputs.setdefault(key, MarkedOutput(*key)).verdicts[rating.rater] = verdict
    return sorted(outputs.values(), key=lambda o: (len(str(o.segment)), str(o.segment), o.system))


def _error(span: dict[str, Any]) -> Error:
    place = intern(span["side"]), span["start"], span["end"]
    return Error(*place, intern(span["severity"]), intern(span.get("category") or ""))
