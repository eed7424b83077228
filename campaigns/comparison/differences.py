"""How two translations of a segment differ in their words."""

from collections import Counter
from collections.abc import Sequence

import regex
from rapidfuzz.distance import Indel

from evalsite.common.scripts import UNSPACED

# Scripts without spaces go by character.
_TOKEN = regex.compile(rf"{UNSPACED}\p{{M}}*|[\w--{UNSPACED}]+|\S", regex.V1)
_ORDERS = (1, 2, 3, 4)

Piece = tuple[str, bool]
"""A stretch of text, and whether it is marked."""


def marked(text: str, other: str | None) -> list[Piece]:
    """The text, with the words marked that are not in its longest common run with the other."""
    if other is None:
        return [(text, False)]
    tokens = list(_TOKEN.finditer(text))
    pieces, done = [], 0
    for change in Indel.opcodes([token[0] for token in tokens], _TOKEN.findall(other)):
        if change.tag != "equal" and change.src_end > change.src_start:
            start, end = tokens[change.src_start].start(), tokens[change.src_end - 1].end()
            pieces += [(text[done:start], False), (text[start:end], True)]
            done = end
    return [piece for piece in [*pieces, (text[done:], False)] if piece[0]]


def ngrams(text: str | None) -> Counter[tuple[str, ...]]:
    tokens = _TOKEN.findall(text or "")
    return Counter(
        gram for n in _ORDERS for gram in zip(*(tokens[i:] for i in range(n)), strict=False)
    )


def has_ngram(text: str | None, ngram: str) -> bool:
    return f" {ngram} " in f" {' '.join(_TOKEN.findall(text or ''))} "


def won_ngrams(
    rows: Sequence[tuple[str, str, Sequence[str]]], most: int = 8
) -> list[dict[int, list[tuple[str, int, int]]]]:
    """From rows of two outputs and their references: for each output and order, the n-grams.

    Each comes with how often only this output had it right, and how often only the other had.
    """
    wins: tuple[Counter[tuple[str, ...]], ...] = Counter(), Counter()
    for first, second, references in rows:
        wanted: Counter[tuple[str, ...]] = Counter()
        for reference in references:
            wanted |= ngrams(reference)
        a, b = ngrams(first) & wanted, ngrams(second) & wanted
        wins[0].update(a - b)
        wins[1].update(b - a)
    found = []
    for own, other in (wins, wins[::-1]):
        leading = [gram for gram, _ in (own - other).most_common()]
        by_order = {n: [gram for gram in leading if len(gram) == n][:most] for n in _ORDERS}
        found.append({n: [(" ".join(g), own[g], other[g]) for g in by_order[n]] for n in _ORDERS})
    return found
