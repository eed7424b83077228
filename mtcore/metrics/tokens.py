"""From texts to tokens, as sacreBLEU splits them, and from tokens to packed numbers."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import chain
from typing import Any, NamedTuple

import numpy as np

from mtcore.metrics.base import Column

Split = Callable[[str], Sequence[str]]

_TOKENISERS = {"zh": "zh", "cmn": "zh", "yue": "zh", "ja": "ja-mecab"}
CHINESE_AND_JAPANESE = tuple(_TOKENISERS)  # The languages without spaces that sacreBLEU can split.


class Packed(NamedTuple):
    """The tokens of several columns. Segment s of column c is sequence c * segments + s."""

    ids: np.ndarray
    starts: np.ndarray  # One more than there are sequences.
    segments: int

    @property
    def lengths(self) -> np.ndarray:
        """(columns, segments)"""
        return np.diff(self.starts).reshape(-1, self.segments)

    def column(self, index: int) -> "Packed":
        first = index * self.segments
        return Packed(self.ids, self.starts[first : first + self.segments + 1], self.segments)


@dataclass(frozen=True)
class Tokeniser:
    """Splits a text into words, and each word further whatever its neighbours are.

    The second step is done once for each distinct word, which is where the time is saved.
    """

    name: str
    words: Split = str.split
    tokens: Split = lambda word: (word,)

    def __call__(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self.tokens, self.words(text))))


AT_SPACES = Tokeniser("space")


class TokenNumbers(dict[str, bytes]):
    """Maps a word to the numbers of its tokens, as bytes, which join faster than lists do."""

    def __init__(self, tokeniser: Tokeniser) -> None:
        self._tokeniser = tokeniser
        self._numbers: dict[str, bytes] = {}

    def __missing__(self, word: str) -> bytes:
        numbers = self._numbers
        self[word] = b"".join(
            numbers.setdefault(token, len(numbers).to_bytes(4, "little"))
            for token in self._tokeniser.tokens(word)
        )
        return self[word]


def pack_words(tokeniser: Tokeniser, *groups: Sequence[Column]) -> list[Packed]:
    words, number = tokeniser.words, TokenNumbers(tokeniser).__getitem__
    return [_pack(columns, lambda text: b"".join(map(number, words(text)))) for columns in groups]


def pack_characters(*groups: Sequence[Column]) -> list[Packed]:
    """Code points, without white space."""

    def encode(text: str) -> bytes:
        return "".join(text.split()).encode("utf-32-le", "surrogatepass")

    return [_pack(columns, encode) for columns in groups]


def _pack(columns: Sequence[Column], encode: Callable[[str], bytes]) -> Packed:
    data, ends = bytearray(), [0]
    for text in chain.from_iterable(columns):
        if text:
            data += encode(text)
        ends.append(len(data))
    return Packed(np.frombuffer(data, "<i4"), np.array(ends, np.int64) // 4, len(columns[0]))


@cache
def bleu_tokeniser(language: str) -> Tokeniser:
    from sacrebleu.metrics import BLEU

    name = _TOKENISERS.get(language, "13a")
    if language == "ko" and find_spec("mecab_ko"):
        name = "ko-mecab"
    theirs: Any = BLEU(tokenize=name).tokenizer

    def split(text: str) -> list[str]:
        return theirs(text.rstrip()).split()

    if name != "13a":
        return Tokeniser(theirs.signature(), split)

    def words(text: str) -> list[str]:
        # The one rule of 13a that looks across white space joins a word broken at a line's end.
        if "\n" in text:
            text = text.rstrip().replace("<skipped>", "").replace("-\n", "")
        return text.split()

    def tokens(word: str) -> Sequence[str]:
        # Nearly every word is one of these two kinds, and the rules are slow.
        if word.isalpha():
            return (word,)
        if word[-1] in ".,:;?!" and word[:-1].isalpha():
            return word[:-1], word[-1]
        return split(word)

    return Tokeniser(name, words, tokens)


def plain_tokeniser(language: str) -> Tokeniser:
    """Splits at white space, except in Chinese and Japanese."""
    return bleu_tokeniser(language) if language in CHINESE_AND_JAPANESE else AT_SPACES
