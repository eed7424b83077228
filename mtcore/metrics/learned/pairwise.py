"""What the metrics share that give each translation one number from a model."""

from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

import numpy as np

from mtcore.metrics.base import AlignedTexts, Column, Examined


class Pair(NamedTuple):
    """A translation, and a reference or the source."""

    output: str
    other: str


class PairScore(NamedTuple):
    score: float
    is_cut: bool  # The model read only the beginning of a text.


def pairs_in(corpus: AlignedTexts, others: Sequence[Column]) -> list[Pair]:
    """Each pair once. Those that share a text are neighbours, and short segments come first."""
    rows = [[text for text in row if text is not None] for row in zip(*others, strict=True)]
    order = sorted(range(len(rows)), key=lambda i: (sum(map(len, rows[i])), rows[i]))
    pairs = (
        Pair(column[i], other)
        for i in order
        for column, covers in zip(corpus.outputs, corpus.covers, strict=True)
        if covers[i]
        for other in rows[i]
    )
    return list(dict.fromkeys(pairs))


def segment_means(
    corpus: AlignedTexts,
    scores_of: Callable[[str, int], Iterable[PairScore]],
    combine: Callable[[list[float]], float],
) -> Examined:
    """The statistics of a mean over segments, and how many of each output's were cut.

    `scores_of` takes a translation and its segment's index, and gives a score for each reference.
    """
    statistics = np.full((len(corpus.outputs), len(corpus.numbers), 2), np.nan)
    warnings = []
    for rows, column, covers in zip(statistics, corpus.outputs, corpus.covers, strict=True):
        cut = []
        for index in np.flatnonzero(covers).tolist():
            found = list(scores_of(column[index], index))
            rows[index] = combine([each.score for each in found]), 1
            if any(each.is_cut for each in found):
                cut.append(corpus.numbers[index] + 1)
        warnings.append([_cut_warning(cut)] if cut else [])
    return Examined(statistics, warnings=warnings)


def _cut_warning(numbers: list[int]) -> str:
    if len(numbers) == 1:
        return f"has 1 segment whose texts were cut to the model’s length: number {numbers[0]:,}"
    return (
        f"has {len(numbers):,} segments whose texts were cut to the model’s length, "
        f"first number {numbers[0]:,}"
    )
