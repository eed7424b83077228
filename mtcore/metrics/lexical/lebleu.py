"""LeBLEU (Virpioja and Grönroos 2015): BLEU in which an n-gram may match a similar spelling."""

from collections import Counter
from collections.abc import Sequence

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, against_best_reference, divide, own_signature
from mtcore.metrics.lexical.bleu import brevity_penalty
from mtcore.metrics.tokens import plain_tokeniser

_ORDER = 4
_THRESHOLD = 0.4


def _ngrams(words: Sequence[str], n: int) -> list[str]:
    return [" ".join(words[start : start + n]) for start in range(len(words) - n + 1)]


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    """Characters in the output and the reference, then each order's fuzzy matches and n-grams."""
    split = plain_tokeniser(corpus.target_lang, corpus.tokenize)

    def prepare(text: str) -> tuple[int, list[str]]:
        # Twice the order, so that a compound can match the words that it is made of.
        words = split(text)
        return len(text.strip()), [g for n in range(1, 2 * _ORDER + 1) for g in _ngrams(words, n)]

    def compare(text: str, reference: tuple[int, list[str]]) -> list[float]:
        words = split(text)
        orders = [_ngrams(words, n) for n in range(1, _ORDER + 1)]
        matches = _fuzzy_matches(Counter(g for order in orders for g in order), reference[1])
        hits = [sum(matches[ngram] for ngram in dict.fromkeys(order)) for order in orders]
        return [len(text.strip()), reference[0], *hits, *map(len, orders)]

    return against_best_reference(corpus, prepare, compare, _score)


def _fuzzy_matches(counts: Counter[str], reference: list[str]) -> dict[str, float]:
    """An n-gram that occurs k times earns its k best similarities."""
    from rapidfuzz.distance import Levenshtein  # Here, so that no other metric waits for it.
    from rapidfuzz.process import cdist

    similar = cdist(list(counts), reference, scorer=Levenshtein.normalized_similarity)
    similar[similar < _THRESHOLD - 1e-6] = 0  # 1 - 3/5 must count, however it is rounded.
    best = similar.max(axis=1, initial=0).tolist()
    return {
        ngram: best[row] if count == 1 else float(np.sort(similar[row])[-count:].sum())
        for row, (ngram, count) in enumerate(counts.items())
    }


def _score(totals: np.ndarray) -> np.ndarray:
    hits, ngrams = totals[..., 2 : 2 + _ORDER], totals[..., 2 + _ORDER :]
    mean = divide(divide(hits, ngrams, 0).sum(axis=-1), (ngrams > 0).sum(axis=-1), 0)
    return 100 * mean * brevity_penalty(totals[..., 0], totals[..., 1])


def _signature(corpus: AlignedTexts) -> str:
    tokeniser = plain_tokeniser(corpus.target_lang, corpus.tokenize)
    return own_signature(
        f"nrefs:{corpus.nrefs}|case:mixed|tok:{tokeniser.name}",
        f"n:{_ORDER}|threshold:{_THRESHOLD}|mean:arithmetic",
    )


METRIC = Metric(
    "lebleu",
    "LeBLEU",
    "BLEU with credit for near spellings, for languages with compounds and inflection.",
    _statistics,
    _score,
    _signature,
    order=42,
    longest=5_000,
)
