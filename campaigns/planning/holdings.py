"""A plan as the dealer sees it, and who holds which of its seats. Raters are numbered from 0."""

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np


class Piece(NamedTuple):
    """The least that a rater can be dealt: a page, and the control that checks it."""

    page: int  # Its index in the batch.
    control: int | None
    screens: int
    words: int
    stretch: int  # The same for all the pages of one segment or stretch.
    systems: tuple[Hashable, ...]  # Those that it shows or, `by_seat`, the one for each seat.

    @property
    def controls(self) -> int:
        """How many of its screens are controls."""
        return 0 if self.control is None else self.screens // 2


class Outline(NamedTuple):
    """A batch without its texts. The sums are those of one seat."""

    pieces: Sequence[Piece]
    seats: int
    screens: int
    words: int
    by_seat: bool

    @classmethod
    def of(cls, pieces: Sequence[Piece], seats: int, by_seat: bool = False) -> "Outline":
        screens = sum([piece.screens for piece in pieces])
        return cls(pieces, seats, screens, sum([piece.words for piece in pieces]), by_seat)

    def shown(self, piece: int, seat: int) -> tuple[Hashable, ...]:
        systems = self.pieces[piece].systems
        return (systems[seat % len(systems)],) if self.by_seat else systems


@dataclass(frozen=True)
class Share:
    screens: int
    words: int
    controls: int  # Of the screens.


Lot = dict[int, int]
"""What a rater holds of one batch: the seat of each piece. It is replaced, and never changed."""


@lru_cache(maxsize=4096)
def _whole(pieces: int, seat: int) -> Lot:
    """One object serves all the batches of this size."""
    return dict.fromkeys(range(pieces), seat)


class Holdings:
    def __init__(self, batches: Sequence[Outline], takers: Iterable[Sequence[int]], raters: int):
        """`takers` has the rater of each seat of each batch."""
        self.batches = batches
        self.lots: list[dict[int, Lot]] = [{} for _ in range(raters)]  # By rater, then by batch.
        screens, words = [0] * raters, [0] * raters
        for number, (batch, seated) in enumerate(zip(batches, takers, strict=True)):
            for seat, rater in enumerate(seated):
                self.lots[rater][number] = _whole(len(batch.pieces), seat)
                screens[rater] += batch.screens
                words[rater] += batch.words
        self.screens, self.words = np.array(screens), np.array(words)

    def move(self, batch: int, pieces: Iterable[int], giver: int, taker: int) -> None:
        """The batch then comes last in the lots of both."""
        kept, taken = dict(self.lots[giver].pop(batch)), dict(self.lots[taker].pop(batch, {}))
        for index in pieces:
            taken[index] = kept.pop(index)
            piece = self.batches[batch].pieces[index]
            for rater, sign in ((giver, -1), (taker, 1)):
                self.screens[rater] += sign * piece.screens
                self.words[rater] += sign * piece.words
        self.lots[taker][batch] = taken
        if kept:
            self.lots[giver][batch] = kept

    def put_idle_last(self) -> None:
        """Where there is too little to go round, the first raters and crowd places get it."""
        order = np.argsort(self.screens == 0, kind="stable")
        self.lots = [self.lots[rater] for rater in order]
        self.screens, self.words = self.screens[order], self.words[order]

    def shares(self) -> list[Share]:
        shares = []
        for lots, screens, words in zip(self.lots, self.screens, self.words, strict=True):
            pieces = (self.batches[batch].pieces[n] for batch, lot in lots.items() for n in lot)
            controls = sum(piece.controls for piece in pieces)
            shares.append(Share(int(screens), int(words), controls))
        return shares

    def takers(self) -> Iterable[dict[tuple[int, int], int]]:
        """For each batch in turn, the rater of each seat and page."""
        holders: list[list[int]] = [[] for _ in self.batches]
        for rater, lots in enumerate(self.lots):
            for number in lots:
                holders[number].append(rater)
        for number, batch in enumerate(self.batches):
            yield {
                (seat, page): rater
                for rater in holders[number]
                for index, seat in self.lots[rater][number].items()
                for page in (batch.pieces[index].page, batch.pieces[index].control)
                if page is not None
            }
