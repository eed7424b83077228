"""Swaps equal pages of split batches, so that each rater sees the systems equally often.

A rater whose counts are uneven tries swaps at random, and makes any that does not raise the sum of
the squared counts. One that leaves it as it is passes the fault on, until it meets its opposite.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from dataclasses import dataclass
from random import Random

from campaigns.planning.holdings import Holdings

_ROUNDS = 200
_SWAPS, _SWAPS_PER_SEAT = 100_000, 10  # The most that are tried. Not every plan can be even.


@dataclass(slots=True)
class _Seat:
    rater: int
    batch: int
    piece: int
    alike: list["_Seat"]  # Those on pages of the same text and length, with this one.


def spread_systems(holdings: Holdings) -> None:
    """No share changes its screens or words."""
    seats = _split_seats(holdings)
    seen: dict[int, Counter[Hashable]] = defaultdict(Counter)
    for rater, own in seats.items():
        for seat in own:
            seen[rater].update(holdings.batches[seat.batch].pieces[seat.piece].systems)
    systems = {system for counts in seen.values() for system in counts}
    tries = _SWAPS + _SWAPS_PER_SEAT * sum(map(len, seats.values()))
    random = Random(0)
    for _ in range(_ROUNDS):
        uneven = [seat for r, own in seats.items() if _spread(seen[r], systems) > 1 for seat in own]
        for seat in uneven:
            _try_swap(holdings, seen, seat, random.choice(seat.alike))
        tries -= len(uneven)
        if not uneven or tries <= 0:
            return


def _split_seats(holdings: Holdings) -> dict[int, list[_Seat]]:
    """By rater. A whole batch shows all systems, and post-editing's square is kept otherwise."""
    seats: dict[int, list[_Seat]] = defaultdict(list)
    groups: dict[tuple[int, ...], list[_Seat]] = defaultdict(list)
    for rater, lots in enumerate(holdings.lots):
        for number, lot in lots.items():
            batch = holdings.batches[number]
            if len(lot) < len(batch.pieces) and not batch.by_seat:
                for index in lot:
                    alike = groups[number, batch.pieces[index].stretch, batch.pieces[index].screens]
                    alike.append(_Seat(rater, number, index, alike))
                    seats[rater].append(alike[-1])
    return seats


def _spread(counts: Counter[Hashable], systems: set[Hashable]) -> int:
    times = [counts.get(system, 0) for system in systems]
    return max(times) - min(times)


def _try_swap(
    holdings: Holdings, seen: dict[int, Counter[Hashable]], one: _Seat, other: _Seat
) -> None:
    batch, lots = one.batch, holdings.lots
    if one.piece in lots[other.rater][batch] or other.piece in lots[one.rater][batch]:
        return
    pieces = holdings.batches[batch].pieces
    given = dict.fromkeys(pieces[one.piece].systems, 1)
    for system in pieces[other.piece].systems:
        given[system] = given.get(system, 0) - 1
    mine, theirs = seen[one.rater], seen[other.rater]
    if sum(n * (n + theirs[system] - mine[system]) for system, n in given.items()) <= 0:
        holdings.move(batch, [one.piece], one.rater, other.rater)
        holdings.move(batch, [other.piece], other.rater, one.rater)
        mine.subtract(given)
        theirs.update(given)
        one.piece, other.piece = other.piece, one.piece
