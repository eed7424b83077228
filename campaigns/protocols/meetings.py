"""Divides texts into screens, so that systems meet each other and take each column evenly."""

import math
from collections import Counter
from collections.abc import Sequence
from itertools import permutations
from random import Random

import numpy as np

from campaigns.protocols.base import Candidate

_MOST_SWAPS = 20  # For one segment. What is still uneven is made up on later ones.


class Columns:
    """Counts how often each output has stood in each column, on screens of each size."""

    def __init__(self, counts: dict[str, int] | None = None) -> None:
        self.counts = Counter(counts or {})

    def loads(self, texts: Sequence[Candidate]) -> dict[tuple[int, ...], int]:
        """For each order of the texts, how often their outputs have had those columns before."""
        size = len(texts)
        had = [
            [sum(self.counts[_key(pk, column, size)] for pk in text["outputs"]) for text in texts]
            for column in range(size)
        ]
        return {
            order: sum(had[column][index] for column, index in enumerate(order))
            for order in permutations(range(size))
        }

    def add(self, shown: Sequence[Candidate]) -> None:
        for column, text in enumerate(shown):
            self.counts.update(_key(pk, column, len(shown)) for pk in text["outputs"])


def _key(output: int, column: int, size: int) -> str:
    """A string, since the counts are stored as JSON."""
    return f"{output} {column + 1}/{size}"


class EvenScreens:
    """Each text stands on one screen, and the screens are as few and as alike in size as can be.

    So 13 texts by 3 give screens of 3, 3, 3, 2 and 2.
    """

    def __init__(self, size: int, random: Random) -> None:
        self._size, self._random = size, random
        self._rows: dict[int, int] = {}  # By an output's id.
        self._met = np.zeros((0, 0))  # How often two outputs have shared a screen.
        self._columns = Columns()

    def deal(self, candidates: list[Candidate]) -> list[list[Candidate]]:
        if not candidates:
            return []
        texts = self._random.sample(candidates, len(candidates))
        count = math.ceil(len(texts) / self._size)
        members = self._members(texts)
        screen_of = np.arange(len(texts)) % count
        if count > 1:
            shares = members / members.sum(axis=1, keepdims=True)
            _part_frequent_pairs(screen_of, shares @ self._met @ shares.T)
        on_screen = np.eye(count)[screen_of].T @ members
        self._met += on_screen.T @ on_screen
        screens = [[texts[n] for n in np.flatnonzero(screen_of == each)] for each in range(count)]
        # Where the same two systems always meet, a strict balance would give every other side away.
        chance = 6 if len(texts) == 2 else 1
        return [self._in_columns(screen, chance) for screen in screens]

    def _members(self, texts: list[Candidate]) -> np.ndarray:
        """Texts by outputs: 1 where the output has that text."""
        for text in texts:
            for pk in text["outputs"]:
                self._rows.setdefault(pk, len(self._rows))
        if new := len(self._rows) - len(self._met):
            self._met = np.pad(self._met, (0, new))
        members = np.zeros((len(texts), len(self._rows)))
        for index, text in enumerate(texts):
            members[index, [self._rows[pk] for pk in text["outputs"]]] = 1
        return members

    def _in_columns(self, screen: list[Candidate], chance: int) -> list[Candidate]:
        loads = self._columns.loads(screen)
        order = min(loads, key=lambda order: loads[order] + chance * self._random.random())
        shown = [screen[index] for index in order]
        self._columns.add(shown)
        return shown


def _part_frequent_pairs(screen_of: np.ndarray, met: np.ndarray) -> None:
    """Swap texts between screens, while that lowers how often neighbours have met before."""
    np.fill_diagonal(met, 0)
    for _ in range(_MOST_SWAPS):
        together = screen_of[:, None] == screen_of
        beside = met @ together  # [a, b]: the meetings of a with the texts of b's screen.
        moved = beside - met - beside.diagonal()[:, None]  # If a took the place of b.
        change = np.where(together, 0, moved + moved.T).round(9)
        a, b = divmod(int(change.argmin()), len(met))
        if change[a, b] >= 0:
            return
        screen_of[[a, b]] = screen_of[[b, a]]
