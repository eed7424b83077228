"""An LSTM or GRU decoder, on a bidirectional or a convolutional encoder.

As in Wu et al. (2016), the decoder's first layer asks for the attention, and the layers above it
read the answer. No layer then waits for one above, so each runs over a whole sentence at once.
"""

from collections.abc import Sequence
from typing import Any

import torch
from torch import Tensor, nn

from mtcore.nmt.data.vocabulary import MOST_TOKENS, PAD
from mtcore.nmt.networks.layers import Dropout, linear, sinusoids
from mtcore.nmt.networks.network import Network, Shape, State

_MOST_SUMS = 2**25  # That additive attention holds at a time, when it decodes or scores.
_KERNEL = 3


class Recurrence(nn.Module):
    """One layer of LSTM or GRU cells, over a whole sequence in one call."""

    def __init__(self, kind: str, inputs: int, outputs: int) -> None:
        super().__init__()
        self.cells = (nn.GRU if kind == "gru" else nn.LSTM)(inputs, outputs, batch_first=True)
        self.parts = 1 if kind == "gru" else 2  # An LSTM has a cell state beside its output.

    def forward(self, x: Tensor, earlier: Sequence[Tensor] = ()) -> tuple[Tensor, list[Tensor]]:
        """Returns the outputs, and the last state as `parts` tensors (batch, outputs)."""
        first = tuple(tensor[None] for tensor in earlier)
        start = first[0] if len(first) == 1 else first or None  # A GRU takes a bare tensor.
        if x.is_cpu:
            x, last = self.cells(x, start)
        else:
            # Autocast would have cuDNN run in float16, where unscaled gradients vanish. Its TF32
            # serves for learning, but in decoding it would let the batch sway the output.
            learns = torch.is_grad_enabled()
            with torch.autocast("cuda", enabled=False), torch.backends.cudnn.flags(enabled=learns):
                x, last = self.cells(x.float(), start)
        return x, [tensor[0] for tensor in ([last] if self.parts == 1 else last)]


