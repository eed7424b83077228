"""The order in which a screen's texts are shown."""

from functools import lru_cache
from random import Random

ROUND = 60
"""A multiple of every count up to six. Rotations that start at a multiple of it are balanced."""


def shown_order(count: int, rotation: int) -> list[int]:
    """Over `count` successive rotations, each text stands once at each position."""
    if count == 1:
        return [0]
    cycle, step = divmod(rotation, count)
    first = _shuffled(count, cycle)
    return [*first[step:], *first[:step]]


def seated_order(count: int, rotation: int, seat: int, by_seat: bool) -> list[int]:
    """The indices of the candidates that one seat of an item shows."""
    return [seat % count] if by_seat else shown_order(count, rotation)


@lru_cache(maxsize=4096)
def _shuffled(count: int, cycle: int) -> list[int]:
    return Random(cycle).sample(range(count), count)
