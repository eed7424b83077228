"""Character error rate: the Levenshtein distance over code points, spaces included."""

import numpy as np

from mtcore.metrics.base import AlignedTexts, own_signature
from mtcore.metrics.edit_rates import edit_metric, edits_per_hundred, levenshtein_statistics


def _statistics(corpus: AlignedTexts) -> np.ndarray:
    outputs = [[text.strip() for text in column] for column in corpus.outputs]
    references = [[(text or "").strip() for text in column] for column in corpus.references]
    return levenshtein_statistics(outputs, references, corpus.present)


METRIC = edit_metric(
    "cer",
    "CER",
    "Character edits for each 100 characters of the reference.",
    _statistics,
    edits_per_hundred,
    lambda corpus: own_signature(f"nrefs:{corpus.nrefs}", "case:mixed", "space:yes"),
    order=34,
)
