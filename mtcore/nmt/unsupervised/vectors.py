"""Vectors for words or tokens, from the company that they keep.

They are a truncated SVD of positive pointwise mutual information: the matrix that skip-gram
factorises (Levy and Goldberg, 2014). Counting it takes seconds, and gives the same on every run.
"""

from collections import Counter
from collections.abc import Hashable, Iterable, Sequence
from typing import Generic, TypeVar

import torch
from torch import Tensor
from torch.nn.functional import normalize

T = TypeVar("T", bound=Hashable)
CONTEXTS = 3000  # Only the commonest tokens count as company, which bounds the memory.
_WINDOW = 4


class Text(Generic[T]):
    """Lines of tokens, numbered from the commonest. A rarer token than those kept is -1."""

    def __init__(self, lines: Sequence[Sequence[T]], most: int, least_count: int) -> None:
        counts = Counter(token for line in lines for token in line).most_common(most)
        self.tokens = [token for token, count in counts if count >= least_count]
        self.counts = torch.tensor([float(count) for _, count in counts[: len(self.tokens)]])
        self.numbers = {token: n for n, token in enumerate(self.tokens)}
        self._flat = torch.tensor([self.numbers.get(token, -1) for line in lines for token in line])
        self._line = torch.arange(len(lines)).repeat_interleave(torch.tensor([*map(len, lines)]))

    def neighbours(self, offsets: Iterable[int]) -> Tensor:
        """(tokens, contexts): how often the second stands at these offsets from the first."""
        columns = min(CONTEXTS, len(self.tokens))
        counts = torch.zeros(len(self.tokens) * columns)
        for offset in offsets:
            other, near = self._flat.roll(-offset), self._line.roll(-offset) == self._line
            near &= (self._flat >= 0) & (other >= 0) & (other < columns)
            cells = (self._flat * columns + other)[near]
            counts.index_add_(0, cells, torch.ones(len(cells)))
        return counts.view(-1, columns)

    def vectors(self, size: int) -> Tensor:
        """(tokens, size), of length one and centred."""
        # As in skip-gram, a neighbour counts the more the nearer it is.
        offsets = [o for reach in range(1, _WINDOW + 1) for o in range(-reach, reach + 1) if o]
        counts = self.neighbours(offsets)
        chance = normalize(counts.sum(0) ** 0.75, 1, 0) * counts.sum(1, keepdim=True)
        information = (counts / chance.clamp(min=1e-9)).log().clamp(min=0)
        # Without this, the many rare tokens would decide what the dimensions stand for.
        weighted = information * self.counts[:, None] ** 0.25
        values, axes = torch.linalg.eigh(weighted.T @ weighted)
        reduced = information @ axes[:, -size:] / values[-size:].clamp(min=1e-6) ** 0.25
        return centred(torch.nn.functional.pad(reduced, (0, size - reduced.size(1))))


def centred(vectors: Tensor) -> Tensor:
    unit = normalize(vectors)
    return normalize(unit - unit.mean(0))
