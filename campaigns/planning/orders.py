"""The order in which a screen's texts are shown. It is stored, so this rule may change."""

from random import Random

ROUND = 60
"""A multiple of every count up to six. Rotations that start at a multiple of it are balanced."""


def shown_order(count: int, rotation: int) -> list[int]:
    """Over `count` successive rotations, each text stands once at each position."""
    if count == 1:
        return [0]
    cycle, step = divmod(rotation, count)
    first = Random(cycle).sample(range(count), count)
    return first[step:] + first[:step]
