"""Iterative back-translation: the network learns to undo its own latest translations."""

import copy
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import torch

from mtcore.nmt.data.encoded import by_length, padded
from mtcore.nmt.data.tasks import Task, TokenBatch
from mtcore.nmt.data.vocabulary import END, MOST_TOKENS, PAD
from mtcore.nmt.decoding.search import search
from mtcore.nmt.device import Team, has_bf16, send
from mtcore.nmt.networks.network import Network
from mtcore.nmt.settings import Decoding

_SENTENCES = 512  # Translated at a time: enough to decode fast, and few enough to stay fresh.
_SEARCH_TOKENS = 16_384


class BackTranslator:
    """Decodes greedily with a copy of the learner, in bf16 where that is faster."""

    def __init__(self, network: Network) -> None:
        self._learner, self._device = network, network.embedding.weight.device
        self._copy = copy.deepcopy(network).eval().requires_grad_(False)
        if has_bf16(self._device):
            self._copy.bfloat16()

    def translate(self, texts: list[list[int]], tag: int, foreign: np.ndarray) -> list[list[int]]:
        """Tokens marked as `foreign` are never written, which keeps it from learning to copy."""
        self._copy.load_state_dict(self._learner.state_dict())
        bias = torch.zeros_like(self._copy.embedding.weight[:, 0])
        bias[: len(foreign)].masked_fill_(send(foreign, self._device), -torch.inf)
        found: dict[int, list[int]] = {}
        lengths = np.array([[len(text)] for text in texts])
        for group in by_length(lengths, _SEARCH_TOKENS):
            decoding = Decoding(beam=1, max_length=_limit(int(lengths[group].max())))
            best = search(self._copy, [texts[n] for n in group], tag, decoding, bias)
            for n, each in zip(group.tolist(), best, strict=True):
                found[n] = [*each.tokens[: _limit(len(texts[n]))][:-1], END]
        return [found[n] for n in range(len(texts))]


def _limit(tokens: int) -> int:
    return min(tokens * 3 // 2 + 5, MOST_TOKENS)


@dataclass(eq=False)
class BackTranslation(Task):
    translator: BackTranslator
    other_tag: int
    foreign: np.ndarray  # For each token, whether the other language does not use it.
    _waiting: list[Any] = field(default_factory=list)  # The sources and targets of each batch.

    @property
    def position(self) -> Any:
        return {"stream": self.stream.position, "waiting": self._waiting}

    @position.setter
    def position(self, position: Any) -> None:
        self.stream.position, self._waiting = position["stream"], position["waiting"]

    def next_batch(self, team: Team) -> TokenBatch:
        if not self._waiting:
            self._refill(team)
        sources, targets = self._waiting.pop()
        return TokenBatch.teaching(padded(sources), padded(targets), self.tag)

    def _refill(self, team: Team) -> None:
        batches = []
        # The count is the same in every process, so that their streams stay in step.
        for _ in range(max(_SENTENCES // self.stream.lines_per_batch, 1)):
            (text,) = self.stream.take(team.rank, team.size)
            batches.append([row[row != PAD].tolist() for row in text])
        every = [row for batch in batches for row in batch]
        found = iter(self.translator.translate(every, self.other_tag, self.foreign))
        self._waiting = [([next(found) for _ in batch], batch) for batch in batches]
