"""What the ratings so far say: each system's level, and which comparisons are decided."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from campaigns.results.stats.sequences import ALPHA, follow

_CELLS_AT_ONCE = 500_000


@dataclass(frozen=True)
class Standing:
    """Square arrays compare the row's system with the column's, on the segments they share."""

    levels: np.ndarray  # As if every system had been rated on every segment. NaN if unrated.
    variance: float  # Of one score, once its segment and its system are accounted for.
    shared: np.ndarray  # The diagonal counts each system's own segments.
    difference: np.ndarray
    low: np.ndarray
    high: np.ndarray
    p: np.ndarray  # Corrected for the number of pairs.

    @property
    def order(self) -> list[int]:
        """Best first."""
        return np.argsort(-self.levels, kind="stable").tolist()

    @cached_property
    def beats(self) -> np.ndarray:
        """Decided comparisons, and those that follow from them: all intervals hold together."""
        beats = self.low > 0
        for middle in range(len(beats)):
            beats = beats | (beats[:, [middle]] & beats[middle])
        return beats & ~beats.T

    @property
    def contenders(self) -> np.ndarray:
        """Which systems may still be the best."""
        return self.beats.sum(axis=0) == 0

    @property
    def open_pairs(self) -> np.ndarray:
        return ~(self.beats | self.beats.T | np.eye(len(self.levels), dtype=bool))

    def unsettled(self, goal: str) -> np.ndarray:
        return self.open_pairs.sum(axis=0) > 0 if goal == "ranking" else self.contenders

    def answers(self, goal: str) -> bool:
        return not self.open_pairs.any() if goal == "ranking" else int(self.contenders.sum()) == 1

    def clusters(self) -> list[int]:
        """For each place: a cluster ends where all systems above beat all systems below."""
        beats = self.beats[np.ix_(self.order, self.order)]
        ends = [beats[:place, place:].all() for place in range(1, len(beats))]
        return np.cumsum([1, *ends]).tolist()


def assess(scores: np.ndarray, span: float) -> Standing:
    size = scores.shape[1]
    first, second = np.triu_indices(size, 1)
    step = max(_CELLS_AT_ONCE // max(len(scores), 1), 1)
    chunks = [slice(start, start + step) for start in range(0, len(first), step)]
    pairs = [
        follow(scores[:, first[chunk]] - scores[:, second[chunk]], ALPHA / len(first), span)
        for chunk in chunks
    ]

    def square(upper: str, lower: str, sign: int) -> np.ndarray:
        values = np.zeros((size, size))
        values[first, second] = np.concatenate([getattr(pair, upper) for pair in pairs])
        values[second, first] = sign * np.concatenate([getattr(pair, lower) for pair in pairs])
        return values

    rated = (~np.isnan(scores)).astype(float)
    return Standing(
        *levels_and_variance(scores),
        shared=(rated.T @ rated).astype(int),
        difference=square("mean", "mean", -1),
        low=square("low", "high", -1),
        high=square("high", "low", -1),
        p=np.minimum(square("p", "p", 1) * len(first), 1),
    )


def levels_and_variance(scores: np.ndarray) -> tuple[np.ndarray, float]:
    """Least squares for score = segment + system.

    A segment's term takes up its difficulty and its rater's harshness, so systems are compared
    only within segments. With nothing missing, the levels are the plain means.
    """
    scores = scores[~np.isnan(scores).all(axis=1)]
    if not len(scores):
        return np.full(scores.shape[1], np.nan), 0.0
    rated = ~np.isnan(scores)
    weights = rated / rated.sum(axis=1, keepdims=True)
    row_means = np.nanmean(scores, axis=1)
    centred = np.where(rated, scores - row_means[:, None], 0)
    totals = centred.sum(axis=0)
    normal = np.diag(rated.sum(axis=0)) - weights.T @ rated
    effects = np.linalg.lstsq(normal, totals, rcond=1e-10)[0]
    freedom = max(int(rated.sum()) - len(scores) - len(totals) + 1, 1)
    variance = max(float((centred**2).sum() - effects @ totals) / freedom, 0.0)
    # Rounded, so that systems with the same scores tie exactly.
    levels = (effects + (row_means - weights @ effects).mean()).round(9)
    return np.where(rated.any(axis=0), levels, np.nan), variance
