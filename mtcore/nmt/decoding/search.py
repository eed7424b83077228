"""Greedy, beam and sampled decoding in one loop. Shapes: S sentences, K beam, V vocabulary.

A hypothesis that has ended stays in its beam with its score unchanged. A finished sentence is
thus a fixed point, and its result depends neither on its batch nor on when it is taken out.
"""

from collections.abc import Sequence
from dataclasses import dataclass, fields

import numpy as np
import torch
from torch import Tensor

from mtcore.nmt.data.encoded import padded
from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, PAD
from mtcore.nmt.device import send
from mtcore.nmt.networks.network import BLOCK, Network, State
from mtcore.nmt.settings import Decoding

_GPU_STEPS_UNWATCHED = 8  # Asking a GPU which sentences have ended makes the host wait for it.


@dataclass(frozen=True)
class Hypothesis:
    tokens: list[int]  # With the end mark, unless it was truncated at the length limit.
    log_probability: float


@dataclass(frozen=True)
class Fusion:
    """A language model whose log-probabilities are added in (Gulcehre et al., 2015)."""

    network: Network
    tag: int

    def scores(self, tokens: Tensor, state: State) -> Tensor:
        tokens = tokens if state.length else torch.full_like(tokens, self.tag)
        return self.network.logits(self.network.step(tokens, state)).log_softmax(-1)


@dataclass
class _Beams:
    numbers: Tensor  # (S) each sentence's place in the batch.
    limits: Tensor  # (S, 1)
    draws: Tensor  # (S, steps) uniform random numbers, for sampling.
    tokens: Tensor  # (S, K, steps so far + 1)
    scores: Tensor  # (S, K)
    lengths: Tensor  # (S, K)
    ended: Tensor  # (S, K)

    def select(self, rows: Tensor) -> "_Beams":
        return _Beams(*(getattr(self, field.name)[rows] for field in fields(self)))


@torch.inference_mode()
def search(
    network: Network,
    sources: Sequence[list[int]],
    tag: int,
    decoding: Decoding,
    bias: Tensor | None = None,
    fusion: Fusion | None = None,
) -> list[Hypothesis]:
    """`bias` (V) is added to the scores at every step."""
    device = network.embedding.weight.device
    width = 1 if decoding.temperature else decoding.beam
    state, fused = network.start(send(padded(sources), device)), State([], [])
    beams = _first_beams(sources, tag, decoding, device)
    found: dict[int, Hypothesis] = {}
    while len(found) < len(sources):
        scores = network.logits(network.step(beams.tokens[:, :, -1], state)).log_softmax(-1)
        if bias is not None:
            scores += bias
        if fusion:
            scores.add_(fusion.scores(beams.tokens[:, :, -1], fused), alpha=decoding.fusion)
        _forbid(scores, network.shape.vocabulary_size, first=state.length == 1)
        if decoding.temperature:
            gains, tokens = _sample(scores, beams.draws[:, state.length - 1], decoding)
        else:
            gains, tokens = _likeliest(scores, width)
        parents = _extend(beams, gains, tokens, decoding.length_penalty)
        if scores.is_cpu or state.length % _GPU_STEPS_UNWATCHED == 0:
            done = _leaving(beams.ended.all(1))
            if done.any():
                found |= _best(beams.select(done))
                rows = (~done).nonzero()[:, 0]
                beams, parents = beams.select(rows), parents[rows]
                state.sentences = [tensor.index_select(0, rows) for tensor in state.sentences]
            elif width == 1:
                continue
        _follow(state, parents)
        _follow(fused, parents)
    return [found[number] for number in range(len(sources))]


def _leaving(done: Tensor) -> Tensor:
    """The finished sentences, but for a few that keep the batch at a round size.

    A CPU compiles its kernels anew for each size, and can keep only so many.
    """
    running = len(done) - int(done.sum())
    step = 1 << max(running.bit_length() - 4, 0)
    return done & (done.cumsum(0) > -running % step)


