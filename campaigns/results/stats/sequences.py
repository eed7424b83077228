"""Confidence sequences for a mean difference: intervals that hold at every look at once.

They invert the t-test's normal-mixture martingale (Wang and Ramdas 2023, arXiv:2310.03722), which
needs neither a known variance nor a bound on the scores. Segments come in a random order, so the
mean that they hold is that of this test set. Where whole pages are dealt, a page is one draw.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from campaigns.results.stats.pages import Pages

ALPHA = 0.05
# The mixture's precision. It makes the intervals relatively tightest after a few hundred
# segments, and leaves them infinite for the first dozen or two.
_PRECISION = 20
_PAGE_PRECISION = 4  # A page says more than a segment, and a campaign has far fewer.


@dataclass(frozen=True)
class Looks:
    """What was known after each segment or page. The arrays have a column for each comparison."""

    rated: np.ndarray  # How many segments it adds.
    values: np.ndarray  # The sum of their differences.
    count: np.ndarray  # Of the draws so far. Pages of unequal length count as fewer.
    mean: np.ndarray
    variance: np.ndarray  # Of one draw.
    radius: np.ndarray
    precision: int = _PRECISION

    @cached_property
    def log_evidence(self) -> np.ndarray:
        """Against no difference, and none where it points the other way than it does now."""
        total, square = self.count + self.precision, self.mean**2
        ratio = total * (self.variance + square) / (total * self.variance + self.precision * square)
        evidence = (self.count * np.log(ratio) + np.log(self.precision / total)) / 2
        return np.where(self.mean * self.mean[-1] > 0, evidence, 0).clip(min=0)


class Claim(NamedTuple):
    """An entry for each comparison."""

    low: np.ndarray
    high: np.ndarray
    p: np.ndarray  # Valid at any stopping time.


def look(differences: np.ndarray, alpha: float, span: float, pages: Pages | None = None) -> Looks:
    """Follow each column of `differences`, skipping NaN. `span` is the length of the scale."""
    rated = ~np.isnan(differences)
    values = np.where(rated, differences, 0)
    if pages:
        return _look_at_pages(pages.totals(rated), pages.totals(values), pages.longest, alpha, span)
    count = rated.cumsum(axis=0)
    divisor = np.maximum(count, 1)
    mean = values.cumsum(axis=0) / divisor
    variance = ((values**2).cumsum(axis=0) + _cushion(span)) / divisor - mean**2
    radius = np.sqrt(variance * _width(np.arange(len(values) + 1), alpha)[count])
    return Looks(rated, values, count, mean, variance, radius)


def _look_at_pages(
    sizes: np.ndarray, totals: np.ndarray, longest: int, alpha: float, span: float
) -> Looks:
    """The mean over segments, with the error of a cluster sample.

    A long page pulls the mean towards itself and so hides its own error. The variance is therefore
    scaled up by what that hides if all pages' means vary alike, and the count is Kish's effective
    sample size. With pages of one length, this is the t-test's sequence on the pages' means.
    """
    segments, squares, cubes = (np.maximum((sizes**n).cumsum(axis=0), 1) for n in (1, 2, 3))
    mean = totals.cumsum(axis=0) / segments
    residual = (totals**2).cumsum(axis=0) + mean**2 * squares
    residual -= 2 * mean * (totals * sizes).cumsum(axis=0)
    visible = 1 - 2 * cubes / (segments * squares) + squares / segments**2
    # Short pages say little about a test set whose longest has yet to come, so it is imagined.
    with_longest = squares + (longest**2 - np.maximum.accumulate(sizes, axis=0) ** 2).clip(min=0)
    count = np.where(sizes.cumsum(axis=0) > 0, segments**2 / with_longest, 0)
    of_total = (residual.clip(min=0) + _cushion(span)) / visible.clip(min=1e-9)
    of_mean = of_total * with_longest / squares / segments**2
    variance = of_mean * np.maximum(count - 1, 1)
    radius = np.sqrt(variance * _width(count, alpha, _PAGE_PRECISION))
    return Looks(sizes, totals, count, mean, variance, radius, _PAGE_PRECISION)


def on_this_test_set(looks: Looks) -> Claim:
    ends = narrowest(looks.mean - looks.radius, looks.mean + looks.radius, looks.mean[-1])
    return Claim(*ends, np.exp(-looks.log_evidence.max(axis=0)))


def narrowest(low: np.ndarray, high: np.ndarray, mean: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Every earlier interval still holds, so what was once decided stays decided."""
    return np.minimum(low.max(axis=0), mean), np.maximum(high.min(axis=0), mean)


def radius(count: np.ndarray, spread: float | np.ndarray, alpha: float, span: float) -> np.ndarray:
    """Half an interval's width after `count` segments whose differences have this deviation."""
    return np.sqrt((spread**2 + _cushion(span) / np.maximum(count, 1)) * _width(count, alpha))


def _cushion(span: float) -> float:
    """One imagined difference of half the scale, added to the sum of squares.

    Similar systems often tie on many segments in a row, and severe errors are rare. Without it
    such a start would look like certainty.
    """
    return (span / 2) ** 2


def _width(count: np.ndarray, alpha: float, precision: int = _PRECISION) -> np.ndarray:
    """The squared radius, in variances."""
    total = count + precision
    q = (alpha**2 * precision / total) ** (1 / np.maximum(count, 1))
    room = q * total - precision
    return np.divide(total * (1 - q), room, out=np.full(q.shape, np.inf), where=room > 0)
