"""What a model of corrected scores cannot see: the metrics' means have an error of their own.

Control variates replace a part of the sample's chance by the whole test set's. That is far smaller,
but for new documents it is not nothing, and it is all that is left where a metric is very good.
"""

from dataclasses import replace

import numpy as np

from campaigns.results.stats.model import Model, of_differences
from mtcore.metrics.verdict import Differences

# As in `new_documents`: documents are weighted so that one long one cannot decide.
_LUCK = 0.5


def with_metrics_error(
    model: Model, corrected: np.ndarray, expected: np.ndarray, documents: np.ndarray
) -> Model:
    """The arrays are those of `control_variates`, and `documents` numbers each row's from 0."""
    sizes = np.bincount(documents)
    weights = sizes / (1 + _LUCK * sizes)
    weights /= weights.sum()
    by_metrics = _document_means(expected, documents)
    shift = weights @ by_metrics
    by_metrics -= shift
    freedom = max(len(sizes) - 1, 1)
    between = of_differences(by_metrics.T * weights @ by_metrics) / freedom
    shared = _covariance(_document_means(corrected, documents), by_metrics) / freedom
    new = _widened(model.new_documents, between + 2 * shared, freedom)
    new = new._replace(estimate=new.estimate + shift[:, None] - shift)

    count = len(documents)
    here = _widened(model.test_set, of_differences(expected.T @ expected) / count**2, count - 1)
    if (unseen := _unseen_luck(corrected, documents)).any():
        here = _widened(here, model.luck**2 * unseen, model.new_documents.freedom)
    return replace(model, test_set=here, new_documents=new)


def _document_means(values: np.ndarray, documents: np.ndarray) -> np.ndarray:
    counts = _document_sums(~np.isnan(values), documents)
    return _document_sums(np.nan_to_num(values), documents) / np.where(counts, counts, np.nan)


def _document_sums(values: np.ndarray, documents: np.ndarray) -> np.ndarray:
    return np.column_stack([np.bincount(documents, column) for column in values.T])


def _covariance(by_raters: np.ndarray, by_metrics: np.ndarray) -> np.ndarray:
    """Of a pair's two differences over the rated documents. It is noisy, so it may only widen."""
    found = np.zeros((by_raters.shape[1],) * 2)
    for system, row in enumerate(found):
        left, explained = (each[:, [system]] - each for each in (by_raters, by_metrics))
        counts = np.maximum((~np.isnan(left)).sum(axis=0), 1)
        row[:] = np.nansum((left - np.nansum(left, axis=0) / counts) * explained, axis=0) / counts
    return found.clip(0)


def _unseen_luck(corrected: np.ndarray, documents: np.ndarray) -> np.ndarray:
    """In units of luck's variance: the sample does not weigh the documents as the test set does."""
    rated = _document_sums(~np.isnan(corrected), documents)
    whole = np.bincount(documents)[:, None] / len(documents)
    gaps = ((rated / np.maximum(rated.sum(axis=0), 1) - whole) ** 2).sum(axis=0).round(12)
    return gaps[:, None] + gaps


def _widened(found: Differences, variance: np.ndarray, freedom: float | np.ndarray) -> Differences:
    """The degrees of freedom are a harmonic mean, which comes close to Cochran and Cox's test.

    Satterthwaite's are too many where few documents were rated, and those agree by chance.
    """
    own = found.error**2
    spread = own / found.freedom + variance / freedom
    joint = np.divide(own + variance, spread, out=found.freedom * 1.0, where=spread > 0)
    return Differences(found.estimate, np.sqrt(own + variance), joint)
