"""Control variates: metric scores of every segment take some of the chance out of a rated sample.

If the metrics say that a system happened to draw easy segments, that much is taken off its scores
(the regression estimator of Cochran 1977, chapter 7). Each system's metric scores are first centred
on its own mean over all segments. So a metric's liking for a system drops out, and its corrections
average zero whatever the slopes are. No slope is fitted on the ratings that it corrects.

Scores are arrays of (segments, systems), and metrics of (segments, systems, metrics). Both have a
row for every segment that the sample was drawn from, and NaN where a score is missing. Directions
and scales do not matter.
"""

from typing import NamedTuple

import numpy as np

LEAST_COVERAGE = 0.8  # Of a system's segments. A metric with fewer may know only the rated ones.
FEWEST_SEGMENTS = 8  # Rated ones, from which slopes are fitted.
_FOLDS = 10
_FEWEST_DOCUMENTS = 5  # With fewer, too little is left when a whole document is held out.
_MOST_DEVIATIONS = 5  # One wild metric score must not move a mean.
_GROWTH = 1.25  # Running slopes are fitted again when the ratings have grown by this factor.
# The shares of the scores' variance that the metrics may be expected to explain.
_EXPLAINED = np.array([0, 0.003, 0.01, 0.03, 0.1, 0.2, 0.4, 0.6, 0.8, 0.95, 0.99])
# In log-likelihood. Without it, a useless metric would add a little noise every other time.
_LEAST_EVIDENCE = 1.0


class Corrections(NamedTuple):
    """Arrays of (segments, systems), on the scale of the scores."""

    held_out: np.ndarray  # To be subtracted from the scores. It is 0 on unrated segments.
    expected: np.ndarray  # How far above its system's mean the metrics put every output.


def corrections(
    scores: np.ndarray, metrics: np.ndarray, documents: np.ndarray | None = None
) -> Corrections:
    """For one look at a random sample. `documents` numbers each segment's."""
    predictors = _predictors(metrics)
    rated = np.flatnonzero(~np.isnan(scores).all(axis=1))
    units = rated
    if documents is not None and len(set(documents[rated])) >= _FEWEST_DOCUMENTS:
        units = documents[rated]
    folds = np.unique(units, return_inverse=True)[1] % _FOLDS
    held_out, overall = np.zeros(scores.shape), np.zeros(predictors.shape[2])
    for fold in np.unique(folds):
        own, others = rated[folds == fold], rated[folds != fold]
        slopes = _slopes(scores[others], predictors[others])
        held_out[own] = predictors[own] @ slopes
        overall += slopes * len(own) / len(rated)
    return Corrections(held_out, predictors @ overall)


def running_corrections(scores: np.ndarray, metrics: np.ndarray) -> np.ndarray:
    """For rows in the random order of their rating, to be subtracted from the scores.

    A row's slopes come from the rows before it, so a confidence sequence stays valid, and a
    correction never changes when later rows are rated. Unrated rows get one too.
    """
    predictors = _predictors(metrics)
    found = np.zeros(scores.shape)
    start = FEWEST_SEGMENTS
    while start < len(scores):
        end = int(start * _GROWTH) + 1
        found[start:end] = predictors[start:end] @ _slopes(scores[:start], predictors[:start])
        start = end
    return found


def ratings_factor(scores: np.ndarray, corrected: np.ndarray) -> float:
    """How many times as many ratings would make plain differences as precise as the corrected.

    What the metrics explain is still known from the test set's segments only. So the factor falls
    to 1 as the sample grows into the whole.
    """
    compares = _shares_segments(scores)
    before, after = (np.nansum(_residuals(each, compares) ** 2) for each in (scores, corrected))
    if not before > 0:
        return 1.0
    left, rated = after / before, float(np.mean(~np.isnan(scores)))
    return float(1 / (left + max(1 - left, 0) * rated))


def is_usable(metrics: np.ndarray) -> np.ndarray:
    """(systems, metrics): whether a metric scored enough of a system's segments, and varies."""
    known = np.isfinite(metrics)
    highest = metrics.max(axis=0, where=known, initial=-np.inf)
    lowest = metrics.min(axis=0, where=known, initial=np.inf)
    return (known.mean(axis=0) >= LEAST_COVERAGE) & (highest > lowest)


