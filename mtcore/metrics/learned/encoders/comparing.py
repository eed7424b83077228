"""Scores pairs of texts by their vectors, holding only a part of those at a time."""

from abc import ABC, abstractmethod
from collections.abc import Iterator, Sequence
from typing import Generic, TypeVar

import torch

from evalsite.common.errors import InputError
from mtcore.metrics.base import Setup
from mtcore.metrics.learned.encoders.encoder import Encoded, Encoder
from mtcore.metrics.learned.pairwise import Pair, PairScore
from mtcore.nmt.device import is_out_of_memory, release_memory

# Bytes of text whose vectors are held at once. A token has about four, and takes 3 kB.
_BYTES_HELD = 160_000

Summary = TypeVar("Summary")


class Comparer(ABC, Generic[Summary]):
    encoder: Encoder

    @abstractmethod
    def prepare(self, text: str) -> str:
        """The text as the tokeniser gets it."""

    @abstractmethod
    def summarise(self, encoded: Encoded) -> Summary:
        """What is kept of a text for all of its pairs."""

    @abstractmethod
    def similarity(self, output: Summary, other: Summary) -> torch.Tensor:
        """A single number, from 0 to 1."""

    def score(self, pairs: Sequence[Pair], setup: Setup) -> dict[Pair, PairScore]:
        """A text is encoded once for all the neighbouring pairs that have it."""
        setup.device(self.encoder.device_in_words)
        try:
            with torch.inference_mode():
                return dict(self._scores(pairs, setup))
        except (RuntimeError, MemoryError) as error:
            if is_out_of_memory(error):
                raise InputError("There is too little memory for this model.") from error
            raise
        finally:
            release_memory()

    def _scores(self, pairs: Sequence[Pair], setup: Setup) -> Iterator[tuple[Pair, PairScore]]:
        held: dict[str, tuple[Summary, bool]] = {}
        done, total = 0, sum(len(pair.output) + 1 for pair in pairs)
        for part in _parts(pairs, self.encoder.longest):
            texts = dict.fromkeys(text for pair in part for text in pair)
            held = {text: held[text] for text in texts if text in held}
            new = [text for text in texts if text not in held]
            work = sum(len(pair.output) + 1 for pair in part)
            encodings = self.encoder.encode([self.prepare(text) for text in new])
            for count, (index, encoded) in enumerate(encodings, 1):
                held[new[index]] = self.summarise(encoded), encoded.is_cut
                setup.progress((done + work * count / len(new)) / total)
            done += work
            found = torch.stack([self.similarity(held[a][0], held[b][0]) for a, b in part])
            for pair, value in zip(part, found.clamp(0, 1).tolist(), strict=True):
                yield pair, PairScore(100 * value, any(held[text][1] for text in pair))


def _parts(pairs: Sequence[Pair], longest: int) -> Iterator[list[Pair]]:
    part: list[Pair] = []
    seen: set[str] = set()
    size = 0
    for pair in pairs:
        if size > _BYTES_HELD:
            yield part
            part, seen, size = [], set(), 0
        part.append(pair)
        # Even an empty text has special tokens, and a long one is cut.
        size += sum(min(len(text.encode()) + 8, 4 * longest) for text in set(pair) - seen)
        seen.update(pair)
    if part:
        yield part
