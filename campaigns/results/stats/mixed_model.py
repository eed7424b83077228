"""A linear model with two crossed random intercepts, by maximum likelihood (Bates et al. 2015).

The deviance is profiled down to the two ratios of standard deviations. The factor with more levels
has a diagonal block, which is eliminated first, so a step costs about one pass over its levels.
"""

from dataclasses import dataclass

import numpy as np
import scipy

from campaigns.results.stats.significance import Estimate, t_test

MOST_LEVELS = 1000
"""Of the smaller factor, whose block is dense."""
_DENSE_CELLS = 100_000  # Below this, sparse matrices only cost time.


class Unidentified(Exception):
    """The data cannot determine the model. The message says why."""


@dataclass(frozen=True)
class Fit:
    coefficients: np.ndarray
    covariance: np.ndarray
    variances: list[float | None]  # Of each factor; `None` where its levels cannot show one.
    residual: float
    freedom: int

    def contrast(self, weights: np.ndarray) -> Estimate:
        """A weighted sum of coefficients, with its 95% Wald interval."""
        error = float(np.sqrt(weights @ self.covariance @ weights))
        return t_test(float(weights @ self.coefficients), error, self.freedom)


def fit(y: np.ndarray, design: np.ndarray, factors: tuple[np.ndarray, np.ndarray]) -> Fit:
    """`factors` give each row's level, counted from 0 with none left out."""
    rows, width = design.shape
    levels = np.array([factor.max() + 1 for factor in factors])
    # One level is the intercept again, and a level for each row is the residual.
    is_used = (levels > 1) & (levels < rows)
    freedom = rows - width - int((levels[is_used] - 1).sum())
    if freedom < 2 or np.linalg.matrix_rank(design) < width:
        raise Unidentified("there are too few ratings to tell its effects apart")
    if levels.min() > MOST_LEVELS:
        raise Unidentified(f"it is limited to {MOST_LEVELS:,} translators")
    order = np.argsort(levels)
    profile = _Profile(y, design, factors[order[0]], factors[order[1]])
    best = scipy.optimize.minimize(
        lambda ratios: profile.deviance(np.where(is_used, np.abs(ratios), 0)[order]),
        [0.5, 0.5],
        method="Nelder-Mead",
        options={"xatol": 1e-6, "fatol": 1e-8},
    )
    ratios = np.where(is_used, np.abs(best.x), 0)
    root = profile.root(ratios[order])[-width - 1 :, -width - 1 :]
    residual = float(root[-1, -1] ** 2 / rows)
    inverse = scipy.linalg.solve_triangular(root[:-1, :-1], np.eye(width))
    variances = [float(ratios[i] ** 2 * residual) if is_used[i] else None for i in (0, 1)]
    coefficients, covariance = inverse @ root[:-1, -1], residual * inverse @ inverse.T
    return Fit(coefficients, covariance, variances, residual, freedom)


class _Profile:
    def __init__(self, y: np.ndarray, design: np.ndarray, few: np.ndarray, many: np.ndarray):
        fixed = np.column_stack([design, y])
        columns = scipy.sparse.hstack([_indicators(few), fixed], format="csr")
        self._rows, self._few = len(y), few.max() + 1
        self._products = (columns.T @ columns).toarray()
        sums = _indicators(many).T @ columns
        self._sums = sums.toarray() if np.prod(sums.shape) < _DENSE_CELLS else sums.tocsr()
        self._counts = np.bincount(many)

    def root(self, ratios: np.ndarray) -> np.ndarray:
        """The upper Cholesky factor over the smaller factor's levels, the design and y."""
        shrunk = ratios[1] ** 2 / (1 + ratios[1] ** 2 * self._counts)
        products = self._products - (self._sums.T * shrunk) @ self._sums
        is_level = np.arange(len(products)) < self._few
        scale = np.where(is_level, ratios[0], 1)
        try:
            root = scipy.linalg.cholesky(products * np.outer(scale, scale) + np.diag(is_level))
        except scipy.linalg.LinAlgError:
            root = None
        if root is None or root[-1, -1] ** 2 < 1e-9 * self._rows:
            raise Unidentified("the times show no variation beyond its effects")
        return root

    def deviance(self, ratios: np.ndarray) -> float:
        logs = 2 * np.log(np.diag(self.root(ratios)))
        determinant = np.log1p(ratios[1] ** 2 * self._counts).sum() + logs[: self._few].sum()
        return float(determinant + self._rows * logs[-1])


def _indicators(levels: np.ndarray) -> scipy.sparse.csr_array:
    return scipy.sparse.csr_array((np.ones(len(levels)), (np.arange(len(levels)), levels)))
