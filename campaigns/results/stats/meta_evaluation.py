"""How well a metric agrees with people.

Scores are arrays of (systems,) or (systems, segments). Higher is better, and NaN is unscored.
"""

import numpy as np
import scipy

_PERMUTATIONS = 2_000
_SIGNS_AT_A_TIME = 2_000_000
_OUTLIER_DEVIATIONS = 2.5
# By name, or every process of a site would wait at its start for the import of scipy.stats.
_CORRELATIONS = {"pearson": "pearsonr", "spearman": "spearmanr", "kendall": "kendalltau"}

Coefficients = dict[str, float | None]


def system_level(
    human: np.ndarray, metric: np.ndarray, human_p: np.ndarray, metric_p: np.ndarray
) -> Coefficients:
    """Correlations, pairwise accuracy (Kocmi et al. 2021) and its soft form (Thompson et al. 2024).

    The last two arguments are the matrices that `p_values` gives.
    """
    pairs = np.triu_indices(len(human), 1)
    agree = np.sign(_gaps(human)) == np.sign(_gaps(metric))
    apart = np.abs(human_p - metric_p)[pairs][~np.isnan(human_p[pairs])]
    # A metric that lacks some pairs' segments would be judged on other pairs than its rivals.
    is_whole = len(apart) and not np.isnan(apart).any()
    return {
        **{name: _correlation(name, human, metric) for name in _CORRELATIONS},
        "accuracy": float(agree.mean()) if len(agree) else None,
        "soft_accuracy": float(1 - apart.mean()) if is_whole else None,
    }


def segment_level(human: np.ndarray, metric: np.ndarray) -> Coefficients:
    both = ~np.isnan(human + metric)
    accuracy, threshold = accuracy_with_ties(human, metric)
    return {
        "n": int(both.sum()),
        "pearson": _correlation("pearson", human[both], metric[both]),
        "kendall": _correlation("kendall", human[both], metric[both]),
        "accuracy_with_ties": accuracy,
        "tie_threshold": threshold,
    }


def accuracy_with_ties(human: np.ndarray, metric: np.ndarray) -> tuple[float | None, float | None]:
    """The mean over segments, at the best single tie threshold (Deutsch et al. 2023)."""
    by_people, by_metric = _gaps(human), _gaps(metric)
    usable = ~np.isnan(by_people + by_metric)
    if not usable.any():
        return None, None
    pairs = usable.sum(axis=0)
    weight = np.broadcast_to(1 / np.maximum(pairs, 1) / np.count_nonzero(pairs), usable.shape)
    by_people, by_metric, weight = by_people[usable], by_metric[usable], weight[usable]
    right = np.where(np.sign(by_people) * np.sign(by_metric) > 0, weight, 0)
    # Raising the threshold past a pair's gap makes the pair a tie, whatever it was before.
    thresholds, step = np.unique(np.r_[0, np.abs(by_metric)], return_inverse=True)
    change = np.bincount(step[1:], np.where(by_people == 0, weight, 0) - right, len(thresholds))
    accuracy = right.sum() + change.cumsum()
    return float(accuracy.max()), float(thresholds[accuracy.argmax()])


def p_values(scores: np.ndarray) -> np.ndarray:
    """(systems, systems): a paired permutation test of “the row is better than the column”.

    Each pair is tested on the segments that both have. The permutations depend only on the shape,
    so a metric that equals the human scores gets the same p-values.
    """
    systems, segments = scores.shape
    gaps = _gaps(scores)
    tested = (~np.isnan(gaps)).any(axis=1)
    gaps = np.nan_to_num(gaps)
    rounding = 1e-9 * np.abs(gaps).sum(axis=1)
    random = np.random.default_rng(1)
    step = max(1, _SIGNS_AT_A_TIME // max(segments, 1))
    above, below = np.zeros((2, len(gaps)))
    for done in range(0, _PERMUTATIONS, step):
        swapped = random.integers(2, size=(min(step, _PERMUTATIONS - done), segments), dtype=bool)
        lost = swapped.astype(float) @ gaps.T  # Swapping a segment takes its gap off the lead.
        above += (lost <= rounding).sum(axis=0)
        below += (lost >= -rounding).sum(axis=0)
    found = np.full((systems, systems), np.nan)
    first, second = np.triu_indices(systems, 1)
    found[first, second] = np.where(tested, above / _PERMUTATIONS, np.nan)
    found[second, first] = np.where(tested, below / _PERMUTATIONS, np.nan)
    return found


def outliers(human: np.ndarray) -> np.ndarray:
    """Systems far from the median, in scaled median absolute deviations (Mathur et al. 2020)."""
    spread = scipy.stats.median_abs_deviation(human, scale="normal")
    return (np.abs(human - np.median(human)) > _OUTLIER_DEVIATIONS * spread) & (spread > 0)


def _gaps(scores: np.ndarray) -> np.ndarray:
    first, second = np.triu_indices(len(scores), 1)
    return scores[first] - scores[second]


def _correlation(name: str, x: np.ndarray, y: np.ndarray) -> float | None:
    # Two points always lie on a line, and equal scores have no direction.
    if len(x) < 3 or any(np.ptp(side) <= 1e-12 * np.abs(side).max() for side in (x, y)):
        return None
    return float(getattr(scipy.stats, _CORRELATIONS[name])(x, y).statistic)
