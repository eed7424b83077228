"""Word error rate: the Levenshtein distance over words."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, own_signature
from mtcore.metrics.edit_rates import edit_metric, edits_per_hundred, levenshtein_statistics
from mtcore.metrics.tokens import plain_tokeniser


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    split = plain_tokeniser(corpus.target_lang).words
    references = [[split(text or "") for text in column] for column in corpus.references]
    outputs = ([split(text) for text in column] for column in corpus.outputs)  # One at a time.
    found = [levenshtein_statistics([output], references, corpus.present) for output in outputs]
    return np.concatenate(found)


def _signature(corpus: AlignedTexts) -> str:
    tokeniser = plain_tokeniser(corpus.target_lang).name
    return own_signature(f"nrefs:{corpus.nrefs}", "case:mixed", f"tok:{tokeniser}")


METRIC = edit_metric(
    "wer",
    "WER",
    "Word edits, without moves, for each 100 words of the reference.",
    _statistics,
    edits_per_hundred,
    _signature,
    order=32,
)
