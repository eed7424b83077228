"""What rating costs under a budget, and the order in which segments come up for it."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

MOST_SYSTEMS = 60  # A segment's texts are kept in the bits of one integer.
_OPENING = 0.2  # This share of the budget is spent evenly before the planner trusts any estimate.
_ROUND = 0.05  # From then on it plans anew after each such share.


@dataclass(frozen=True)
class Problem:
    goal: str  # best, ranking or pair.
    budget: float
    texts: np.ndarray  # (segment, system): see `number_texts`.
    prices: np.ndarray  # What a segment costs with 0, 1, 2… distinct texts.

    def costs(self, first: int, chosen: np.ndarray) -> np.ndarray:
        """The cost of each row of a plan that starts at segment `first`."""
        shown = (self._bits[first : first + len(chosen)] * chosen).T
        return self.prices[np.bitwise_count(np.bitwise_or.reduce(shown))]

    @cached_property
    def _bits(self) -> np.ndarray:
        """A bit for each text, so that a segment's distinct texts are counted without a sort."""
        return 1 << self.texts

    def even_cost(self, segments: int | None = None) -> float:
        """Of rating all systems on the first segments, or on all."""
        return float(self.costs(0, np.ones(self.texts[:segments].shape, dtype=bool)).sum())

    def next_round(self, rated: float) -> float:
        """How many ratings must be in before a plan that was made at `rated` is replaced."""
        scope = min(self.budget, self.even_cost())
        return max(rated + _ROUND * scope, _OPENING * scope)


def number_texts(rows: Sequence[Sequence[Hashable]]) -> np.ndarray:
    """For each segment and system, the first system that has the same text."""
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


def _spread_evenly(count: int, random: np.random.Generator) -> np.ndarray:
    """A random order of 0 to `count` - 1, of which any first part covers that range evenly.

    Neighbouring blocks are merged by taking one from each in turn, with a coin for who goes first.
    """
    blocks = np.arange(1 << (count - 1).bit_length())[:, None]
    while len(blocks) > 1:
        turns = np.stack([blocks[::2], blocks[1::2]], axis=2)
        blocks = random.permuted(turns, axis=2).reshape(len(turns), -1)
    return blocks[blocks < count]
