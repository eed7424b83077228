"""A translation's length against its source's, in characters."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, own_signature, ratio


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    source, *outputs = (
        [len("".join(text.split())) for text in column]
        for column in (corpus.source, *corpus.outputs)
    )
    return np.array([np.column_stack([output, source]) for output in outputs])


METRIC = Metric(
    "length-ratio",
    "Length ratio",
    "Characters in the translation for each character of the source.",
    _statistics,
    ratio,
    lambda corpus: own_signature("unit:character", "space:no"),
    order=50,
    against="source",
    is_style=True,
    digits=3,
)
