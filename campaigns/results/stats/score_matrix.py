"""From rows of the ratings table to an array of segments by systems."""

from collections.abc import Hashable, Iterable, Sequence
from statistics import fmean

import numpy as np

_Score = tuple[Hashable, Hashable, str, float]  # Rater, segment, system and score.


def same_rater_scores(rows: Iterable[_Score], systems: Sequence[str]) -> np.ndarray:
    """Segments come in the order of their first rating.

    A segment's row averages the raters who rated the most systems on it, and the same ones. So
    where one rater took over from another, no system is credited with their difference.
    """
    column = {name: index for index, name in enumerate(systems)}
    given: dict[Hashable, dict[Hashable, dict[int, list[float]]]] = {}
    for rater, segment, system, score in rows:
        by_system = given.setdefault(segment, {}).setdefault(rater, {})
        by_system.setdefault(column[system], []).append(score)
    scores = np.full((len(given), len(systems)), np.nan)
    for row, raters in zip(scores, given.values(), strict=True):
        fullest = max(raters.values(), key=len).keys()
        alike = [rater for rater in raters.values() if rater.keys() >= fullest]
        for index in fullest:
            row[index] = fmean(fmean(rater[index]) for rater in alike)
    return scores
