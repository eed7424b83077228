"""Choosing lines by a value, the paper's ΔP or a random one, without holding all the values.

Values come as chunks of float32 that are never negative. NaN marks a line that cannot be chosen.
"""

import heapq
import math
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from numpy.typing import NDArray

from mtcore.nmt.data.origins import Sentence
from mtcore.nmt.results import Score

Values = NDArray[np.float32]

BIN_WIDTH, BINS = 0.025, 60  # One more bin holds everything from 1.5 up.
_CHUNK = 1 << 16


def delta_p(supervised: Score, unsupervised: Score) -> float:
    """The ratio of the two sentences' exp(mean log-probability of a token)."""
    first, second = (score.log_probability / score.tokens for score in (supervised, unsupervised))
    return math.exp(min(second - first, 80))  # It has to fit a float32.


@dataclass(frozen=True)
class Cut:
    """Takes the values above `threshold`, and the first `ties` that equal it."""

    threshold: float
    ties: float = math.inf

    @classmethod
    def at(cls, threshold: float) -> "Cut":
        return cls(float(np.float32(threshold)))  # Or a stored 0.65 would fall short of 0.65.

    @classmethod
    def top(cls, count: int, values: Callable[[], Iterable[Values]]) -> "Cut":
        """Takes the `count` highest. Such floats sort as their bits do, so two tallies find it."""
        upper, count = _reached(_tally(_bits(chunk) >> 16 for chunk in values()), count)
        if not count:
            return cls(math.inf)
        within = (bits[bits >> 16 == upper] & 0xFFFF for bits in map(_bits, values()))
        lower, count = _reached(_tally(within), count)
        return cls(float(np.uint32(upper << 16 | lower).view(np.float32)), count)

    def choices(self, values: Iterable[Values]) -> Iterator[bool]:
        ties = self.ties
        for value in each_of(values):
            if value == self.threshold:
                ties -= 1
            yield value > self.threshold or (value == self.threshold and ties >= 0)


def _bits(values: Values) -> NDArray[np.uint32]:
    return values[~np.isnan(values)].view(np.uint32)


def _tally(chunks: Iterable[NDArray[np.integer]]) -> NDArray[np.int64]:
    return sum((np.bincount(c, minlength=1 << 16) for c in chunks), np.zeros(1 << 16, np.int64))


def _reached(tally: NDArray[np.int64], count: int) -> tuple[int, int]:
    """The bin that holds the `count`th highest, and how many are taken from it."""
    from_top = tally[::-1].cumsum()
    count = min(count, int(from_top[-1]))
    place = int(from_top.searchsorted(count))
    return len(tally) - 1 - place, count - int(from_top[place] - tally[-1 - place])


def each_of(values: Iterable[Values]) -> Iterator[float]:
    return (value for chunk in values for value in chunk.tolist())


def stored_values(path: Path) -> Iterator[Values]:
    with path.open("rb") as file:
        while data := file.read(4 * _CHUNK):
            yield np.frombuffer(data, "<f4")


def random_choices(count: int, total: int, seed: int) -> Iterator[bool]:
    """Exactly `count` of `total`. Under one seed, a smaller choice lies within a larger one."""

    def values() -> Iterator[Values]:
        source = np.random.PCG64(seed)  # NumPy keeps its raw stream the same in every release.
        for start in range(0, total, _CHUNK):
            yield (source.random_raw(min(_CHUNK, total - start)) >> 40).astype(np.float32)

    return Cut.top(count, values).choices(values())


def histogram(values: Iterable[Values]) -> list[int]:
    """A bin includes its lower edge, as a threshold does."""
    edges = np.append(np.arange(BINS + 1) * BIN_WIDTH, np.inf).astype(np.float32)
    counts = np.zeros(BINS + 1, np.int64)
    for chunk in values:
        counts += np.histogram(chunk[~np.isnan(chunk)], edges)[0]
    return counts.tolist()


def paired(
    firsts: Iterable[Sentence], seconds: Iterable[Sentence]
) -> Iterator[tuple[Sentence, Sentence | None]]:
    """Each line of one back-translation with the other's, where that has not dropped it."""
    others = iter(seconds)
    other = next(others, None)
    for first in firsts:
        while other and other.line < first.line:
            other = next(others, None)
        yield first, (other if other and other.line == first.line else None)


class Examples:
    """The lines nearest to a cut on either side, among those that the systems differ on."""

    def __init__(self, each_side: int = 5) -> None:
        self._most = each_side
        self._heaps: dict[bool, list[tuple[float, int, tuple[str, ...]]]] = {True: [], False: []}

    def offer(self, value: float, is_taken: bool, first: Sentence, second: Sentence | None) -> None:
        if second and second.texts != first.texts and not math.isnan(value):
            heap, texts = self._heaps[is_taken], (first.texts[1], first.texts[0], second.texts[0])
            push = heapq.heappush if len(heap) < self._most else heapq.heappushpop
            push(heap, (-value if is_taken else value, -first.line, texts))

    def side(self, is_taken: bool) -> list[list[float | str]]:
        """ΔP, the real sentence and the two translations, from the highest ΔP down."""
        found = sorted(self._heaps[is_taken], key=lambda each: -abs(each[0]))
        return [[abs(value), *texts] for value, _, texts in found]
