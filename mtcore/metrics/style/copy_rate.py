"""The share of a translation's words that stand unchanged in its source."""

from collections import Counter

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, own_signature, ratio
from mtcore.metrics.style.words import word_settings, words_of


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    sources = [Counter(words_of(text, corpus.source_lang)) for text in corpus.source]

    def count(text: str, source: Counter[str]) -> tuple[int, int]:
        words = Counter(words_of(text, corpus.target_lang))
        return (words & source).total(), words.total()

    return np.array([np.array(list(map(count, output, sources))) for output in corpus.outputs])


METRIC = Metric(
    "copy-rate",
    "Copy rate",
    "The share of words taken unchanged from the source. Names count, and numbers do not.",
    _statistics,
    ratio,
    lambda corpus: own_signature(word_settings(corpus)),
    order=52,
    higher_is_better=False,
    against="source",
    is_style=True,
    digits=3,
)
