"""BLEU (Papineni et al. 2002), with sacreBLEU's tokeniser for the target language."""

from functools import partial

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric, divide, like_sacrebleu
from mtcore.metrics.tokens import Packed, bleu_tokeniser, pack_words

_ORDER = 4


def bleu_statistics(outputs: Packed, references: Packed, present: np.ndarray) -> np.ndarray:
    """The output's length, the closest reference's, then each order's matches and n-grams."""
    from mtcore.metrics.kernels import ngrams

    lengths = outputs.lengths[..., None]
    options = np.sort(np.where(present, references.lengths, np.inf).T)  # The shorter wins a tie.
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


sentence_bleu = partial(bleu, effective_order=True)


def bleu_signature(corpus: AlignedTexts, tokeniser: str) -> str:
    return like_sacrebleu(corpus, f"case:mixed|eff:no|tok:{tokeniser}|smooth:exp")


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    tokeniser = bleu_tokeniser(corpus.target_lang)
    outputs, references = pack_words(tokeniser, corpus.outputs, corpus.references)
    return bleu_statistics(outputs, references, corpus.present)


METRIC = Metric(
    "bleu",
    "BLEU",
    "Word n-grams shared with the reference.",
    _statistics,
    bleu,
    lambda corpus: bleu_signature(corpus, bleu_tokeniser(corpus.target_lang).name),
    order=10,
    segment_score=sentence_bleu,
)
