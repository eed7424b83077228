"""The model's estimates once more, from ratings that metric scores have corrected."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from campaigns.protocols.base import Protocol
from campaigns.results.estimates.modelled import model_of
from campaigns.results.segment_scores import SegmentScores
from campaigns.results.stats import control_variates
from campaigns.results.stats.model import Model
from campaigns.results.stats.scores import document_numbers
from campaigns.results.stats.whole_test_set import with_metrics_error

_MOST_ERRORS = 4  # Standard errors between the sample's mean correction and 0.


@dataclass(frozen=True)
class Assisted:
    model: Model
    metrics: list[str]  # Those that scored enough of some system's segments.
    factor: float  # The ratings are worth so many times their number.
    is_untypical: bool  # By the metrics, the rated segments are no random sample.


def assisted_model(
    ratings: pd.DataFrame, protocol: Protocol, names: list[str], scores: SegmentScores
) -> Assisted:
    """The model's systems are in the order of `names`. `scores` must know every rated segment."""
    rows, columns = scores.rows_of(ratings.segment), pd.Index(names).get_indexer(ratings.system)
    means = ratings.score.groupby([rows, columns]).mean().unstack()
    rated = means.reindex(range(len(scores.segments)), columns=range(len(names))).to_numpy()
    places = pd.DataFrame({"segment": range(len(rated)), "document": scores.documents})
    metrics, documents = scores.of(names), document_numbers(places)
    found = control_variates.corrections(rated, metrics, documents)
    corrected = rated - found.held_out
    each = ratings.assign(score=ratings.score - found.held_out[rows, columns])
    model = model_of(each, protocol, names, by_screen=False)
    usable = control_variates.is_usable(metrics).T
    return Assisted(
        with_metrics_error(model, corrected, found.expected, documents),
        [name for name, own in zip(scores.metrics, usable, strict=True) if own.any()],
        control_variates.ratings_factor(rated, corrected),
        _is_untypical(found.expected, ~np.isnan(rated), documents),
    )


def _is_untypical(expected: np.ndarray, is_rated: np.ndarray, documents: np.ndarray) -> bool:
    """Whole documents may have been drawn, so the error is also measured between documents."""
    for own, rated in zip(expected.T, is_rated.T, strict=True):
        drawn = np.bincount(documents[rated])
        by_document = (np.bincount(documents, own) ** 2 / np.bincount(documents)).sum() / len(own)
        variance = own.var() * drawn.sum() + by_document * (drawn * (drawn - 1)).sum()
        if abs(own[rated].sum()) > _MOST_ERRORS * np.sqrt(variance) + 1e-9:
            return True
    return False
