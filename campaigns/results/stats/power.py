"""How many segments it takes to detect a difference between two systems rated on the same ones.

`spread` is the standard deviation of the two systems' difference on one segment. With more
systems, the error rate is shared among all their pairs.
"""

from bisect import bisect_left
from collections.abc import Callable
from itertools import combinations
from math import comb

import numpy as np
import scipy

from campaigns.results.stats.sequences import ALPHA, radius

MOST_SEGMENTS = 1_000_000
_CERTAIN = 30  # Standard errors. Beyond this SciPy's noncentral t loses its accuracy.


def level(systems: int) -> float:
    return ALPHA / max(comb(systems, 2), 1)


def power(segments: np.ndarray, difference: float, spread: float, alpha: float) -> np.ndarray:
    """The chance that a two-sided paired t-test finds the difference, in the right direction."""
    freedom = np.asarray(segments, dtype=float) - 1
    shift = np.minimum(difference / spread * np.sqrt(segments), _CERTAIN)
    critical = scipy.special.stdtrit(freedom, 1 - alpha / 2)
    return 1 - np.nan_to_num(scipy.special.nctdtr(freedom, shift, critical))


def segments_needed(difference: float, spread: float, alpha: float, chance: float) -> int | None:
    """For a fixed plan. `None` is more than `MOST_SEGMENTS`."""
    return _fewest(lambda count: power(count, difference, spread, alpha) >= chance)


def segments_with_goal(
    difference: float, spread: float, alpha: float, chance: float, span: float
) -> int | None:
    """By then a confidence sequence has excluded zero with at least this chance."""
    return _fewest(
        lambda count: detectable_with_goal(count, spread, alpha, chance, span) <= difference
    )


def detectable(segments: int, spread: float, alpha: float, chance: float) -> float:
    """The smallest difference that a paired t-test on this many segments finds with this chance."""
    quantiles = scipy.special.stdtrit(segments - 1, [1 - alpha / 2, chance])
    return float(quantiles.sum() * spread / segments**0.5)


def detectable_with_goal(
    segments: np.ndarray, spread: float, alpha: float, chance: float, span: float
) -> np.ndarray:
    margin = scipy.special.ndtri(chance) * spread / np.sqrt(segments)
    return radius(segments, spread, alpha, span) + margin


def pooled_spread(scores: np.ndarray) -> tuple[float, int]:
    """The spread over all pairs of systems, and its degrees of freedom."""
    squares, freedom = 0.0, 0
    for first, second in combinations(scores.T, 2):
        differences = (first - second)[~np.isnan(first - second)]
        if len(differences) > 1:
            squares += float(differences.var() * len(differences))
            freedom += len(differences) - 1
    return (squares / max(freedom, 1)) ** 0.5, freedom


def _fewest(is_enough: Callable[[np.ndarray], np.ndarray]) -> int | None:
    counts = range(3, MOST_SEGMENTS + 1)
    index = bisect_left(counts, True, key=lambda count: bool(is_enough(np.array([count]))[0]))
    return counts[index] if index < len(counts) else None
