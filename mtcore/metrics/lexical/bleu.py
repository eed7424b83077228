"""BLEU (Papineni et al. 2002), with sacreBLEU's tokeniser for the target language.

BLEU over characters (Denoual and Lepage 2005) is as sacreBLEU's `char` tokeniser gives it.
"""

from functools import partial

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, divide, like_sacrebleu
from mtcore.metrics.kernels.packed import Packed
from mtcore.metrics.packing import pack_characters, pack_words
from mtcore.metrics.tokens import bleu_tokeniser

_ORDER = 4


def _statistics(corpus: AlignedTexts, outputs: Packed, references: Packed) -> np.ndarray:
    """The output's length, the closest reference's, then each order's matches and n-grams."""
    from mtcore.metrics.kernels import ngrams

    lengths = outputs.lengths[..., None]
    # Sorted, so that the shorter wins a tie.
    options = np.sort(np.where(corpus.present, references.lengths, np.inf).T)
    closest = options[np.arange(outputs.segments), np.abs(lengths - options).argmin(axis=-1)]
    counts = ngrams.matches(outputs, references, _ORDER), ngrams.totals(outputs, _ORDER)
    return np.concatenate([lengths, closest[..., None], *counts], axis=-1)


def brevity_penalty(length: np.ndarray, reference_length: np.ndarray) -> np.ndarray:
    return np.exp(np.minimum(0, 1 - divide(reference_length, length, np.inf)))


def bleu(totals: np.ndarray, effective_order: bool = False) -> np.ndarray:
    matches, ngrams = totals[..., 2 : 2 + _ORDER], totals[..., 2 + _ORDER :]
    # As in mteval-v13a, each further order without a match counts half as much as the last.
    smoothed = np.where(matches > 0, matches, 0.5 ** np.cumsum(matches == 0, axis=-1))
    orders = (ngrams > 0).sum(axis=-1)
    mean = np.exp(divide(np.log(divide(smoothed, ngrams, 1)).sum(axis=-1), orders, 0))
    scored = (matches[..., 0] > 0) & (effective_order | (orders == _ORDER))
    return np.where(scored, 100 * mean * brevity_penalty(totals[..., 0], totals[..., 1]), 0)


def _signature(corpus: AlignedTexts, tokeniser: str) -> str:
    return like_sacrebleu(corpus, f"case:mixed|eff:no|tok:{tokeniser}|smooth:exp")


def _word_statistics(corpus: AlignedTexts) -> np.ndarray:
    tokeniser = bleu_tokeniser(corpus.target_lang, corpus.tokenize)
    return _statistics(corpus, *pack_words(tokeniser, corpus.outputs, corpus.references))


BLEU = Metric(
    "bleu",
    "BLEU",
    "Word n-grams shared with the reference.",
    _word_statistics,
    bleu,
    lambda corpus: _signature(corpus, bleu_tokeniser(corpus.target_lang, corpus.tokenize).name),
    order=10,
    segment_score=partial(bleu, effective_order=True),
)
CHARACTER_BLEU = Metric(
    "char-bleu",
    "Character BLEU",
    "BLEU over characters, which needs no tokeniser.",
    lambda corpus: _statistics(corpus, *pack_characters(corpus.outputs, corpus.references)),
    bleu,
    lambda corpus: _signature(corpus, "char"),
    order=28,
    segment_score=partial(bleu, effective_order=True),
)
