"""Cutting a long document into pages."""

import math
from itertools import pairwise


def even_stretches(length: int, longest: int) -> list[tuple[int, int]]:
    """Where each begins and ends. With at most 10, a document of 21 is cut into three of 7."""
    count = math.ceil(length / longest)
    return list(pairwise(n * length // count for n in range(count + 1)))
