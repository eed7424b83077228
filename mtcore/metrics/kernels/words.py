"""Splitting many texts at white space, and numbering their words, without a string for each."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from mtcore.metrics.kernels.threads import kernel

_IS_SPACE = np.array([chr(code).isspace() for code in range(0x3001)])  # None comes after U+3000.
_UTF_32 = "utf-32-le", "surrogatepass"


class Letters(NamedTuple):
    codes: np.ndarray  # Every character but white space.
    word_starts: np.ndarray  # In `codes`. Each of these two ends with the total.
    first_words: np.ndarray  # Of each text, in `word_starts`.


def letters_of(texts: Sequence[str]) -> Letters:
    codes = np.frombuffer(bytearray(" ".join([*texts, ""]), *_UTF_32), "<i4")
    lengths = np.fromiter(map(len, texts), np.int64, len(texts)) + 1
    word_starts = np.zeros(len(codes) // 2 + 1, np.int64)
    first_words = np.zeros(len(texts) + 1, np.int64)
    _squeeze(codes, lengths, _IS_SPACE, word_starts, first_words)
    word_starts = word_starts[: first_words[-1] + 1]
    return Letters(codes[: word_starts[-1]], word_starts, first_words)


def numbered(letters: Letters) -> tuple[np.ndarray, list[str]]:
    """A number for each word of the texts, and the word that each number stands for."""
    codes, starts, _ = letters
    count = len(starts) - 1
    table = np.zeros(1 << (count * 3 // 2).bit_length(), np.int32)
    numbers, firsts = np.empty((2, count), np.int32)
    firsts = firsts[: _number(codes, starts, table, numbers, firsts)]
    text = str(codes.data, *_UTF_32)
    spans = zip(starts[firsts].tolist(), starts[firsts + 1].tolist(), strict=True)
    return numbers, [text[start:end] for start, end in spans]


@kernel
def _squeeze(
    codes: np.ndarray,
    lengths: np.ndarray,
    is_space: np.ndarray,
    word_starts: np.ndarray,
    first_words: np.ndarray,
) -> None:
    """Moves the letters to the front of `codes`, in which each text ends with a space."""
    read = kept = words = 0
    for text in range(len(lengths)):
        for _ in range(lengths[text]):
            code = codes[read]
            read += 1
            if code >= len(is_space) or not is_space[code]:
                codes[kept] = code
                kept += 1
            elif kept > word_starts[words]:
                words += 1
                word_starts[words] = kept
        first_words[text + 1] = words


@kernel
def _number(
    codes: np.ndarray,
    starts: np.ndarray,
    table: np.ndarray,
    numbers: np.ndarray,
    firsts: np.ndarray,
) -> int:
    """`table` is a hash table of numbers plus one. Returns how many different words there are."""
    different = 0
    for word in range(len(numbers)):
        start, length = starts[word], starts[word + 1] - starts[word]
        mixed = 0
        for at in range(start, start + length):
            mixed = (mixed ^ codes[at]) * 0x2545F4914F6CDD1D
        slot = (mixed >> 32) & (len(table) - 1)
        while table[slot]:
            other = firsts[table[slot] - 1]
            same = 0
            if starts[other + 1] - starts[other] == length:
                while same < length and codes[start + same] == codes[starts[other] + same]:
                    same += 1
            if same == length:
                break
            slot = (slot + 1) & (len(table) - 1)
        if not table[slot]:
            firsts[different] = word
            different += 1
            table[slot] = different
        numbers[word] = table[slot] - 1
    return different