def _predictors(metrics: np.ndarray) -> np.ndarray:
    """Each metric's standardised scores, and then their means over a segment's systems.

    Every one averages zero for each system. A missing score is taken for an average one.
    """
    usable = is_usable(metrics)
    kept = usable.any(axis=0)
    known = (np.isfinite(metrics) & usable)[:, :, kept]
    centred = _centred(np.where(known, metrics[:, :, kept], np.nan), axis=0)
    spread = np.sqrt(np.nanmean(centred**2, axis=(0, 1)))
    tamed = np.clip(centred / spread, -_MOST_DEVIATIONS, _MOST_DEVIATIONS)
    own = np.nan_to_num(_centred(tamed, axis=0))
    of_segment = own.sum(axis=1, keepdims=True) / usable[:, kept].sum(axis=0)
    # Taken for average, an output without a score would seem to differ from its segment's others.
    own = _centred(np.where(known, own, of_segment), axis=0)
    return np.concatenate([own, np.broadcast_to(of_segment, own.shape)], axis=2)


def _slopes(scores: np.ndarray, predictors: np.ndarray) -> np.ndarray:
    """Metrics tell hard segments from easy ones far better than they tell two translations of one
    segment apart. So the two have slopes of their own.
    """
    slopes = np.zeros(predictors.shape[2])
    rows = ~np.isnan(scores).all(axis=1)
    if rows.sum() < FEWEST_SEGMENTS or not len(slopes):
        return slopes
    scores = scores[rows]
    rated = ~np.isnan(scores)
    own, of_segment = np.split(np.where(rated[..., None], predictors[rows], np.nan), 2, axis=2)
    count = own.shape[2]
    compares = _shares_segments(scores)
    freedom = rated.sum() - rated.any(axis=0).sum() - compares * (len(scores) - 1)
    slopes[:count] = _ridge(
        _residuals(scores, compares)[rated], _residuals(own, compares)[rated], freedom
    )
    if compares:
        left = np.nanmean(_centred(scores - own @ slopes[:count], axis=0), axis=1)
        by_segment = np.nanmean(_centred(of_segment, axis=0), axis=1)
        slopes[count:] = _ridge(left, by_segment, len(left) - 1)
    return slopes


def _shares_segments(scores: np.ndarray) -> bool:
    """Whether most scores stand beside another system's of the same segment."""
    counts = (~np.isnan(scores)).sum(axis=1)
    return bool(2 * counts[counts > 1].sum() > counts.sum())


def _residuals(values: np.ndarray, within_segments: bool) -> np.ndarray:
    centred = _centred(values, axis=0)
    return _centred(centred, axis=1) if within_segments else centred


def _centred(values: np.ndarray, axis: int) -> np.ndarray:
    counts = (~np.isnan(values)).sum(axis=axis, keepdims=True)
    return values - np.nansum(values, axis=axis, keepdims=True) / np.maximum(counts, 1)


def _ridge(scores: np.ndarray, predictors: np.ndarray, freedom: int) -> np.ndarray:
    """Ridge regression, with the penalty that makes the scores likeliest. It may give all zeros."""
    squares, sizes = scores @ scores, (predictors**2).sum(axis=0)
    varies = sizes > 1e-9
    slopes = np.zeros(len(sizes))
    if freedom < 2 or not squares > 1e-18 or not varies.any():
        return slopes
    scale = np.sqrt(sizes[varies])
    scaled = predictors[:, varies] / scale
    strengths, axes = np.linalg.eigh(scaled.T @ scaled)
    along = axes.T @ (scaled.T @ scores)
    # A row for each share: the slopes' prior variance, in units of the noise's.
    prior = (_EXPLAINED / (1 - _EXPLAINED) * freedom / varies.sum())[:, None]
    spread = 1 + prior * strengths.clip(0)
    left = np.maximum(1 - (prior * along**2 / spread).sum(axis=1) / squares, 1e-12)
    likelihood = -(freedom * np.log(left) + np.log(spread).sum(axis=1)) / 2
    best = likelihood.argmax()
    if likelihood[best] > _LEAST_EVIDENCE:
        slopes[varies] = axes @ (prior[best] * along / spread[best]) / scale
    return slopes
