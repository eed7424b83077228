"""How two translations of a segment differ in their words."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import regex
from rapidfuzz.distance import Indel

from evalsite.common.scripts import UNSPACED

# Scripts without spaces go by character.
_TOKEN = regex.compile(rf"{UNSPACED}\p{{M}}*|[\w--{UNSPACED}]+|\S", regex.V1)
_ORDERS = (1, 2, 3, 4)
_MOST_OF_AN_ORDER = 8

Ngrams = Counter[tuple[str, ...]]


@dataclass
class LeadingNgram:
    order: int
    text: str
    won: int  # How often only this system has it.
    lost: int  # How often only the other has it.


def marked(text: str, other: str | None) -> list[tuple[str, bool]]:
    """Stretches of the text, each marked if it is not in the longest common run with the other."""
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


def _ngrams(text: str | None) -> Ngrams:
    tokens = _TOKEN.findall(text or "")
    return Counter(tuple(tokens[i : i + n]) for n in _ORDERS for i in range(len(tokens) - n + 1))


def has_ngram(text: str | None, ngram: str) -> bool:
    return f" {ngram} " in f" {' '.join(_TOKEN.findall(text or ''))} "


def won_ngrams(first: str, second: str, references: Sequence[str | None]) -> tuple[Ngrams, Ngrams]:
    """The references' n-grams that only the first text has, and those that only the second has."""
    wanted: Ngrams = Counter()
    for reference in references:
        wanted |= _ngrams(reference)
    a, b = _ngrams(first) & wanted, _ngrams(second) & wanted
    return a - b, b - a


def leading_ngrams(won: Ngrams, lost: Ngrams) -> list[LeadingNgram]:
    """For each order, those that were won more often than lost, the clearest first."""
    leading = [gram for gram, _ in (won - lost).most_common()]
    return [
        LeadingNgram(order, " ".join(gram), won[gram], lost[gram])
        for order in _ORDERS
        for gram in [gram for gram in leading if len(gram) == order][:_MOST_OF_AN_ORDER]
    ]
