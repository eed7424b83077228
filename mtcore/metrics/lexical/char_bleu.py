"""BLEU over characters (Denoual and Lepage 2005), as sacreBLEU's `char` tokeniser gives it."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, Metric
from mtcore.metrics.lexical.bleu import bleu, bleu_signature, bleu_statistics, sentence_bleu
from mtcore.metrics.tokens import pack_characters


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    outputs, references = pack_characters(corpus.outputs, corpus.references)
    return bleu_statistics(outputs, references, corpus.present)


METRIC = Metric(
    "char-bleu",
    "Character BLEU",
    "BLEU over characters, which needs no tokeniser.",
    _statistics,
    bleu,
    lambda corpus: bleu_signature(corpus, "char"),
    order=28,
    segment_score=sentence_bleu,
)
