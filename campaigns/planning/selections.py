"""Lists of segment numbers, as people write them: 1-20, 35."""

import re

from evalsite.common.errors import InputError


def read_numbers(text: str, size: int) -> list[int]:
    numbers: set[int] = set()
    for part in set(re.split(r"[\s,;]+", re.sub(r"\s*[-–]\s*", "-", text))) - {""}:
        if not (found := re.fullmatch(r"(\d{1,9})(?:-(\d{1,9}))?", part)):
            raise InputError(f"“{part[:20]}” should read like 7 or 1-20.", "selection")
        first, last = sorted(checked_numbers([int(found[1]), int(found[2] or found[1])], size))
        numbers.update(range(first, last + 1))
    return sorted(numbers)


def write_numbers(numbers: list[int]) -> str:
    """The numbers must be sorted."""
    known = set(numbers)
    firsts = [number for number in numbers if number - 1 not in known]
    lasts = [number for number in numbers if number + 1 not in known]
    runs = zip(firsts, lasts, strict=True)
    return ", ".join(f"{first}-{last}" if first < last else str(first) for first, last in runs)


def checked_numbers(numbers: list[int], size: int) -> list[int]:
    if stray := [number for number in numbers if not 1 <= number <= size]:
        raise InputError(f"There is no segment {stray[0]}: they run from 1 to {size}.", "selection")
    return numbers
