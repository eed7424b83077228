"""Confidence sequences for a mean difference: intervals that hold at every look at once.

They invert the t-test's normal-mixture martingale (Wang and Ramdas 2023, arXiv:2310.03722), which
needs neither a known variance nor a bound on the scores.
"""

from dataclasses import dataclass

import numpy as np

ALPHA = 0.05
# The mixture's precision. It makes the intervals relatively tightest after a few hundred
# segments, and leaves them infinite for the first dozen or two.
_PRECISION = 20


@dataclass(frozen=True)
class Differences:
    """An entry for each comparison."""

    mean: np.ndarray  # NaN without a shared segment.
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray  # Valid at any stopping time, and not yet corrected for other comparisons.


def follow(differences: np.ndarray, alpha: float, span: float) -> Differences:
    """Follow each column of `differences`, skipping NaN. `span` is the length of the scale."""
    if not len(differences):
        differences = np.full((1, differences.shape[1]), np.nan)
    rated = ~np.isnan(differences)
    values = np.where(rated, differences, 0)
    count = rated.cumsum(axis=0)
    divisor = np.maximum(count, 1)
    mean = values.cumsum(axis=0) / divisor
    variance = ((values**2).cumsum(axis=0) + _cushion(span)) / divisor - mean**2
    radius = np.sqrt(variance * _width(np.arange(len(values) + 1), alpha)[count])
    # Every earlier interval still holds, so what was once decided stays decided.
    low = np.minimum((mean - radius).max(axis=0), mean[-1])
    high = np.maximum((mean + radius).min(axis=0), mean[-1])
    evidence = _log_evidence(count, mean, variance)
    evidence = np.where(mean * mean[-1] > 0, evidence, 0).max(axis=0).clip(min=0)
    last_mean = np.where(count[-1] > 0, mean[-1], np.nan)
    return Differences(last_mean, low, high, np.exp(-evidence))


def radius(count: np.ndarray, spread: float | np.ndarray, alpha: float, span: float) -> np.ndarray:
    """Half an interval's width after `count` segments whose differences have this deviation."""
    return np.sqrt((spread**2 + _cushion(span) / np.maximum(count, 1)) * _width(count, alpha))


def _cushion(span: float) -> float:
    """One imagined difference of half the scale, added to the sum of squares.

    Similar systems often tie on many segments in a row, and severe errors are rare. Without it
    such a start would look like certainty.
    """
    return (span / 2) ** 2


def _width(count: np.ndarray, alpha: float) -> np.ndarray:
    """The squared radius, in variances."""
    total = count + _PRECISION
    q = (alpha**2 * _PRECISION / total) ** (1 / np.maximum(count, 1))
    room = q * total - _PRECISION
    return np.divide(total * (1 - q), room, out=np.full(q.shape, np.inf), where=room > 0)


def _log_evidence(count: np.ndarray, mean: np.ndarray, variance: np.ndarray) -> np.ndarray:
    total, square = count + _PRECISION, mean**2
    ratio = total * (variance + square) / (total * variance + _PRECISION * square)
    return (count * np.log(ratio) + np.log(_PRECISION / total)) / 2
