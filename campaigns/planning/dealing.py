"""Gives each seat of each page of a plan to a rater. The same plan is always dealt alike.

Whole batches are dealt first, and exchanged until the shares are close. Batches are split only if
the shares are then still unfair, or pass the cap.
"""

import heapq
import math
from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from functools import partial
from random import Random

import scipy

from campaigns.planning.exchanges import ANY, CLOSE, FAIR, Exchanges
from campaigns.planning.holdings import Holdings, Outline

_CHOICE = 6  # A batch's raters come from so many who have the least work.
_REMEMBERED = 3  # Of a batch's raters, each counts as meeting only so many before them.
_SWAPS_PER_PAGE, _MOST_SWAPS = 150, 400_000


class CapTooLow(Exception):
    def __init__(self, enough: int) -> None:
        self.enough = enough  # This cap, and any higher one, is accepted.


def deal(batches: Sequence[Outline], raters: int, cap: int | None, *, evenly: bool) -> Holdings:
    """No share passes the cap. Unless `evenly`, that is all that is asked of the shares."""
    takers = _in_turn(batches, raters)
    lowest = math.ceil(sum(batch.screens * batch.seats for batch in batches) / raters)
    holdings = Holdings(batches, takers, raters)
    if cap is None or cap >= lowest:
        _even_out(holdings, cap, evenly)
    if cap is not None and holdings.screens.max() > cap:
        # This search does not depend on the cap, so the cap that it advises is sure to be met.
        holdings = Holdings(batches, takers, raters)
        _even_out(holdings, lowest, evenly=False)
        if (enough := int(holdings.screens.max())) > cap:
            raise CapTooLow(enough)
        if evenly:
            Exchanges(holdings, cap, may_cut=True).even_out(FAIR)
    _spread_systems(holdings)
    holdings.put_idle_last()
    return holdings


def even_groups(batches: Sequence[Outline], count: int) -> list[list[int]]:
    """The indices of batches with one seat each, in groups of about equal words and screens."""
    holdings = Holdings(batches, _in_turn(batches, count), count)
    Exchanges(holdings, None, may_cut=False).even_out(CLOSE)
    return [sorted(lots) for lots in holdings.lots]


def _even_out(holdings: Holdings, cap: int | None, evenly: bool) -> None:
    Exchanges(holdings, cap, may_cut=False).even_out(CLOSE if evenly else ANY)
    Exchanges(holdings, cap, may_cut=True).even_out(FAIR if evenly else ANY)


def _in_turn(batches: Sequence[Outline], raters: int) -> list[list[int]]:
    """The raters of each batch: those with the least work so far.

    Raters work in the order of the batches, so all of a batch's raters come to it at about the
    same point of their shares. Batches with more seats are dealt first, so that everybody has as
    many of them.
    """
    words = max(sum(batch.words for batch in batches), 1) / len(batches)
    screens = sum(batch.screens for batch in batches) / len(batches)
    # Work is counted in average batches.
    waiting = [(0.0, rater) for rater in range(raters)]
    choice: list[tuple[float, int]] = []
    meetings = _Meetings(raters)
    takers: list[list[int]] = [[] for _ in batches]
    for number in sorted(range(len(batches)), key=lambda number: -batches[number].seats):
        batch, seated = batches[number], takers[number]
        size = (2 * batch.words / words + batch.screens / screens) / 3
        loads: list[float] = []
        for _ in range(batch.seats):
            while waiting and len(choice) < _CHOICE:
                choice.append(heapq.heappop(waiting))
            rank = partial(meetings.rank, seated[-_REMEMBERED:], loads[0]) if seated else None
            load, rater = chosen = min(choice, key=rank) if rank else min(choice)
            choice.remove(chosen)
            meetings.add(seated[-_REMEMBERED:], rater)
            seated.append(rater)
            loads.append(load)
        for load, rater in zip(loads, seated, strict=True):
            heapq.heappush(waiting, (load + size, rater))
    return takers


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


def _spread_systems(holdings: Holdings) -> None:
    """Swap equal pages of split batches, so that each rater sees the systems equally often.

    The swaps are drawn at random, and made unless they raise the sum of the squared counts.
    """
    seen: list[Counter[Hashable]] = [Counter() for _ in holdings.lots]
    alike: dict[tuple[int, ...], list[list[int]]] = defaultdict(list)
    for rater, lots in enumerate(holdings.lots):
        for number, lot in lots.items():
            batch = holdings.batches[number]
            if len(lot) < len(batch.pieces) and not batch.by_seat:
                for index in lot:
                    piece = batch.pieces[index]
                    seen[rater].update(piece.systems)
                    alike[number, piece.stretch, piece.screens].append([rater, index])
    seats = [
        (key[0], seat, others)
        for key, others in alike.items()
        if len({rater for rater, _ in others}) > 1
        for seat in others
    ]
    random = Random(0)
    for _ in range(min(_SWAPS_PER_PAGE * len(seats), _MOST_SWAPS)):
        number, seat, others = random.choice(seats)
        (one, given), (other, taken) = seat, (second := random.choice(others))
        if given in holdings.lots[other][number] or taken in holdings.lots[one][number]:
            continue
        pieces = holdings.batches[number].pieces
        change = dict.fromkeys(pieces[given].systems, 1)
        for system in pieces[taken].systems:
            change[system] = change.get(system, 0) - 1
        if (
            sum(n * (n + seen[other][system] - seen[one][system]) for system, n in change.items())
            <= 0
        ):
            holdings.move(number, [given], one, other)
            holdings.move(number, [taken], other, one)
            seen[one].subtract(change)
            seen[other].update(change)
            seat[1], second[1] = taken, given
