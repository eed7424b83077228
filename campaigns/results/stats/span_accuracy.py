"""How well one set of error spans matches another, by the characters of the translation.

This is the measure of WMT's shared task on error spans, without its partial credit for severities.
Counts are added up over translations before they are divided, so flawless ones weigh nothing.
"""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

Spans = Iterable[Mapping[str, Any]]
_RESAMPLES = 1000
_FEWEST_UNITS = 10


class Counts(NamedTuple):
    """Of one translation's characters, and of the true errors that are at least major."""

    length: int
    predicted: int
    true: int
    common: int
    major: int
    major_found: int


@dataclass
class SpanAccuracy:
    n: int  # Comparisons of two sets of spans.
    precision: float | None
    recall: float | None
    f1: float | None
    major_found: float | None  # The share of the true major errors that a predicted span touches.
    f1_of_marking_all: float | None


def compare(length: int, predicted: Spans, true: Spans) -> Counts:
    """An error without a place in the translation is left out."""
    placed = _placed(true)
    ours, theirs = _characters(length, _placed(predicted)), _characters(length, placed)
    major = [span for span in placed if span["severity"] in ("major", "critical")]
    found = sum(bool(ours[span["start"] : span["end"]].any()) for span in major)
    common = int((ours & theirs).sum())
    return Counts(length, int(ours.sum()), int(theirs.sum()), common, len(major), found)


def accuracy(counts: Sequence[Counts]) -> SpanAccuracy:
    total = Counts(*np.reshape(counts, (-1, len(Counts._fields))).sum(axis=0).tolist())
    return SpanAccuracy(
        len(counts),
        _share(total.common, total.predicted),
        _share(total.common, total.true),
        _share(2 * total.common, total.predicted + total.true),
        _share(total.major_found, total.major),
        _share(2 * total.true, total.length + total.true),
    )


def f1_interval(counts: Sequence[Counts], units: Sequence[object]) -> tuple[float, float] | None:
    """By a percentile bootstrap over the units, such as documents, if there are enough."""
    numbers = np.unique(np.array(units, str), return_inverse=True)[1]
    if len(set(units)) < _FEWEST_UNITS:
        return None
    common = np.bincount(numbers, [2 * each.common for each in counts])
    marked = np.bincount(numbers, [each.predicted + each.true for each in counts])
    random = np.random.default_rng(0)
    draws = (random.integers(len(marked), size=len(marked)) for _ in range(_RESAMPLES))
    found = [common[drawn].sum() / total for drawn in draws if (total := marked[drawn].sum())]
    if not found:
        return None
    low, high = np.quantile(found, [0.025, 0.975])
    return float(low), float(high)


def _placed(spans: Spans) -> list[Mapping[str, Any]]:
    return [span for span in spans if span["side"] == "target" and span["start"] is not None]


def _characters(length: int, spans: Spans) -> np.ndarray:
    marked = np.zeros(length, bool)
    for span in spans:
        marked[span["start"] : span["end"]] = True
    return marked


def _share(part: float, whole: float) -> float | None:
    return part / whole if whole else None
