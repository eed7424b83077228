"""The measure of textual lexical diversity (McCarthy and Jarvis 2010)."""

import math
from collections.abc import Sequence

from mtcore.metrics.style.words import richness_metric

_THRESHOLD = 0.72


def _one_way(words: Sequence[str]) -> float:
    factors, length = 0.0, 0
    seen: set[str] = set()
    for word in words:
        seen.add(word)
        length += 1
        if len(seen) / length <= _THRESHOLD:
            factors, length, seen = factors + 1, 0, set()
    if length:
        factors += (1 - len(seen) / length) / (1 - _THRESHOLD)
    return len(words) / factors if factors else math.nan  # No word was ever repeated.


METRIC = richness_metric(
    "mtld",
    "MTLD",
    "The mean run of words that keeps a type-token ratio above 0.72. Higher is more varied.",
    lambda words: (_one_way(words) + _one_way(words[::-1])) / 2,
    order=42,
    digits=1,
)
