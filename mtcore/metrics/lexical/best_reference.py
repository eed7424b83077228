"""For metrics that compare with one reference at a time, and keep the one that scores best."""

from collections.abc import Callable, Sequence
from typing import TypeVar

import numpy as np

from mtcore.metrics.base import AlignedTexts, Score

T = TypeVar("T")


def against_best_reference(
    corpus: AlignedTexts,
    prepare: Callable[[str], T],
    compare: Callable[[str, T], Sequence[float]],
    score: Score,
) -> np.ndarray:
    """Prepares each reference once, and compares each distinct translation with it once."""
    rows = []
    for index, outputs in enumerate(zip(*corpus.outputs, strict=True)):
        texts = (column[index] for column in corpus.references)
        references = [prepare(text) for text in texts if text is not None]
        best = {}
        for output in set(outputs):
            options = np.array([compare(output, reference) for reference in references], float)
            best[output] = options[score(options).argmax() if len(options) > 1 else 0]
        rows.append(np.array([best[output] for output in outputs]))
    return np.stack(rows, axis=1)
