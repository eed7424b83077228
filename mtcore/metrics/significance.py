"""Intervals and paired tests, from the statistics of each segment.

A resample is a row of weights on the segments, so all resamples of all systems are one matrix
product. The seed is fixed: the same scores always get the same interval and p-value.
"""

from collections import defaultdict
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import combinations

import numpy as np

from mtcore.metrics.measuring import Measurement

RESAMPLES = 1_000
TRIALS = 10_000
TESTS = {"randomisation": "approximate randomisation", "bootstrap": "paired bootstrap"}

_SEED = 12345
_WEIGHTS_AT_A_TIME = 2_000_000

Pair = tuple[str, str]
Group = tuple[str, ...]  # One system, or a pair.
Draw = Callable[[np.random.Generator, int, int], np.ndarray]


def intervals(
    measured: Mapping[str, Measurement], segments: np.ndarray | None = None
) -> dict[str, tuple[float, float]]:
    """95% percentile bootstrap intervals (Koehn 2004). A system without one is left out."""
    found = {}
    singles = [(name,) for name in measured if not measured[name].is_given(segments)]
    for _, statistics in _by_coverage(measured, singles, segments):
        for name, totals in _weighted_sums(statistics, _resample, RESAMPLES).items():
            scores = measured[name].metric.score(totals)
            if len(scores := scores[np.isfinite(scores)]):
                low, high = np.percentile(scores, [2.5, 97.5])
                found[name] = (float(low), float(high))
    return found


def paired_tests(
    measured: Mapping[str, Measurement],
    test: str = "randomisation",
    segments: np.ndarray | None = None,
) -> dict[Pair, float | None]:
    """Two-sided p-values for every pair of systems, on the segments that both have scores for."""
    found: dict[Pair, float | None] = dict.fromkeys(combinations(measured, 2))
    draw = _resample if test == "bootstrap" else _swaps
    for pairs, statistics in _by_coverage(measured, list(found), segments):
        drawn = _weighted_sums(statistics, draw, TRIALS)
        totals = {name: rows.sum(axis=0) for name, rows in statistics.items()}
        for a, b in pairs:
            score = measured[a].metric.score
            observed = float(score(totals[a]) - score(totals[b]))
            if test == "bootstrap":
                by_chance = score(drawn[a]) - score(drawn[b]) - observed
            else:  # Approximate randomisation (Riezler and Maxwell 2005) trades random segments.
                moved = drawn[b] - drawn[a]
                by_chance = score(totals[a] + moved) - score(totals[b] - moved)
            found[a, b] = _p_value(by_chance, observed)
    return found


def _p_value(by_chance: np.ndarray, observed: float) -> float | None:
    if not np.isfinite(observed):
        return None
    # A difference as large counts too, up to rounding. So identical systems get p = 1.
    smaller = np.abs(by_chance) < abs(observed) * (1 - 1e-9) - 1e-12
    return float((len(by_chance) - smaller.sum() + 1) / (len(by_chance) + 1))


def _by_coverage(
    measured: Mapping[str, Measurement], groups: Sequence[Group], segments: np.ndarray | None
) -> Iterator[tuple[list[Group], dict[str, np.ndarray]]]:
    """Groups of systems that have the same segments in common, with their statistics on those."""
    alike = defaultdict(list)
    for names in groups:
        mask = np.all([measured[name].covered for name in names], axis=0)
        if segments is not None:
            mask &= segments
        # One segment has no spread, and a pooled metric cannot be put together from segments.
        if mask.sum() > 1 and not measured[names[0]].metric.pooled:
            alike[mask.tobytes()].append(names)
    for key, members in alike.items():
        mask = np.frombuffer(key, bool)
        systems = dict.fromkeys(name for names in members for name in names)
        yield members, {name: measured[name].statistics[mask] for name in systems}


def _weighted_sums(
    statistics: Mapping[str, np.ndarray], draw: Draw, count: int
) -> dict[str, np.ndarray]:
    """(count, k) for each system, all under the same weights."""
    together = np.hstack(list(statistics.values()))
    size, random = len(together), np.random.default_rng(_SEED)
    step = max(1, _WEIGHTS_AT_A_TIME // size)
    sums = [
        draw(random, min(step, count - done), size) @ together for done in range(0, count, step)
    ]
    return dict(zip(statistics, np.hsplit(np.vstack(sums), len(statistics)), strict=True))


def _resample(random: np.random.Generator, count: int, size: int) -> np.ndarray:
    drawn = random.integers(size, size=(count, size))
    return np.array([np.bincount(row, minlength=size) for row in drawn], float)


def _swaps(random: np.random.Generator, count: int, size: int) -> np.ndarray:
    return random.integers(2, size=(count, size), dtype=bool).astype(float)