def _first_beams(
    sources: Sequence[list[int]], tag: int, decoding: Decoding, device: torch.device
) -> _Beams:
    limits = np.array([decoding.limit(len(source)) for source in sources])
    steps = limits.max() + _GPU_STEPS_UNWATCHED if decoding.temperature else 0
    draws = np.empty((len(sources), steps), np.float32)
    if decoding.temperature:  # Each sentence has its own generator, so its batch has no effect.
        for row, source in zip(draws, sources, strict=True):
            np.random.default_rng([decoding.seed, *source]).random(dtype=np.float32, out=row)
    zeros = torch.zeros(len(sources), 1, device=device)
    return _Beams(
        numbers=torch.arange(len(sources), device=device),
        limits=send(limits[:, None], device),
        draws=send(draws, device),
        tokens=torch.full((len(sources), 1, 1), tag, device=device),
        scores=zeros,
        lengths=zeros,
        ended=zeros.bool(),
    )


def _forbid(scores: Tensor, vocabulary_size: int, first: bool) -> None:
    """No output is empty, or holds a tag or one of the rows that only fill the table."""
    scores[..., : END + 1 if first else END].fill_(-torch.inf)
    scores[..., END + 1 : FIRST_TEXT].fill_(-torch.inf)
    scores[..., vocabulary_size:].fill_(-torch.inf)


def _likeliest(scores: Tensor, count: int) -> tuple[Tensor, Tensor]:
    """`scores.topk(count)`, three times faster: the best tokens lie in the best blocks."""
    blocks = scores.unflatten(-1, (-1, BLOCK))
    chosen = blocks.amax(-1).topk(min(count, blocks.size(2))).indices
    near = blocks.gather(2, chosen[..., None].expand(-1, -1, -1, BLOCK))
    gains, places = near.flatten(2).topk(count)
    return gains, chosen.gather(2, places // BLOCK) * BLOCK + places % BLOCK


def _sample(scores: Tensor, draws: Tensor, decoding: Decoding) -> tuple[Tensor, Tensor]:
    weights = scores / decoding.temperature
    if decoding.top_k:
        least = weights.topk(min(decoding.top_k, weights.size(-1))).values[..., -1:]
        weights = weights.masked_fill(weights < least, -torch.inf)
    below = weights.softmax(-1).cumsum(-1)
    # Draws are below 1, so their complements are above 0 and never land on a forbidden token.
    tokens = torch.searchsorted(below, (1 - draws[:, None, None]) * below[..., -1:])
    tokens = tokens.clamp(max=scores.size(-1) - 1)
    return scores.gather(2, tokens), tokens


def _extend(beams: _Beams, gains: Tensor, tokens: Tensor, length_penalty: float) -> Tensor:
    """Keep the best of the candidates (S, K, K). Returns the hypothesis that each continues."""
    count, before, width = gains.shape
    unchanged = torch.full_like(gains[0, 0], -torch.inf)
    unchanged[:1].fill_(0)
    scores = beams.scores[..., None] + torch.where(beams.ended[..., None], unchanged, gains)
    lengths = beams.lengths + ~beams.ended
    chosen = (scores / lengths[..., None] ** length_penalty).flatten(1).topk(width).indices
    parents = chosen // width
    had_ended = beams.ended.gather(1, parents)
    new = tokens.flatten(1).gather(1, chosen).masked_fill(had_ended, PAD)
    history = beams.tokens.gather(1, parents[..., None].expand(-1, -1, beams.tokens.size(2)))
    beams.tokens = torch.cat([history, new[..., None]], 2)
    beams.scores, beams.lengths = scores.flatten(1).gather(1, chosen), lengths.gather(1, parents)
    beams.ended = had_ended | (new == END) | (beams.lengths >= beams.limits)
    return parents + before * torch.arange(count, device=parents.device)[:, None]


def _follow(state: State, parents: Tensor) -> None:
    state.hypotheses = [tensor.index_select(0, parents.flatten()) for tensor in state.hypotheses]


def _best(beams: _Beams) -> dict[int, Hypothesis]:
    """Each beam is in order of merit."""
    columns = beams.numbers, beams.tokens[:, 0, 1:], beams.lengths[:, 0], beams.scores[:, 0]
    return {
        number: Hypothesis(tokens[: int(length)], score)
        for number, tokens, length, score in zip(*(c.tolist() for c in columns), strict=True)
    }