class Bidirectional(nn.Module):
    """A bidirectional layer. Each sentence is turned round within its own length, so that padding
    always comes last. Packing would do the same, but needs the lengths on the host and leaves
    oneDNN's fused kernel."""

    def __init__(self, kind: str, width: int) -> None:
        super().__init__()
        self.onward = Recurrence(kind, width, width // 2)
        self.backward = Recurrence(kind, width, width // 2)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        count, length = real.shape
        places = torch.arange(length, device=x.device)
        mirrored = (real.sum(1, keepdim=True) - 1 - places) % length
        rows = (mirrored + length * torch.arange(count, device=x.device)[:, None]).flatten()

        def turned(y: Tensor) -> Tensor:
            return y.flatten(0, 1).index_select(0, rows).view(y.shape)

        return torch.cat([self.onward(x)[0], turned(self.backward(turned(x))[0])], 2)


class Convolution(nn.Module):
    """A gated convolution (Gehring et al. 2017). As one matrix product over shifted copies, it
    needs no kernel of its own for each shape of batch."""

    def __init__(self, width: int) -> None:
        super().__init__()
        self.project = linear(_KERNEL * width, 2 * width, 0.7)

    def forward(self, x: Tensor, real: Tensor) -> Tensor:
        # Padding has to look just like the nothing beyond the longest sentence's end.
        wide = nn.functional.pad(x * real[..., None], (0, 0, _KERNEL // 2, _KERNEL // 2))
        windows = torch.cat([wide[:, n : n + x.size(1)] for n in range(_KERNEL)], 2)
        return nn.functional.glu(self.project(windows))


class Attention(nn.Module):
    """Additive (Bahdanau et al. 2015) or multiplicative (Luong et al. 2015), with one head."""

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        additive = shape.attention == "additive"
        inner = shape.width // 2 if additive else shape.width
        self.norm = nn.LayerNorm(shape.width)
        self.query, self.key = linear(shape.width, inner, 0.7), linear(shape.width, inner, 0.7)
        self.judge = nn.Parameter(torch.randn(inner) * 2 * inner**-0.5) if additive else None
        self.output = linear(shape.width, shape.width)

    def weights(self, x: Tensor, keys: Tensor, padding: Tensor) -> Tensor:
        """(sentences, queries, source length)"""
        queries = self.query(self.norm(x))
        if self.judge is None:
            scores = queries @ keys.mT * keys.size(2) ** -0.5
        else:
            at_once = x.size(1) if queries.requires_grad else max(_MOST_SUMS // keys.numel(), 1)
            sums = (part[:, :, None] + keys[:, None] for part in queries.split(at_once, 1))
            scores = torch.cat([(each.tanh_() * self.judge.to(each)).sum(3) for each in sums], 1)
        return (scores + padding).softmax(2)

    def forward(self, x: Tensor, keys: Tensor, padding: Tensor, memory: Tensor) -> Tensor:
        return self.output(self.weights(x, keys, padding) @ memory)


class Block(nn.Module):
    """A layer with the norm that comes before it."""

    def __init__(self, layer: nn.Module, width: int) -> None:
        super().__init__()
        self.norm, self.layer = nn.LayerNorm(width), layer

    def forward(self, x: Tensor, *more: Any) -> Any:
        return self.layer(self.norm(x), *more)


class Recurrent(Network):
    positions: Tensor

    def __init__(self, shape: Shape, dropout: float = 0.0) -> None:
        super().__init__(shape)
        kind, width = shape.architecture, shape.width
        self._convolves = kind == "cnn"
        if self._convolves:
            self.register_buffer("positions", sinusoids(MOST_TOKENS + 1, width), persistent=False)
        self.dropout = Dropout(dropout)
        self.encoder = nn.ModuleList(
            Block(Convolution(width) if self._convolves else Bidirectional(kind, width), width)
            for _ in range(shape.encoder_layers)
        )
        self.encoder_norm = nn.LayerNorm(width)
        self.summary = linear(width, width, 0.5)
        self.attention = None if shape.attention == "none" else Attention(shape)
        self.decoder: Any = nn.ModuleList(
            Block(Recurrence(kind, width, width), width) for _ in range(shape.decoder_layers)
        )
        self.decoder_norm = nn.LayerNorm(width)

    def forward(self, source: Tensor | None, target: Tensor) -> Tensor:
        assert source is not None
        summary, *attended = self.start(source).sentences
        x = self._embed(target) + self._told(summary, target)
        for n, block in enumerate(self.decoder):
            x = self._after(n, x + self.dropout(block(x)[0]), attended)
        return self.decoder_norm(x)

    def start(self, source: Tensor) -> State:
        real = source != PAD
        x = self._embed(source)
        if self._convolves:
            x = x + self.positions[: source.size(1)].to(x)
        for block in self.encoder:
            x = x + self.dropout(block(x, real))
        x = self.encoder_norm(x)
        summary = self.summary(self._summed_up(x, real))
        if self.attention is None:
            return State([summary], [])
        padding = torch.where(real, 0.0, -torch.inf)[:, None]
        return State([summary, self.attention.key(x), padding, x], [])

    def step(self, tokens: Tensor, state: State) -> Tensor:
        if not state.length:
            state.sentences[0] = self._told(state.sentences[0], tokens)
        summary, *attended = state.sentences
        x, remembered = self._embed(tokens) + summary, []
        for n, block in enumerate(self.decoder):
            parts = block.layer.parts
            y, last = block(x.flatten(0, 1)[:, None], state.hypotheses[n * parts :][:parts])
            x = self._after(n, x + y.reshape(x.shape), attended)
            remembered += last
        state.hypotheses, state.length = remembered, state.length + 1
        return self.decoder_norm(x)

    def alignment(self, source: Tensor, target: Tensor) -> Tensor | None:
        if self.attention is None:
            return None
        summary, keys, padding, _ = self.start(source).sentences
        x = self._embed(target) + self._told(summary, target)
        return self.attention.weights(x + self.decoder[0](x)[0], keys, padding)

    def _after(self, layer: int, x: Tensor, attended: Sequence[Tensor]) -> Tensor:
        if layer or self.attention is None:
            return x
        return x + self.dropout(self.attention(x, *attended))

    def _summed_up(self, x: Tensor, real: Tensor) -> Tensor:
        """The source as one vector (batch, 1, width), which the decoder reads at every step."""
        if self._convolves:  # The maximum over time, as in Kim (2014).
            return x.masked_fill(~real[..., None], -torch.inf).amax(1, keepdim=True)
        last = (real.sum(1) - 1)[:, None, None].expand(-1, 1, x.size(2))
        return x.gather(1, last) + x[:, :1]  # Where each direction has read all of it.

    def _told(self, summary: Tensor, target: Tensor) -> Tensor:
        """With the language's tag, if the decoder is to see that at every step."""
        if not self.shape.language_embeddings:
            return summary
        return summary + (self.embedding(target[:, :1]) * self.shape.width**0.5).to(summary)

    def _embed(self, tokens: Tensor) -> Tensor:
        x = self.embedding(tokens) * self.shape.width**0.5
        if x.is_cpu and torch.is_autocast_enabled("cpu"):
            x = x.bfloat16()
        return self.dropout(x)
