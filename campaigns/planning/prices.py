"""What rating costs under a budget, and the order in which segments or pages come up for it.

A unit is what is dealt at once, with all its chosen systems: a segment, or a page of a document.
"""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

MOST_SYSTEMS = 60  # A unit's texts are kept in the bits of one integer.
_OPENING = 0.2  # This share of the budget is spent evenly before the planner trusts any estimate.
_GUIDED_OPENING = 0.1  # Where metrics steady the first estimates.
_ROUND = 0.05  # From then on it plans anew after each such share.


@dataclass(frozen=True)
class Problem:
    goal: str  # best, ranking or pair.
    budget: float  # In the terms of the prices: ratings, seconds or words.
    texts: np.ndarray  # (unit, system): see `number_texts`.
    prices: np.ndarray  # What a unit costs with 0, 1, 2… distinct texts. Or a row for each unit.
    sizes: np.ndarray | None = None  # Each unit's segments, if they are pages.
    guess: np.ndarray | None = None  # The systems' standard scores under metrics. NaN if unknown.

    def costs(self, first: int, chosen: np.ndarray) -> np.ndarray:
        """The cost of each row of a plan that starts at unit `first`."""
        shown = (self._bits[first : first + len(chosen)] * chosen).T
        distinct = np.bitwise_count(np.bitwise_or.reduce(shown))
        if self.prices.ndim == 1:
            return self.prices[distinct]
        return self.prices[np.arange(first, first + len(chosen)), distinct]

    @cached_property
    def _bits(self) -> np.ndarray:
        """A bit for each text, so that a unit's distinct texts are counted without a sort."""
        return 1 << self.texts

    @cached_property
    def starts(self) -> np.ndarray:
        """The segments before each unit, and lastly those of all."""
        sizes = np.ones(len(self.texts), dtype=int) if self.sizes is None else self.sizes
        return np.r_[0, sizes.cumsum()]

    def even_cost(self, units: int | None = None) -> float:
        """Of rating all systems on the first units, or on all."""
        return float(self.costs(0, np.ones(self.texts[:units].shape, dtype=bool)).sum())

    def even_plan(self) -> np.ndarray:
        """All systems, on as many units as the budget pays for."""
        everything = np.ones(self.texts.shape, dtype=bool)
        return everything[self.costs(0, everything).cumsum() <= self.budget]

    def next_round(self, used: float) -> float:
        """How much of the budget is used when a plan that was made at `used` is replaced."""
        scope = min(self.budget, self.even_cost())
        opening = _OPENING if self.guess is None else _GUIDED_OPENING
        return max(used + _ROUND * scope, opening * scope)


def number_texts(rows: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """For each unit and system, the first system that has the same text."""
    return np.array([[row.index(text) for text in row] for row in rows], dtype=int)


def spread_over_documents(documents: Sequence[Hashable], random: np.random.Generator) -> np.ndarray:
    """A random order of segments, of which any first part draws on all documents in proportion.

    Give them in the order of the text. Systems differ by topic, and neighbours share one, so this
    makes early estimates steadier than a plain shuffle does.
    """
    numbers: dict[Hashable, int] = {}
    shuffled = _spread_evenly(len(documents), random)
    of = np.array([numbers.setdefault(name, len(numbers)) for name in documents])[shuffled]
    sizes = np.bincount(of)
    rank = np.empty(len(of))
    rank[np.argsort(of, kind="stable")] = np.arange(len(of)) - np.repeat(
        sizes.cumsum() - sizes, sizes
    )
    return shuffled[np.argsort((rank + random.random(len(sizes))[of]) / sizes[of])]


def spread_over_lengths(sizes: Sequence[int], random: np.random.Generator) -> np.ndarray:
    """A random order of pages, of which any first part has short and long ones in proportion.

    Give their segments, in the order of the text. A few long pages can hold most of a test set,
    and length goes with the kind of text, so a plain shuffle would often misjudge it early on.
    """
    return spread_over_documents([int(size).bit_length() for size in sizes], random)


def _spread_evenly(count: int, random: np.random.Generator) -> np.ndarray:
    """A random order of 0 to `count` - 1, of which any first part covers that range evenly.

    Neighbouring blocks are merged by taking one from each in turn, with a coin for who goes first.
    """
    blocks = np.arange(1 << (count - 1).bit_length())[:, None]
    while len(blocks) > 1:
        turns = np.stack([blocks[::2], blocks[1::2]], axis=2)
        blocks = random.permuted(turns, axis=2).reshape(len(turns), -1)
    return blocks[blocks < count]
