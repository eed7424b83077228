"""Made-up plans for the dealer, and what it made of them."""

from collections import Counter

from campaigns.planning.holdings import Outline, Piece


def segment_words(random):
    """As skewed as the segments of a mixed test set: most are short, and a few very long."""
    return 1 + int(random.lognormvariate(2.8, 0.9))


def stretches(random, count, systems, seats=1, longest=1, controls=0.0, doubled=0.0):
    """A batch for each stretch, with a page for each system."""
    batches = []
    for number in range(count):
        screens = random.randint(1, longest)
        words = sum(segment_words(random) for _ in range(screens))
        pieces, pages = [], systems
        for page, system in enumerate(random.sample(range(systems), systems)):
            if random.random() < controls:
                pieces.append(Piece(page, pages, 2 * screens, 2 * words, number, (system,)))
                pages += 1
            else:
                pieces.append(Piece(page, None, screens, words, number, (system,)))
        batches.append(Outline.of(pieces, seats + (random.random() < doubled)))
    return batches


def latin_square(random, segments, conditions, seats):
    batches, names = [], tuple(range(conditions))
    for first in range(0, segments, conditions):
        pieces = [
            Piece(n, None, 1, segment_words(random), first + n, names[n:] + names[:n])
            for n in range(min(conditions, segments - first))
        ]
        batches.append(Outline.of(pieces, seats, by_seat=True))
    return batches


def ratio(amounts):
    return max(amounts) / min(amounts) if min(amounts) else float("inf")


def split_seats(holdings):
    """The seats of batches that went to more than one rater."""
    takers = enumerate(holdings.takers())
    held = {(number, seat, rater) for number, of in takers for (seat, _), rater in of.items()}
    return sum(n > 1 for n in Counter((number, seat) for number, seat, _ in held).values())


def system_spread(holdings, systems):
    """The most by which one rater sees one system on more pages than another."""
    spreads = []
    for lots in holdings.lots:
        seen = Counter(
            system
            for number, lot in lots.items()
            for piece, seat in lot.items()
            for system in holdings.batches[number].shown(piece, seat)
        )
        counts = [seen[system] for system in systems]
        spreads.append(max(counts) - min(counts))
    return max(spreads)
