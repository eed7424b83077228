"""Ways to spoil text for a network to restore. Each takes padded tokens (lines, length)."""

import numpy as np
from numpy.random import Generator

from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, MASK, PAD

_DROPPED, _MOVED = 0.1, 3  # The share of words and the most places, as in Lample et al. (2018).


def fragments(text: np.ndarray, share: float, random: Generator) -> np.ndarray:
    """True on one random stretch of each line, which leaves the end mark out."""
    lengths = np.count_nonzero(text >= FIRST_TEXT, axis=1)[:, None]
    sizes = np.maximum(np.rint(lengths * share), 1).astype(int)
    starts = random.integers(np.maximum(lengths - sizes, 0) + 1)
    places = np.arange(text.shape[1])
    return (starts <= places) & (places < starts + sizes)


def mass(
    text: np.ndarray, hidden: np.ndarray, tag: int, vocabulary_size: int, random: Generator
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """What the encoder reads, the decoder reads, and the decoder writes (Song et al., 2019).

    The encoder sees all but the hidden fragment. The decoder sees only the fragment, one token
    late and in its own places, so it has to get everything else from the encoder.
    """
    draws = random.random(text.shape)
    other = random.integers(FIRST_TEXT, vocabulary_size, text.shape)
    source = np.where(hidden & (draws < 0.9), np.where(draws < 0.8, MASK, other), text)
    given = np.insert(np.where(hidden, text, MASK)[:, :-1], 0, tag, axis=1)
    width = hidden.nonzero()[1].max() + 1
    return source, given[:, :width], np.where(hidden, text, PAD)[:, :width]


def drop_and_shuffle(text: np.ndarray, starts_word: np.ndarray, random: Generator) -> np.ndarray:
    """Whole words are dropped and moved. `starts_word` has a flag for each token there is."""
    words = starts_word[text].cumsum(1)
    shape = (len(text), words.max() + 1)
    keys = words + np.take_along_axis(random.uniform(0, _MOVED + 1, shape), words, 1)
    dropped = np.take_along_axis(random.random(shape) < _DROPPED, words, 1)
    dropped &= text != END
    dropped[(dropped | (text <= END)).all(1)] = False  # No line loses every word.
    text = np.where(dropped, PAD, text)
    keys = np.select([text == PAD, text == END], [np.inf, np.finfo(float).max], keys)
    return _trimmed(np.take_along_axis(text, keys.argsort(1, kind="stable"), 1))


def split_again(
    text: np.ndarray, halves: np.ndarray, share: float, random: Generator
) -> np.ndarray:
    """Subword sampling: each token may become two that spell it. See `Vocabulary.halves`.

    SentencePiece has its own sampling, but no way to reseed it, which resuming needs.
    """
    pairs = halves[text, random.integers(halves.shape[1], size=text.shape)]
    whole = np.stack([text, np.full_like(text, PAD)], 2)
    splits = (random.random(text.shape) < share) & (pairs[..., 0] != PAD)
    spread = np.where(splits[..., None], pairs, whole).reshape(len(text), -1)
    return _trimmed(np.take_along_axis(spread, (spread == PAD).argsort(1, kind="stable"), 1))


def _trimmed(text: np.ndarray) -> np.ndarray:
    return np.ascontiguousarray(text[:, : np.count_nonzero(text != PAD, axis=1).max()])
