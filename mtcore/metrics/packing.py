"""From columns of texts to the packed numbers of their tokens, which the kernels compare."""

from collections import defaultdict
from collections.abc import Sequence
from itertools import chain, count

import numpy as np

from mtcore.metrics.base import Column
from mtcore.metrics.kernels.packed import Packed
from mtcore.metrics.tokens import Tokeniser


def pack_words(
    tokeniser: Tokeniser, outputs: Sequence[Column], references: Sequence[Column]
) -> tuple[Packed, Packed]:
    from mtcore.metrics.kernels.words import letters_of, numbered

    texts = [tokeniser.spaced(text) if text else "" for text in chain(*outputs, *references)]
    letters = letters_of(texts)
    words, spellings = numbered(letters)
    tokens = list(map(tokeniser.tokens, spellings))
    sizes = np.fromiter(map(len, tokens), np.int32, len(tokens))
    numbers: dict[str, int] = defaultdict(count().__next__)
    listed = np.fromiter(map(numbers.__getitem__, chain.from_iterable(tokens)), np.int32)
    # Each word of the texts gives way to its own stretch of `listed`.
    lengths, starts = sizes[words], np.zeros(len(words) + 1, np.int64)
    np.cumsum(lengths, out=starts[1:])
    places = np.repeat((sizes.cumsum() - sizes)[words] - starts[:-1], lengths)
    places += np.arange(len(places))
    return _halves(listed[places], starts[letters.first_words], outputs)


def pack_characters(
    outputs: Sequence[Column], references: Sequence[Column]
) -> tuple[Packed, Packed]:
    """Code points, without white space."""
    from mtcore.metrics.kernels.words import letters_of

    letters = letters_of([text or "" for text in chain(*outputs, *references)])
    return _halves(letters.codes, letters.word_starts[letters.first_words], outputs)


def _halves(
    ids: np.ndarray, starts: np.ndarray, outputs: Sequence[Column]
) -> tuple[Packed, Packed]:
    segments = len(outputs[0])
    middle = len(outputs) * segments
    return Packed(ids, starts[: middle + 1], segments), Packed(ids, starts[middle:], segments)
