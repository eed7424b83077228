"""Gives each seat of each page of a plan to a rater. The same plan is always dealt alike.

Whole batches are dealt first, and exchanged until the shares are close. Batches are split only if
the shares are then still unfair, or pass the cap.
"""

import heapq
import math
from collections import Counter
from collections.abc import Sequence
from functools import partial
from random import Random

import scipy

from campaigns.planning.exchanges import CAP_ONLY, CLOSE, FAIR, FAIR_IN_WORDS, even_out
from campaigns.planning.holdings import Holdings, Outline
from campaigns.planning.spreading import spread_systems

_CHOICE = 6  # A batch's raters come from so many who have the least work.
_REMEMBERED = 3  # Of a batch's raters, each counts as meeting only so many before them.
_FEW_PIECES, _RESTARTS = 200, 12


class CapTooLow(Exception):
    def __init__(self, enough: int) -> None:
        self.enough = enough  # This cap, and any higher one, is accepted.


def deal(batches: Sequence[Outline], raters: int, cap: int | None, *, evenly: bool) -> Holdings:
    """No share passes the cap. Unless `evenly`, that is all that is asked of the shares."""
    holdings = _within_cap(batches, raters, cap, evenly)
    is_small = sum(len(batch.pieces) * batch.seats for batch in batches) <= _FEW_PIECES
    if evenly and is_small and holdings.screens.all() and not _is_fair(holdings, cap):
        # With so few pieces the search easily gets stuck, and it is cheap to begin elsewhere.
        others = (_from_random_start(batches, raters, cap, seed) for seed in range(_RESTARTS))
        holdings = next((other for other in others if _is_fair(other, cap)), holdings)
    spread_systems(holdings)
    holdings.put_idle_last()
    return holdings


def even_groups(batches: Sequence[Outline], count: int) -> list[list[int]]:
    """The indices of batches with one seat each, in groups of about equal words and screens."""
    holdings = Holdings(batches, _in_turn(batches, count), count)
    even_out(holdings, None, CLOSE, may_cut=False)
    return [sorted(lots) for lots in holdings.lots]


def _within_cap(batches: Sequence[Outline], raters: int, cap: int | None, evenly: bool) -> Holdings:
    takers = _in_turn(batches, raters)
    lowest = math.ceil(sum(batch.screens * batch.seats for batch in batches) / raters)
    if cap is None or cap >= lowest:
        holdings = _evened(Holdings(batches, takers, raters), cap, evenly)
        if cap is None or holdings.screens.max() <= cap:
            return holdings
    # This search does not depend on the cap, so the cap that it advises is sure to be met.
    holdings = _evened(Holdings(batches, takers, raters), lowest, evenly=False)
    if (enough := int(holdings.screens.max())) > cap:
        raise CapTooLow(enough)
    return _cut(holdings, cap, evenly)


def _evened(holdings: Holdings, cap: int | None, evenly: bool) -> Holdings:
    even_out(holdings, cap, CLOSE if evenly else CAP_ONLY, may_cut=False)
    return _cut(holdings, cap, evenly)


def _cut(holdings: Holdings, cap: int | None, evenly: bool) -> Holdings:
    for aim in (FAIR, FAIR_IN_WORDS) if evenly else (CAP_ONLY,):
        even_out(holdings, cap, aim, may_cut=True)
    return holdings


def _from_random_start(
    batches: Sequence[Outline], raters: int, cap: int | None, seed: int
) -> Holdings:
    random = Random(seed)
    takers = [random.sample(range(raters), batch.seats) for batch in batches]
    return _cut(Holdings(batches, takers, raters), cap, evenly=True)


def _is_fair(holdings: Holdings, cap: int | None) -> bool:
    is_within_cap = cap is None or holdings.screens.max() <= cap
    return bool(is_within_cap and holdings.words.max() <= FAIR.words * holdings.words.min())


def _in_turn(batches: Sequence[Outline], raters: int) -> list[list[int]]:
    """The raters of each batch: those with the least work so far.

    Raters work in the order of the batches, so all of a batch's raters come to it at about the
    same point of their shares. The batches with an extra seat are dealt first and by their screens
    alone, so that everybody's agreement rests on as many ratings.
    """
    words = max(sum(batch.words for batch in batches), 1) / len(batches)
    screens = sum(batch.screens for batch in batches) / len(batches)
    # Work is counted in average batches.
    sizes = [(2 * batch.words / words + batch.screens / screens) / 3 for batch in batches]
    usual = min(batch.seats for batch in batches)
    takers: list[list[int]] = [[] for _ in batches]
    meetings, loads = _Meetings(raters), [0.0] * raters
    queue = _Queue(loads, meetings)
    for number, batch in enumerate(batches):
        if batch.seats > usual:
            takers[number] = queue.take(batch.seats, batch.screens / screens)
            for rater in takers[number]:
                loads[rater] += sizes[number]
    queue = _Queue(loads, meetings)
    return [seated or queue.take(usual, size) for seated, size in zip(takers, sizes, strict=True)]


class _Meetings:
    """Who has shared a batch with whom. Raters can be compared only if a chain links them."""

    def __init__(self, raters: int) -> None:
        self._counts: list[Counter[int]] = [Counter() for _ in range(raters)]
        self._linked = scipy.cluster.hierarchy.DisjointSet(range(raters))

    def rank(self, seated: list[int], least: float, rater: tuple[float, int]) -> tuple[float, ...]:
        """First those who are less than a batch ahead, and of them the greatest stranger."""
        load, number = rater
        is_linked = self._linked.n_subsets == 1 or self._linked.connected(seated[0], number)
        met = sum([self._counts[other].get(number, 0) for other in seated])
        return max(int(load - least + 0.01), 0), is_linked, met, load

    def add(self, seated: list[int], rater: int) -> None:
        for other in seated:
            self._counts[other][rater] += 1
            self._counts[rater][other] += 1
            if self._linked.n_subsets > 1:
                self._linked.merge(other, rater)


class _Queue:
    """The raters by their loads of work."""

    def __init__(self, loads: list[float], meetings: _Meetings) -> None:
        self._waiting = sorted((load, rater) for rater, load in enumerate(loads))  # A heap.
        self._front: list[tuple[float, int]] = []
        self._meetings = meetings

    def take(self, seats: int, size: float) -> list[int]:
        seated: list[int] = []
        loads: list[float] = []
        for _ in range(seats):
            while self._waiting and len(self._front) < _CHOICE:
                self._front.append(heapq.heappop(self._waiting))
            if last := seated[-_REMEMBERED:]:
                load, rater = min(self._front, key=partial(self._meetings.rank, last, loads[0]))
                self._meetings.add(last, rater)
            else:
                load, rater = min(self._front)
            self._front.remove((load, rater))
            seated.append(rater)
            loads.append(load)
        for load, rater in zip(loads, seated, strict=True):
            heapq.heappush(self._waiting, (load + size, rater))
        return seated
