"""The transformer of Vaswani et al. (2017), with each norm before its block.

Without encoder layers it is a decoder-only language model.
"""

from typing import Any

import torch
from torch import Tensor, nn

from mtcore.nmt.data.vocabulary import MOST_TOKENS, PAD
from mtcore.nmt.networks.layers import Dropout, attend, linear, sinusoids, split_heads
from mtcore.nmt.networks.network import Network, Shape, State

_INNER_GAIN, _OUTER_GAIN = 0.7, 0.35  # Blocks start small beside the embeddings that they add to.


class SelfAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.project = linear(shape.width, 3 * shape.width, _INNER_GAIN)
        self.output = linear(shape.width, shape.width, _OUTER_GAIN)

    def forward(self, x: Tensor, padding: Tensor | None = None, causal: bool = False) -> Tensor:
        query, key, value = split_heads(self.project(self.norm(x)), self.heads, 3)
        return self.output(attend(query, key, value, padding, causal))

    def step(self, x: Tensor, cache: Tensor | None) -> tuple[Tensor, Tensor]:
        """`x` is (sentences, beam, width), and `cache` (hypotheses, length, keys and values)."""
        query, new = self.project(self.norm(x)).flatten(0, 1)[:, None].tensor_split([x.size(2)], 2)
        cache = new if cache is None else torch.cat([cache, new], 1)
        key, value = cache.unflatten(2, (2, self.heads, -1)).permute(2, 0, 3, 1, 4)
        query = query.unflatten(2, (self.heads, -1)).transpose(1, 2)
        return self.output(attend(query, key, value).view(x.shape)), cache


class SourceAttention(nn.Module):
    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.heads = shape.heads
        self.norm = nn.LayerNorm(shape.width)
        self.query = linear(shape.width, shape.width, _INNER_GAIN)
        self.project = linear(shape.width, 2 * shape.width, _INNER_GAIN)
        self.output = linear(shape.width, shape.width, _OUTER_GAIN)

    def keys_and_values(self, memory: Tensor) -> tuple[Tensor, ...]:
        return split_heads(self.project(memory), self.heads, 2)

    def forward(self, x: Tensor, key: Tensor, value: Tensor, padding: Tensor) -> Tensor:
        (query,) = split_heads(self.query(self.norm(x)), self.heads, 1)
        return self.output(attend(query, key, value, padding))

    def weights(self, x: Tensor, key: Tensor, padding: Tensor) -> Tensor:
        """The mean over the heads."""
        (query,) = split_heads(self.query(self.norm(x)), self.heads, 1)
        return (query @ key.mT * key.size(3) ** -0.5 + padding).softmax(3).mean(1)


class Layer(nn.Module):
    def __init__(self, shape: Shape, dropout: float, reads_source: bool) -> None:
        super().__init__()
        self.attention = SelfAttention(shape)
        self.source = SourceAttention(shape) if reads_source else None
        self.norm = nn.LayerNorm(shape.width)
        self.expand = linear(shape.width, shape.feed_forward, _INNER_GAIN)
        self.contract = linear(shape.feed_forward, shape.width, _OUTER_GAIN)
        self.dropout = Dropout(dropout)

    def forward(self, x: Tensor, attended: Tensor, *source: Tensor) -> Tensor:
        """`attended` is the result of `self.attention`, which each caller runs in its own way."""
        x = x + self.dropout(attended)
        if self.source is not None:
            x = x + self.dropout(self.source(x, *source))
        return x + self.dropout(self.contract(self.expand(self.norm(x)).relu()))


class Transformer(Network):
    positions: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__(shape)
        translates = shape.encoder_layers > 0
        self.register_buffer("positions", sinusoids(MOST_TOKENS + 1, shape.width), persistent=False)
        self.dropout = Dropout(dropout)
        self.encoder = _stack(shape, dropout, shape.encoder_layers, reads_source=False)
        self.encoder_norm = nn.LayerNorm(shape.width) if translates else nn.Identity()
        self.decoder = _stack(shape, dropout, shape.decoder_layers, reads_source=translates)
        self.decoder_norm = nn.LayerNorm(shape.width)

    def forward(self, source: Tensor | None, target: Tensor) -> Tensor:
        memory = [] if source is None else self.start(source).sentences
        x = self._embed_target(target)
        for n, layer in enumerate(self.decoder):
            x = layer(x, layer.attention(x, causal=True), *memory[3 * n : 3 * n + 3])
        return self.decoder_norm(x)

    def alignment(self, source: Tensor, target: Tensor) -> Tensor:
        """The mean over all layers and heads."""
        memory, x, weights = self.start(source).sentences, self._embed_target(target), []
        for n, layer in enumerate(self.decoder):
            key, value, padding = memory[3 * n : 3 * n + 3]
            attended = layer.attention(x, causal=True)
            weights.append(layer.source.weights(x + attended, key, padding))
            x = layer(x, attended, key, value, padding)
        return torch.stack(weights).mean(0)

    def start(self, source: Tensor) -> State:
        padding = torch.where(source == PAD, -torch.inf, 0.0)[:, None, None]
        x = self._embed(source, self.positions[: source.size(1)])
        for layer in self.encoder:
            x = layer(x, layer.attention(x, padding))
        x = self.encoder_norm(x)
        memory = [(*layer.source.keys_and_values(x), padding) for layer in self.decoder]
        return State([tensor for triple in memory for tensor in triple], [])

    def step(self, tokens: Tensor, state: State) -> Tensor:
        # A sentence's hypotheses query its source together, so the source is never repeated.
        places = self.positions[state.length]
        if self.shape.language_embeddings:
            if not state.length:
                state.sentences.append(self._language(tokens))
            places = places + state.sentences[-1]
        x = self._embed(tokens, places)
        caches = []
        for n, layer in enumerate(self.decoder):
            attended, cache = layer.attention.step(x, state.hypotheses[n] if state.length else None)
            x = layer(x, attended, *state.sentences[3 * n : 3 * n + 3])
            caches.append(cache)
        state.hypotheses, state.length = caches, state.length + 1
        return self.decoder_norm(x)

    def _embed_target(self, target: Tensor) -> Tensor:
        places = self.positions[: target.size(1)]
        if self.shape.language_embeddings:
            places = places + self._language(target)
        return self._embed(target, places)

    def _language(self, target: Tensor) -> Tensor:
        """(batch, 1, width), from the tag that starts each target."""
        return self.embedding(target[:, :1]) * self.shape.width**0.5

    def _embed(self, tokens: Tensor, positions: Tensor) -> Tensor:
        x = positions.add(self.embedding(tokens), alpha=self.shape.width**0.5)
        if x.is_cpu and torch.is_autocast_enabled("cpu"):
            x = x.bfloat16()  # The CPU would convert before each sum with a block's result.
        return self.dropout(x)


def _stack(shape: Shape, dropout: float, layers: int, reads_source: bool) -> Any:
    return nn.ModuleList(Layer(shape, dropout, reads_source) for _ in range(layers))
