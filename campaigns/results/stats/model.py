"""The model of where scores come from, on which every verdict rests.

    score = system + segment + rater + the system's luck on the document + noise

Systems, segments and raters are fixed terms, so nothing is assumed about who was dealt what, and
a difference that the design cannot separate from them has no estimate. Luck is a random term.

On this test set, a system is its own term plus its luck on these documents, and only noise is
error (the narrow inference space of McLean, Sanders and Stroup 1991). For new documents it is its
own term, and the error is measured between documents, as Hartung and Knapp (2001) do for studies.
That test is exact where the luck is known, and holds up well where it is misjudged.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from campaigns.results.stats.least_squares import Equations, Fit, Observations
from campaigns.results.stats.pair_variances import PairVariances, pair_variances
from mtcore.metrics.verdict import Differences

# Luck is a variance, as a share of the noise's.
_FIRST_LUCK = 0.25
_MOST_LUCK = 100.0
_LEAST_LUCK = 0.5  # This one is a share of the noise in the mean of a typical document.
_LUCK_QUANTILE = 0.2


@dataclass(frozen=True)
class Model:
    """The matrices of `Differences` hold the row's system less the column's."""

    adjusted: np.ndarray  # NaN outside the largest group of systems that can be compared.
    test_set: Differences
    new_documents: Differences
    shares_segments: np.ndarray  # Whether two systems are linked by segments, if through others.
    lacks_common_raters: np.ndarray  # Allowing for raters more than doubles a pair's variance.
    documents: int  # 0 if every segment stands for itself.
    noise: float  # The standard deviation of one output's score.
    luck: float  # That of a system's luck on a document.


def fit_model(observed: Observations) -> Model:
    equations = Equations(observed)
    if equations.has_documents:
        return _with_documents(equations)
    fit = equations.solve(0.0)
    freedom = equations.freedom - fit.rank
    noise = _variance(fit.residuals @ fit.residuals, freedom, equations)
    own = pair_variances(fit.residuals, *equations.outputs, freedom)
    found = _differences(fit.systems, noise, own, fit)
    return _model(equations, fit, found, found, noise, luck=0.0)


def _with_documents(equations: Equations) -> Model:
    within, first = equations.solve(np.inf), equations.solve(_FIRST_LUCK)
    within_freedom = equations.freedom - len(equations.luck_weights) - within.rank
    between_freedom = len(equations.luck_weights) + within.full_rank - first.full_rank
    noise = _variance(within.residuals @ within.residuals, within_freedom, equations)
    first_between = _variance(first.squares - within.squares, between_freedom, equations)
    luck, working_luck = _luck(first_between, between_freedom, noise, equations.luck_weights)
    fit = equations.solve(working_luck)

    own = pair_variances(within.residuals, *equations.outputs, within_freedom)
    between = _variance(fit.squares - within.squares, between_freedom, equations)
    own_between = pair_variances(fit.cell_residuals, *equations.cells, between_freedom, own.scale)
    new = _differences(fit.systems, between, own_between, fit)
    # Where most documents are a single segment, too little is known of the noise within them.
    if within_freedom < between_freedom:
        # `between` is what is left beside the working luck, which may well be noise too.
        at_most = between / np.mean(1 / (1 + working_luck * equations.luck_weights))
        here = _differences(fit.systems_here, at_most, own_between, fit)
    else:
        here = _differences(fit.systems_here, noise, own, fit)
    return _model(equations, fit, here, new, noise, luck)


def _luck(between: float, freedom: float, noise: float, weights: np.ndarray) -> tuple[float, float]:
    """An estimate by one step of Rao's MINQUE, and a high one with which to weigh the documents.

    Too little luck would let one long document decide, and name false winners. Too much only
    weighs the documents more alike, at a small cost in power.
    """
    if not noise > 0 or np.isnan(between):
        return np.nan, 1.0
    shrinkage = 1 / (1 + _FIRST_LUCK * weights)
    ratios = (
        between / noise * np.array([1, freedom / scipy.special.chdtri(freedom, 1 - _LUCK_QUANTILE)])
    )
    estimate, high = (ratios - shrinkage.mean()) / (weights * shrinkage).mean()
    least = _LEAST_LUCK / np.median(weights)
    return max(estimate, 0.0), float(np.clip(high, least, _MOST_LUCK))


def _variance(squares: float, freedom: float, equations: Equations) -> float:
    if freedom < 1:
        return np.nan
    return squares / freedom if squares > equations.rounding else 0.0


def _differences(
    systems: tuple[np.ndarray, np.ndarray], pooled: float, own: PairVariances, fit: Fit
) -> Differences:
    levels, covariance = systems
    estimate = np.where(fit.comparable, (levels[:, None] - levels).round(9), np.nan)
    # The raters' harshness is estimated from all systems, so a quiet pair does not make it surer.
    from_raters = of_differences(fit.systems[1] - fit.covariance_without_raters)
    variance = own.scale * of_differences(covariance) + (1 - own.scale).clip(0) * from_raters
    error = np.where(fit.comparable, np.sqrt(pooled * variance), np.nan)
    return Differences(estimate, error, own.freedom)


def of_differences(covariance: np.ndarray) -> np.ndarray:
    """The variance of each pair's difference."""
    own = covariance.diagonal()
    return np.maximum(own[:, None] + own - 2 * covariance, 0)


def _model(
    equations: Equations, fit: Fit, here: Differences, new: Differences, noise: float, luck: float
) -> Model:
    levels, sizes = fit.systems_here[0], equations.system_sizes
    group = fit.comparable[np.argmax(fit.comparable.sum(axis=1))]
    # The scale is anchored so that in a complete design the adjusted scores are the means.
    shift = np.average((equations.system_means - levels)[group], weights=sizes[group])
    adjusted = np.where(group & (group.sum() > 1 or len(group) == 1), levels + shift, np.nan)
    without_raters = of_differences(fit.covariance_without_raters)
    return Model(
        adjusted,
        here,
        new,
        equations.shares_segments,
        of_differences(fit.systems[1]) > 2 * without_raters,
        equations.documents if equations.has_documents else 0,
        float(np.sqrt(noise)),
        float(np.sqrt(noise * luck)),
    )
