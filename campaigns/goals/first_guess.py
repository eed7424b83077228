"""Automatic metrics as a guess at the systems' order, while ratings are few.

The guess is biased, so it only ever decides what is rated next. No estimate or claim uses it.
"""

import numpy as np

_FEWEST_SYSTEMS = 3  # Two are always rated together, so there is nothing to guide.
# How well the metrics may correlate with people, over systems. All are equally likely at first.
_CORRELATIONS = np.array([0, 0.5, 0.7, 0.9])[:, None]
_SPREADS = np.geomspace(0.5, 30, 12)[:, None, None]  # Between systems, in typical errors.


def guess_from(scores: np.ndarray) -> np.ndarray | None:
    """The mean of each system's standard scores, or `None` if no metric tells systems apart.

    `scores` is systems by metrics. Higher is better, and NaN is unscored.
    """
    columns = [column for column in scores.T if is_telling(column)]
    if not columns:
        return None
    standard = np.array([(each - np.nanmean(each)) / np.nanstd(each) for each in columns])
    counts = np.isfinite(standard).sum(axis=0)
    mean = np.where(counts, np.nansum(standard, axis=0) / np.maximum(counts, 1), np.nan)
    return (mean - np.nanmean(mean)) / np.nanstd(mean) if is_telling(mean) else None


def is_telling(scores: np.ndarray) -> bool:
    known = scores[np.isfinite(scores)]
    return len(known) >= _FEWEST_SYSTEMS and not np.allclose(known, known[0], rtol=1e-9)


def shrunk(
    levels: np.ndarray, variances: np.ndarray, guess: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Posterior means and variances, if true levels follow the guess with an unknown correlation.

    A level moves less the surer it is, and the less the ratings so far agree with the guess. A
    system without a guess, such as a human translation, keeps its level.
    """
    known = np.isfinite(guess)
    seen, noise = levels[known], variances[known]
    spread = _SPREADS * np.sqrt(np.median(noise))
    # Each array from here on is (spread, correlation, system).
    own = (1 - _CORRELATIONS**2) * spread**2
    total = own + noise
    misses = seen - _CORRELATIONS * spread * guess[known]
    precision = (1 / total).sum(axis=2, keepdims=True)
    misses -= (misses / total).sum(axis=2, keepdims=True) / precision
    logs = -(np.log(total) + misses**2 / total).sum(axis=2, keepdims=True) / 2
    logs -= np.log(precision) / 2
    chances = np.exp(logs - logs.max())
    chances /= chances.sum()
    moves = misses * noise / total
    move = (chances * moves).sum(axis=(0, 1))
    left = noise * own / total + (noise / total) ** 2 / precision + (moves - move) ** 2
    levels, variances = levels.copy(), variances.copy()
    levels[known] -= move
    variances[known] = (chances * left).sum(axis=(0, 1))
    return levels, variances
