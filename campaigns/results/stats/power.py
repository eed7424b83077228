"""How many segments it takes to confirm a difference between two systems rated on the same ones.

These are the tests of `model` and `verdict`, worked out for a sample that is still to be drawn.
With more systems the pair is taken to be the only one that differs, which is Holm's strictest case.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from math import comb

import numpy as np
import scipy

from campaigns.results.stats.new_documents import PRICE_OF_LOOKING
from campaigns.results.stats.sequences import radius
from evalsite.common.errors import InputError
from mtcore.metrics.verdict import LEVEL

MOST_SEGMENTS = 1_000_000
_CERTAIN = 30  # Standard errors. Beyond this SciPy's noncentral t loses its accuracy.
_SAMPLES = 12  # Which documents a sample meets is chance, so the power is a mean over so many.
_POOLED_FREEDOM = 10  # What the other systems typically add to a pair's degrees of freedom.


@dataclass(frozen=True)
class Outlook:
    """A planned campaign. Beyond its test set, it goes on with further documents like those."""

    spread: float  # The standard deviation of two systems' difference on a segment, in all.
    luck: float  # That of one system's luck on a document, which is part of it.
    systems: int
    sizes: tuple[int, ...] = ()  # Of the documents. Without them every segment stands for itself.
    by_document: bool = False  # Whole documents are drawn, not segments.
    stretch: int = 0  # Or their even stretches of at most so many segments.

    def __post_init__(self) -> None:
        if self.sizes and self.luck >= (most := self.spread / 2**0.5):
            cause = f"Luck is part of the standard deviation, so it must be under {most:.3g}."
            raise InputError(cause, "luck")

    @property
    def level(self) -> float:
        return LEVEL / max(comb(self.systems, 2), 1)

    def power(self, segments: int, difference: float, level: float | None = None) -> float:
        """The chance that a true difference is confirmed, in the right direction."""
        level = level or self.level
        if not self.sizes:
            return float(
                _t_power(difference * segments**0.5 / self.spread, segments - 1, level / 2)
            )
        copies = max(segments / sum(self.sizes), 1)
        counts = np.array(
            [np.bincount(order[:segments], minlength=len(self.sizes)) for order in self._orders]
        )
        return self._power(counts, copies, difference, level)

    def ceiling(self, difference: float) -> float:
        """The power that no number of ratings of these documents can pass."""
        return self._power(np.full((1, len(self.sizes)), MOST_SEGMENTS), 1, difference, self.level)

    def documents(self, segments: int) -> int:
        """How many a sample of this size meets."""
        met = np.mean([len(np.unique(order[:segments])) for order in self._orders])
        return int(np.ceil(met * max(segments / sum(self.sizes), 1)))

    def segments_needed(self, difference: float, chance: float) -> int | None:
        """For a fixed plan. `None` is more than `MOST_SEGMENTS`."""
        return _fewest(lambda count: self.power(count, difference) >= chance)

    def segments_for_test_set(self, difference: float, chance: float) -> int | None:
        """For the lesser claim, of a difference that this test set really has."""
        return Outlook(self._noise, 0, self.systems).segments_needed(difference, chance)

    def segments_with_goal(self, difference: float, chance: float, span: float) -> int | None:
        """By then a goal has confirmed it with at least this chance."""

        def is_enough(count: int) -> bool:
            margin = scipy.special.ndtri(chance) * self.spread / count**0.5
            if radius(np.array(count), self.spread, self.level, span) + margin > difference:
                return False
            return self.power(count, difference, self.level / PRICE_OF_LOOKING) >= chance

        return _fewest(is_enough)

    @property
    def _noise(self) -> float:
        """Of a difference, within a document."""
        return (self.spread**2 - 2 * self.luck**2) ** 0.5 if self.sizes else self.spread

    @cached_property
    def _orders(self) -> list[np.ndarray]:
        """For each sample, the document of each segment in the order that they are drawn."""
        random, sizes = np.random.default_rng(1), np.array(self.sizes)
        if self.by_document:
            counts = np.ceil(sizes / (self.stretch or sizes.max())).astype(int)
            of = np.repeat(np.arange(len(sizes)), counts)  # The document of each stretch.
            nth = np.arange(len(of)) - np.repeat(counts.cumsum() - counts, counts)
            lengths = (nth + 1) * sizes[of] // counts[of] - nth * sizes[of] // counts[of]
            drawn = (random.permutation(len(of)) for _ in range(_SAMPLES))
            return [np.repeat(of[order], lengths[order]) for order in drawn]
        documents = np.repeat(np.arange(len(sizes)), sizes)
        return [random.permutation(documents) for _ in range(_SAMPLES)]

    def _power(self, counts: np.ndarray, copies: float, difference: float, level: float) -> float:
        """`counts` has a row for each sample, with its segments in each document."""
        luck, noise = 2 * self.luck**2, self._noise**2
        own = copies * (counts > 0).sum(axis=1) - 1
        freedom = np.minimum(own * (self.systems - 1), own + _POOLED_FREEDOM)
        # The model weighs documents by a high guess at luck, which costs a little precision.
        guess = luck + noise * (counts > 0).sum(axis=1) / counts.sum(axis=1)
        weights = 1 / (guess[:, None] * counts + noise)
        variance = (weights**2 * counts * (luck * counts + noise)).sum(axis=1)
        variance /= copies * (weights * counts).sum(axis=1) ** 2
        between = _t_power(difference / variance**0.5, freedom, level / 2)
        # The one-sided test on this test set, in which luck counts by a document's length.
        total = counts.sum(axis=1)
        error = (noise / total / copies) ** 0.5
        scatter = error**2 + luck * ((counts / total[:, None]) ** 2).sum(axis=1) / copies
        here = scipy.special.ndtr((difference + error * scipy.special.ndtri(level)) / scatter**0.5)
        # Both must pass. The more even the documents, the more they pass or fail together.
        alike = np.minimum(variance / scatter, 1)
        both = alike * np.minimum(between, here) + (1 - alike) * between * here
        return float(np.where(own >= 1, both, 0).mean())


def _t_power(shift: np.ndarray | float, freedom: np.ndarray | float, tail: float) -> np.ndarray:
    critical = scipy.special.stdtrit(freedom, 1 - tail)
    return 1 - np.nan_to_num(scipy.special.nctdtr(freedom, np.minimum(shift, _CERTAIN), critical))


def _fewest(is_enough: Callable[[int], bool]) -> int | None:
    counts = range(3, MOST_SEGMENTS + 1)
    index = bisect_left(counts, True, key=is_enough)
    return counts[index] if index < len(counts) else None
