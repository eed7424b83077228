"""chrF and chrF3 (Popović 2015), and chrF++ (Popović 2017)."""

from functools import partial
from string import punctuation

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, divide, like_sacrebleu
from mtcore.metrics.kernels.packed import Packed
from mtcore.metrics.packing import pack_characters, pack_words
from mtcore.metrics.tokens import Tokeniser

_CHARACTER_ORDER = 6


def _metric(name: str, about: str, order: int, beta: int = 2, word_order: int = 0) -> Metric:
    # As in sacreBLEU, beta is part of the name and not of the signature.
    settings = f"case:mixed|eff:yes|nc:{_CHARACTER_ORDER}|nw:{word_order}|space:no"
    signature = partial(like_sacrebleu, settings=settings)
    statistics = partial(_statistics, beta=beta, word_order=word_order)
    score = partial(_f_score, beta=beta)
    return Metric(name.lower(), name, about, statistics, score, signature, order)


def _statistics(corpus: AlignedTexts, beta: int, word_order: int) -> np.ndarray:
    """For each order: n-grams in the output, in the reference that scores best, and in both."""
    levels = [(pack_characters(corpus.outputs, corpus.references), _CHARACTER_ORDER)]
    if word_order:
        tokeniser = Tokeniser("chrf", tokens=_detach_punctuation)
        levels.append((pack_words(tokeniser, corpus.outputs, corpus.references), word_order))
    best, best_score = np.zeros(1), np.full(1, -1.0)
    for index, present in enumerate(corpus.present):
        counts = np.concatenate(
            [_counts(packed[0], packed[1].column(index), order) for packed, order in levels], -1
        )
        score = np.where(present, _f_score(counts, beta), -1)
        best = np.where((score > best_score)[..., None], counts, best)
        best_score = np.maximum(score, best_score)
    return best


def _counts(outputs: Packed, reference: Packed, order: int) -> np.ndarray:
    from mtcore.metrics.kernels import ngrams

    matches = ngrams.matches(outputs, reference, order)
    wanted = np.broadcast_to(ngrams.totals(reference, order), matches.shape)
    given = ngrams.totals(outputs, order) * (wanted > 0)
    return np.stack([given, wanted, matches], -1, dtype=np.int32).reshape(*matches.shape[:2], -1)


def _detach_punctuation(word: str) -> tuple[str, ...]:
    if len(word) > 1 and word[-1] in punctuation:
        return word[:-1], word[-1]
    if len(word) > 1 and word[0] in punctuation:
        return word[0], word[1:]
    return (word,)


def _f_score(totals: np.ndarray, beta: int) -> np.ndarray:
    given, wanted, matches = (totals[..., column::3] for column in range(3))
    orders = ((given > 0) & (wanted > 0)).sum(axis=-1)
    # cumsum adds in sacreBLEU's order, so that rounding picks the same of two equal references.
    precision, recall = (
        divide(divide(matches, side, 0).cumsum(axis=-1)[..., -1], orders, 0)
        for side in (given, wanted)
    )
    return 100 * divide((1 + beta**2) * precision * recall, beta**2 * precision + recall, 0)


CHRF = _metric("chrF", "Character n-grams shared with the reference.", order=20)
CHRF_PLUS = _metric("chrF++", "chrF with words and word pairs added.", order=22, word_order=2)
CHRF3 = _metric("chrF3", "chrF with more weight on recall.", order=24, beta=3)
