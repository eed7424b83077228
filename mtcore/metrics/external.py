"""Metrics that were computed elsewhere, and come as two numbers for each segment."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, ratio


def external_metric(
    name: str, higher_is_better: bool, is_style: bool, typical: float | None
) -> Metric:
    """`typical` is any one score, from which the number of decimals follows."""

    def refuse(corpus: AlignedTexts) -> np.ndarray:
        raise TypeError(f"{name} is computed elsewhere.")

    return Metric(
        name,
        name,
        "",
        refuse,
        ratio,
        lambda corpus: "",
        order=1000,
        higher_is_better=higher_is_better,
        against="nothing",
        family="style" if is_style else "lexical",
        digits=3 if abs(typical or 0) < 2 else 2,
    )


def mean_statistics(scores: np.ndarray) -> np.ndarray:
    """The statistics of a mean, from one score for each segment, with NaN where there is none."""
    return np.column_stack([scores, np.ones(len(scores))])
