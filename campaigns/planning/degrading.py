"""Makes a translation clearly worse, in a way that takes reading to notice (Graham et al. 2017)."""

import math
from collections.abc import Collection, Sequence
from random import Random

from evalsite.common.scripts import pieces, words

_REPLACED = 0.4
_MOST_REPLACED = 30


def degraded(
    text: str, donors: Sequence[str], random: Random, avoid: Collection[str] = ()
) -> str | None:
    """The text with a run of its words replaced by a run from a donor, or else reversed.

    `None` if that gives nothing but the text itself, or one of those to `avoid`.
    """
    if not text.strip():
        return None
    own = pieces(text)
    start, end = _run(len(own), min(_MOST_REPLACED, math.ceil(len(own) * _REPLACED)), random)
    removed = "".join(own[start:end])
    space = removed[len(removed.rstrip()) :]
    known = {piece.strip().casefold() for piece in own}
    phrases = [_phrase(donor, end - start, random) for donor in donors]
    phrases.sort(key=lambda run: len({word.strip().casefold() for word in run} - known))
    taken = {tuple(other.split()) for other in (text, "", *avoid)}
    turned = (" " if " " in removed else "").join(reversed(words(removed)))
    # First the phrase that brings in the most words which the text does not have.
    for phrase in [*reversed(phrases), [turned]]:
        result = "".join([*own[:start], "".join(phrase).strip(), space, *own[end:]])
        if tuple(result.split()) not in taken:
            return result
    return None


def _phrase(donor: str, length: int, random: Random) -> list[str]:
    own = pieces(donor)
    start, end = _run(len(own), min(length, len(own)), random)
    return own[start:end]


def _run(count: int, length: int, random: Random) -> tuple[int, int]:
    """Spares the first and last word if it can: a lost capital or full stop shows at a glance."""
    margin = 1 if count - length >= 2 else 0
    start = random.randint(margin, count - length - margin)
    return start, start + length
