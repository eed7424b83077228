"""What a network is trained to do. A task turns a stream of text into batches."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from mtcore.nmt.data import noise
from mtcore.nmt.data.encoded import Stream
from mtcore.nmt.data.vocabulary import PAD
from mtcore.nmt.device import Team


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

    def _random(self, team: Team) -> np.random.Generator:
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
            sides = [noise.drop_and_shuffle(sides[0], self.starts_word, random), sides[-1]]
        if self.halves is not None:
            sides = [noise.split_again(side, self.halves, self.resplit, random) for side in sides]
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
        hidden = noise.fragments(text, self.share, random)
        return TokenBatch(*noise.mass(text, hidden, self.tag, self.vocabulary_size, random))
