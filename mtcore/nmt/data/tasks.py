"""What a network is trained to do. A task turns a stream of text into batches.

Some spoil the text for the network to restore. That noise works on padded tokens (lines, length).
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.random import Generator

from mtcore.nmt.data.encoded import Stream
from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, MASK, PAD
from mtcore.nmt.device import Team

_DROPPED, _MOVED = 0.1, 3  # The share of words and the most places, as in Lample et al. (2018).


@dataclass(frozen=True)
class TokenBatch:
    """Padded tokens (lines, length). They stay on the host, where counting them costs nothing."""

    source: np.ndarray | None
    given: np.ndarray  # What the decoder reads,
    gold: np.ndarray  # and what it should write at each place.

    @classmethod
    def teaching(cls, source: np.ndarray | None, target: np.ndarray, tag: int) -> "TokenBatch":
        """The decoder reads the language's tag, then the target one token late."""
        return cls(source, np.insert(target[:, :-1], 0, tag, axis=1), target)

    @property
    def tokens(self) -> int:
        return int(np.count_nonzero(self.gold != PAD))


@dataclass(eq=False)
class Task:
    stream: Stream
    tag: int  # Of the language that is written.

    @property
    def position(self) -> Any:
        """JSON from which the task goes on exactly where it was."""
        return self.stream.position

    @position.setter
    def position(self, position: Any) -> None:
        self.stream.position = position

    def next_batch(self, team: Team) -> TokenBatch:
        raise NotImplementedError

    def _random(self, team: Team) -> Generator:
        return np.random.default_rng([self.stream.seed, self.tag, team.rank, *self.stream.position])


@dataclass(eq=False)
class PredictTarget(Task):
    """Translation from two sides. From one, denoising or else language modelling."""

    source_tags: Sequence[int] = ()
    starts_word: np.ndarray | None = None  # With it, the source's words are dropped and shuffled.
    halves: np.ndarray | None = None  # With it, `resplit` of each side's tokens are split in two.
    resplit: float = 0.0

    def next_batch(self, team: Team) -> TokenBatch:
        sides, random = self.stream.take(team.rank, team.size), self._random(team)
        if self.starts_word is not None:
            sides = [drop_and_shuffle(sides[0], self.starts_word, random), sides[-1]]
        if self.halves is not None:
            sides = [split_again(side, self.halves, self.resplit, random) for side in sides]
        if len(sides) == 1:
            return TokenBatch.teaching(None, sides[0], self.tag)
        tags = np.tile(np.array(self.source_tags, np.int64), (len(sides[0]), 1))
        return TokenBatch.teaching(np.hstack([tags, sides[0]]), sides[1], self.tag)


@dataclass(eq=False)
class Mass(Task):
    share: float
    vocabulary_size: int

    def next_batch(self, team: Team) -> TokenBatch:
        (text,), random = self.stream.take(team.rank, team.size), self._random(team)
        hidden = fragments(text, self.share, random)
        return TokenBatch(*mass(text, hidden, self.tag, self.vocabulary_size, random))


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
