"""Evens out raters' shares by exchanges between two of them.

The rater who is furthest from an even share finds a colleague who is off in the other direction,
and they make the best of all their moves and swaps. This is a local search on the sum of the
squared deviations in words and screens, in which whatever passes the cap counts first.
"""

import heapq
import math
from collections import Counter
from collections.abc import Hashable, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from campaigns.planning.holdings import Holdings


@dataclass(frozen=True)
class Aim:
    """How many times the smallest share the largest may be."""

    words: float
    screens: float
    words_first: bool = False  # Unfair words outweigh any unevenness in screens.


CAP_ONLY = Aim(math.inf, math.inf)
CLOSE = Aim(words=1.02, screens=1.04)
FAIR = Aim(words=1.1, screens=1.2)
FAIR_IN_WORDS = Aim(FAIR.words, math.inf, words_first=True)

_WORDS_WEIGHT = 4  # Against screens, since their tolerance is half as wide.
_FAIR_DEVIATION = 0.045  # From the mean in words. Shares within it are within 10% of each other.
_UNFAIR_WEIGHT = 200  # Of what passes that.
_LEAST_GAIN = 1e-9
# These keep the search linear in the number of raters.
_WHOLE_LOTS, _CUT_LOTS, _CUTS = 48, 12, 14
_MOST_OFFERS = 120
_TRIES, _TRIES_PER_RATER = 2000, 5
# An exchange's gain is divided by one more than the harm that it does.
_FURTHER_CUT, _FIRST_CUT = 0.25, 1.0
_PARTED_RATERS = 2.0  # Those who share a doubled batch were chosen to meet.
_MOVED_CONTROL = 4.0  # Away from its block, a control comes too soon after its original.


class _Offer(NamedTuple):
    screens: int
    words: int
    harm: float
    batch: int
    pieces: tuple[int, ...]


_NOTHING = _Offer(0, 0, 0, -1, ())
_Pairs = Iterator[tuple[_Offer, _Offer]]  # What one rater gives, and what they take.


def even_out(holdings: Holdings, cap: int | None, aim: Aim, *, may_cut: bool) -> None:
    """Stops as soon as the cap and the aim are met, or else when nothing helps.

    Unless they `may_cut`, raters exchange whole batches only.
    """
    _Search(holdings, cap, aim, may_cut).run()


