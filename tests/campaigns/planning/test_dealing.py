"""The dealer alone, on seeded plans of every shape."""

import math
from collections import Counter
from itertools import combinations, product
from random import Random

import pytest
import scipy

from campaigns.planning.dealing import CapTooLow, deal
from campaigns.planning.holdings import Outline, Piece
from tests.campaigns.planning.outlines import (
    latin_square,
    ratio,
    split_seats,
    stretches,
    system_spread,
)


def random_plan(seed):
    """The batches, the number of raters, and the number of systems or conditions."""
    random = Random(seed)
    raters, systems = random.choice([1, 2, 3, 4, 6, 9]), random.choice([1, 2, 3, 5])
    seats = min(raters, random.choice([1, 1, 2, 3]))
    count = random.choice([1, 3, 8, 20, 50])
    if seed % 5 == 0:
        return latin_square(random, count * systems + seed % 3, systems, seats), raters, systems
    shape = {"longest": random.choice([1, 1, 10]), "controls": random.choice([0, 0, 0.3, 1])}
    shape["doubled"] = random.choice([0, 0.3]) if seats == 1 < raters else 0
    return stretches(random, count, systems, seats, **shape), raters, systems


def advised_cap(batches, raters, evenly):
    with pytest.raises(CapTooLow) as refusal:
        deal(batches, raters, 0, evenly=evenly)
    return refusal.value.enough


def assert_whole(batches, holdings):
    """Each seat of each page has a rater, who has no other seat of it, and has its control."""
    screens, words = Counter(), Counter()
    for batch, takers in zip(batches, holdings.takers(), strict=True):
        pages = len(batch.pieces) + sum(piece.control is not None for piece in batch.pieces)
        assert set(takers) == set(product(range(batch.seats), range(pages)))
        for piece in batch.pieces:
            raters = [takers[seat, piece.page] for seat in range(batch.seats)]
            assert len(set(raters)) == batch.seats
            if piece.control is not None:
                assert raters == [takers[seat, piece.control] for seat in range(batch.seats)]
            screens.update(dict.fromkeys(raters, piece.screens))
            words.update(dict.fromkeys(raters, piece.words))
    shares = [(share.screens, share.words) for share in holdings.shares()]
    assert shares == [(screens[rater], words[rater]) for rater in range(len(shares))]
    assert shares == sorted(shares, key=lambda share: not share[0])


@pytest.mark.parametrize("seed", range(60))
def test_any_plan_is_dealt_whole_and_fairly(seed):
    batches, raters, systems = random_plan(seed)
    holdings = deal(batches, raters, None, evenly=True)
    assert_whole(batches, holdings)
    assert list(deal(batches, raters, None, evenly=True).takers()) == list(holdings.takers())
    pieces = [piece for batch in batches for piece in batch.pieces * batch.seats]
    assert (holdings.screens > 0).sum() == min(raters, len(pieces))
    # Half a dozen pages each can be evened out, unless one of them is most of a share.
    if len(pieces) >= 6 * raters and max(p.words for p in pieces) < holdings.words.mean() / 3:
        assert ratio(holdings.words) <= 1.1
    if len(pieces) >= 15 * raters:
        assert ratio(holdings.screens) <= 1.2
    # Pages with a control are twice as long, so they cannot be swapped for those without.
    has_some_controls = len({piece.control is None for piece in pieces}) > 1
    assert system_spread(holdings, range(systems)) <= 1 + has_some_controls


@pytest.mark.parametrize("seed", range(60, 120))
def test_the_advised_cap_and_any_higher_one_is_kept(seed):
    batches, raters, systems = random_plan(seed)
    evenly = seed % 2 == 0
    enough = advised_cap(batches, raters, evenly)
    average = math.ceil(sum(batch.screens * batch.seats for batch in batches) / raters)
    longest = max(piece.screens for batch in batches for piece in batch.pieces)
    assert average <= enough < average + longest + batches[0].by_seat
    for cap in (enough, enough + 1):
        holdings = deal(batches, raters, cap, evenly=evenly)
        assert_whole(batches, holdings)
        assert holdings.screens.max() <= cap
        assert not batches[0].by_seat or system_spread(holdings, range(systems)) <= 1


@pytest.mark.parametrize(("count", "systems", "seats"), [(120, 2, 1), (60, 13, 2), (90, 4, 3)])
def test_no_batch_is_split_where_whole_ones_can_be_even(count, systems, seats):
    holdings = deal(stretches(Random(1), count, systems, seats), 6, None, evenly=True)
    assert split_seats(holdings) == 0
    assert ratio(holdings.words) <= 1.02 and ratio(holdings.screens) <= 1.07


def equal_batches(count, systems, seats):
    return [
        Outline.of([Piece(n, None, 1, 10, number, (n,)) for n in range(systems)], seats)
        for number in range(count)
    ]


def test_only_the_batches_that_are_left_over_are_split():
    holdings = deal(equal_batches(20, 12, 1), 6, 40, evenly=True)
    assert (list(holdings.screens), split_seats(holdings)) == ([40] * 6, 2)


def test_a_pool_splits_nothing_that_its_cap_allows():
    assert split_seats(deal(equal_batches(4, 13, 2), 3, 39, evenly=False)) == 0


def meetings(holdings):
    together = (sorted(set(takers.values())) for takers in holdings.takers())
    return Counter(pair for raters in together for pair in combinations(raters, 2))


@pytest.mark.parametrize(("raters", "seats"), [(4, 2), (6, 2), (6, 3)])
def test_all_raters_meet_about_equally_often(raters, seats):
    met = meetings(deal(equal_batches(120, 2, seats), raters, None, evenly=True))
    assert len(met) == math.comb(raters, 2) and ratio(met.values()) <= 1.5


@pytest.mark.parametrize("raters", [4, 6, 15, 40])
def test_a_few_doubled_batches_link_all_raters_and_come_up_at_the_same_time(raters):
    batches = stretches(Random(raters), 20 * raters, 2)
    batches[::10] = [batch._replace(seats=2) for batch in batches[::10]]
    holdings = deal(batches, raters, None, evenly=True)
    linked = scipy.cluster.hierarchy.DisjointSet(range(raters))
    for pair in meetings(holdings):
        linked.merge(*pair)
    assert linked.n_subsets == 1
    for lots in holdings.lots:
        doubled = [n for n, number in enumerate(sorted(lots)) if batches[number].seats == 2]
        assert doubled[0] < len(lots) / 2 and 3 <= len(doubled) <= 5
