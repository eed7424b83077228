"""What edit rates share: the fewest edits to any reference, over the references' mean length."""

from collections.abc import Sequence
from functools import partial

import numpy as np

from mtcore.metrics.base import AlignedTexts, Column, Metric, divide
from mtcore.metrics.packing import pack_words
from mtcore.metrics.tokens import AT_SPACES, Split, Tokeniser

edit_metric = partial(Metric, higher_is_better=False, longest=20_000)


def fewest_edits(edits: np.ndarray, lengths: np.ndarray, present: np.ndarray) -> np.ndarray:
    """`edits` is (references, outputs, segments); the others are (references, segments)."""
    fewest = np.where(present[:, None], edits, np.inf).min(axis=0)
    length = lengths.sum(axis=0) / present.sum(axis=0)
    return np.stack(np.broadcast_arrays(fewest, length), axis=-1)


def ter_statistics(
    outputs: Sequence[Column], references: Sequence[Column], tokeniser: Tokeniser = AT_SPACES
) -> np.ndarray:
    from mtcore.metrics.kernels import shifts

    present = np.array([[text is not None for text in column] for column in references])
    given, wanted = pack_words(tokeniser, outputs, references)
    edits = [shifts.edits(given, wanted.column(index)) for index in range(len(references))]
    return fewest_edits(np.array(edits), wanted.lengths, present)


def levenshtein_statistics(corpus: AlignedTexts, split: Split) -> np.ndarray:
    """`split` gives a text's words, or a string if its characters are to be compared."""
    from rapidfuzz.distance import Levenshtein

    references = [[split(text or "") for text in column] for column in corpus.references]
    edits = np.empty((len(references), len(corpus.outputs), len(references[0])))
    for index, column in enumerate(corpus.outputs):  # One at a time, since words take much memory.
        output = [split(text) for text in column]
        edits[:, index] = [list(map(Levenshtein.distance, output, each)) for each in references]
    lengths = np.array([list(map(len, reference)) for reference in references])
    return fewest_edits(edits, lengths, corpus.present)


def edit_rate(totals: np.ndarray) -> np.ndarray:
    return divide(totals[..., 0], totals[..., 1], totals[..., 0] > 0)


def edits_per_hundred(totals: np.ndarray) -> np.ndarray:
    return 100 * edit_rate(totals)