class _Search:
    def __init__(self, holdings: Holdings, cap: int | None, aim: Aim, may_cut: bool) -> None:
        self._holdings, self._aim, self._may_cut = holdings, aim, may_cut
        self._usual_seats = min(batch.seats for batch in holdings.batches)
        self._cap = int(holdings.screens.sum()) if cap is None else cap
        self._screens = float(holdings.screens.mean())
        self._words = max(float(holdings.words.mean()), _LEAST_GAIN)

    def run(self) -> None:
        aim = self._aim
        screens, words = self._holdings.screens, self._holdings.words
        tries = _TRIES + _TRIES_PER_RATER * len(screens)
        is_stuck, has_changed = np.zeros(len(screens), dtype=bool), False
        while True:
            is_over = screens > self._cap
            is_waiting = is_over & ~is_stuck
            if not is_waiting.any() and tries > 0:
                is_out = _outliers(words, aim.words) | _outliers(screens, aim.screens)
                is_waiting = is_out & ~is_stuck
            if not is_waiting.any():
                if not has_changed or tries <= 0:
                    return
                is_stuck[:], has_changed = False, False
                continue
            waiting = np.flatnonzero(is_waiting)
            rater = int(waiting[self._error(screens[waiting], words[waiting]).argmax()])
            for other in self._partners(rater):
                if not is_over[rater]:  # The cap is met whatever it takes.
                    tries -= 1
                if self._exchange(rater, other, only_for_cap=tries <= 0 or aim is CAP_ONLY):
                    is_stuck[other], has_changed = False, True
                    break
            else:
                is_stuck[rater] = True

    def _error(self, screens: np.ndarray, words: np.ndarray) -> np.ndarray:
        deviation = np.abs(words / self._words - 1)
        unfair = np.maximum(deviation - _FAIR_DEVIATION, 0)
        in_words = _WORDS_WEIGHT * deviation**2 + _UNFAIR_WEIGHT * unfair**2
        if self._aim.words_first:
            in_words += _UNFAIR_WEIGHT * unfair
        return in_words + (screens / self._screens - 1) ** 2

    def _excess(self, screens: np.ndarray) -> np.ndarray:
        """Squared, so that an excess which cannot be avoided is spread."""
        return np.maximum(screens - self._cap, 0) ** 2

    def _partners(self, rater: int) -> list[int]:
        """The few whose deviation is most nearly the opposite of this rater's."""
        screens = self._holdings.screens / self._screens - 1
        words = self._holdings.words / self._words - 1
        likeness = _WORDS_WEIGHT * words[rater] * words + screens[rater] * screens
        if self._holdings.screens[rater] > self._cap:
            likeness = screens
        likeness[rater] = np.inf
        partners = []
        for _ in range(min(len(screens) - 1, 3 + 400 // len(screens))):
            partners.append(int(likeness.argmin()))
            likeness[partners[-1]] = np.inf
        return partners

    def _exchange(self, one: int, other: int, only_for_cap: bool) -> bool:
        """Make their best exchange, if any is better than none."""
        holdings = self._holdings
        gives, takes = self._offers(one, other), self._offers(other, one)
        given, taken = (np.array([offer[:3] for offer in side]).T for side in (gives, takes))
        screens, words = given[:2, :, None] - taken[:2, None, :]
        after = (holdings.screens[one] - screens, holdings.screens[other] + screens)
        excess = self._excess(after[0]) + self._excess(after[1])
        error = self._error(after[0], holdings.words[one] - words)
        error += self._error(after[1], holdings.words[other] + words)
        # The first offer of each is nothing, so that corner is the present state.
        relief, gain = excess[0, 0] - excess, error[0, 0] - error
        helps = relief > 0
        if not (only_for_cap or helps.any()):
            helps = (relief == 0) & (gain > _LEAST_GAIN)
        rows, columns = np.nonzero(helps)
        harm = 1 + given[2, rows] + taken[2, columns]
        ranked = np.lexsort((-gain[helps] / harm, -relief[helps] / harm))
        pairs: _Pairs = ((gives[rows[n]], takes[columns[n]]) for n in ranked)
        if self._may_cut and holdings.batches[0].by_seat:
            pairs = self._keeping_latin_square(one, other, pairs)
        for give, take in pairs:
            for offer, giver, taker in ((give, one, other), (take, other, one)):
                if offer.pieces:
                    holdings.move(offer.batch, offer.pieces, giver, taker)
            return True
        return False

    def _offers(self, giver: int, taker: int) -> list[_Offer]:
        """From the giver's last lots, so that who meets whom early on stays as it was dealt."""
        lots, known = self._holdings.lots[giver], self._holdings.lots[taker]
        if self._may_cut:
            batches = self._holdings.batches
            # One batch can have more words than a whole share should.
            longest = heapq.nlargest(1, lots, key=lambda n: batches[n].words)
            order = chain(longest, (n for n in reversed(lots) if n not in longest))
            new = (n for n in order if lots[n].keys() - known.get(n, {}).keys())
            cuts = chain.from_iterable(self._cuts(n, giver, taker) for n in islice(new, _CUT_LOTS))
            return [_NOTHING, *islice(cuts, _MOST_OFFERS)]
        offers = [_NOTHING]
        for number in islice((n for n in reversed(lots) if n not in known), _WHOLE_LOTS):
            batch = self._holdings.batches[number]
            harm = self._harm_of_moving(number)
            offers.append(_Offer(batch.screens, batch.words, harm, number, tuple(lots[number])))
        return offers

    def _harm_of_moving(self, batch: int) -> float:
        return _PARTED_RATERS if self._holdings.batches[batch].seats > self._usual_seats else 0

    def _cuts(self, number: int, giver: int, taker: int) -> Iterator[_Offer]:
        """The whole lot, and some or all of its pages of each stretch. Controls go last."""
        pieces = self._holdings.batches[number].pieces
        lot, known = self._holdings.lots[giver][number], self._holdings.lots[taker].get(number, {})
        new = [index for index in lot if index not in known]
        stretches: dict[int, list[int]] = {}
        for index in sorted(new, key=lambda index: pieces[index].control is not None):
            stretches.setdefault(pieces[index].stretch, []).append(index)

        def offer(indices: list[int], harm: float) -> _Offer:
            screens = sum([pieces[index].screens for index in indices])
            words = sum([pieces[index].words for index in indices])
            return _Offer(screens, words, harm, number, tuple(indices))

        if len(new) == len(lot):
            yield offer(new, self._harm_of_moving(number))
        cut = _FIRST_CUT if len(lot) == len(pieces) else _FURTHER_CUT
        for indices in stretches.values():
            for count in range(1, min(len(indices) + 1, len(lot)), math.ceil(len(indices) / _CUTS)):
                harm = cut if count < len(indices) else _FURTHER_CUT
                has_control = pieces[indices[count - 1]].control is not None
                yield offer(indices[:count], harm + _MOVED_CONTROL if has_control else harm)

    def _keeping_latin_square(self, one: int, other: int, pairs: _Pairs) -> _Pairs:
        """The exchanges after which both still meet all conditions equally often, but for one."""
        batches, lots = self._holdings.batches, self._holdings.lots
        conditions = batches[0].pieces[0].systems

        def met(rater: int, number: int, pieces: tuple[int, ...]) -> list[Hashable]:
            return [batches[number].shown(n, lots[rater][number][n])[0] for n in pieces]

        counts = {
            rater: Counter(
                chain.from_iterable(met(rater, n, tuple(lot)) for n, lot in lots[rater].items())
            )
            for rater in (one, other)
        }
        for give, take in pairs:
            change = Counter(met(one, give.batch, give.pieces))
            change.subtract(met(other, take.batch, take.pieces))
            mine = [counts[one][condition] - change[condition] for condition in conditions]
            theirs = [counts[other][condition] + change[condition] for condition in conditions]
            if max(mine) - min(mine) <= 1 and max(theirs) - min(theirs) <= 1:
                yield give, take


def _outliers(amounts: np.ndarray, tolerance: float) -> np.ndarray:
    """Nobody, if the largest and the smallest are within the tolerance."""
    if tolerance == math.inf or amounts.max() <= tolerance * amounts.min():
        return np.zeros(len(amounts), dtype=bool)
    mean, reach = amounts.mean(), math.sqrt(tolerance)
    return (amounts > mean * reach) | (amounts < mean / reach)
