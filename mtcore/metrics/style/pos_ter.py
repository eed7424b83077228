"""TER over parts of speech, which compares structure whatever the words are."""

from collections.abc import Sequence

import numpy as np

from mtcore.metrics.base import Column
from mtcore.metrics.edit_rates import ter_statistics
from mtcore.metrics.tokens import Tokeniser, pack_words


def tag_edits(outputs: Sequence[Column], references: Sequence[Column]) -> np.ndarray:
    """(outputs, segments, 2): edits and reference tags, from tags that are joined by spaces."""
    present = np.array([[tags is not None for tags in column] for column in references])
    packed = pack_words(Tokeniser("space"), outputs, references)
    return ter_statistics(packed[0], packed[1], present)
