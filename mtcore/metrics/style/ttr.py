"""Type-token ratio."""

from mtcore.metrics.style.words import richness_metric

METRIC = richness_metric(
    "ttr",
    "Type-token ratio",
    "Distinct words over all words. It falls as a text grows, so compare on the same segments.",
    lambda words: len(set(words)) / len(words),
    order=40,
    digits=3,
)
