"""The order in which a screen's texts are shown. It is stored, so this rule may change."""

from functools import lru_cache
from itertools import accumulate, pairwise
from random import Random

ROUND = 60
"""A multiple of every count up to six. Rotations that start at a multiple of it are balanced."""

# Two texts are balanced over runs of these lengths in turn. Their sum divides `ROUND`.
_RUNS = (12, 8)
_LARGEST_LEAD = 3  # How many times more often one of them may have stood first.


def shown_order(count: int, rotation: int) -> list[int]:
    """For successive screens of one rater: balanced, and none follows from the one before."""
    if count != 2:
        return square_order(count, rotation)
    cycle, step = divmod(rotation, sum(_RUNS))
    return [1, 0] if _sides(cycle)[step] > 0 else [0, 1]


def square_order(count: int, rotation: int) -> list[int]:
    """Over `count` successive rotations, each text stands once at each position.

    With two texts every second order is given away, so such screens must be shuffled afterwards.
    """
    if count == 1:
        return [0]
    cycle, step = divmod(rotation, count)
    random = Random(cycle)
    texts, rows, columns = (random.sample(range(count), count) for _ in range(3))
    return [texts[(rows[step] + column) % count] for column in columns]


@lru_cache(maxsize=1024)
def _sides(cycle: int) -> tuple[int, ...]:
    random = Random(cycle)
    return tuple(side for length in _RUNS for side in _run(length, random))


def _run(length: int, random: Random) -> list[int]:
    """As many 1 as -1. A small lead favours changes of side, so those are held to half."""
    while True:
        sides = random.sample([1, -1] * (length // 2), length)
        changes = sum(a != b for a, b in pairwise(sides))
        if changes <= length // 2 and max(map(abs, accumulate(sides))) <= _LARGEST_LEAD:
            return sides
