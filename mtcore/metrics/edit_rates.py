"""What edit rates share: the fewest edits to any reference, over the references' mean length."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from rapidfuzz.distance import Levenshtein

from mtcore.metrics.base import Column, Metric, divide
from mtcore.metrics.tokens import Packed, Tokeniser, pack_words

edit_metric = partial(Metric, higher_is_better=False, longest=20_000)
Tokens = Sequence[Sequence[Sequence[str]]]  # Columns whose segments are words or characters.


def fewest_edits(
    edits: Sequence[np.ndarray], lengths: np.ndarray, present: np.ndarray
) -> np.ndarray:
    """`edits` has (outputs, segments) for each reference; the others are (references, segments)."""
    fewest = np.where(present[:, None], edits, np.inf).min(axis=0)
    length = lengths.sum(axis=0) / present.sum(axis=0)
    return np.stack(np.broadcast_arrays(fewest, length), axis=-1)


def ter_statistics(outputs: Packed, references: Packed, present: np.ndarray) -> np.ndarray:
    from mtcore.metrics.kernels import shifts

    edits = [shifts.edits(outputs, references.column(index)) for index in range(len(present))]
    return fewest_edits(edits, references.lengths, present)


def tag_edits(outputs: Sequence[Column], references: Sequence[Column]) -> np.ndarray:
    """TER's statistics over parts of speech, from tags that are joined by spaces."""
    present = np.array([[tags is not None for tags in column] for column in references])
    packed = pack_words(Tokeniser("space"), outputs, references)
    return ter_statistics(packed[0], packed[1], present)


def levenshtein_statistics(outputs: Tokens, references: Tokens, present: np.ndarray) -> np.ndarray:
    edits = [
        np.array([list(map(Levenshtein.distance, output, reference)) for output in outputs])
        for reference in references
    ]
    lengths = np.array([list(map(len, reference)) for reference in references])
    return fewest_edits(edits, lengths, present)


def edit_rate(totals: np.ndarray) -> np.ndarray:
    return divide(totals[..., 0], totals[..., 1], totals[..., 0] > 0)


def edits_per_hundred(totals: np.ndarray) -> np.ndarray:
    return 100 * edit_rate(totals)
