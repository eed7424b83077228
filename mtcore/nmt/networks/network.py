"""What training and search need from a network, whatever its architecture."""

import copy
from dataclasses import dataclass
from typing import Any

import torch
from torch import Tensor, nn

BLOCK = 64
"""The embedding table's rows are a multiple of this, which suits matrix units and search."""


@dataclass(frozen=True)
class Shape:
    architecture: str
    vocabulary_size: int
    encoder_layers: int  # Zero in a language model.
    decoder_layers: int
    width: int
    feed_forward: int
    heads: int
    attention: str | None = None  # Of a recurrent decoder.
    language_embeddings: bool = False  # The decoder sees its language's tag at every position.


@dataclass
class State:
    """What a decoder remembers between steps. Search picks rows from it, and nothing more."""

    sentences: list[Tensor]  # Each (sentences, ...): shared by a sentence's hypotheses.
    hypotheses: list[Tensor]  # Each (sentences * beam, ...).
    length: int = 0


class Network(nn.Module):
    """One table embeds the source and the target, and scores the next token.

    Transfer goes by name: a weight whose name starts with neither `embedding` nor `encoder` is
    the decoder's.
    """

    def __init__(self, shape: Shape) -> None:
        super().__init__()
        self.shape = shape
        rows = -(-shape.vocabulary_size // BLOCK) * BLOCK
        self.embedding = nn.Embedding(rows, shape.width)
        nn.init.normal_(self.embedding.weight, std=shape.width**-0.5)

    def forward(self, source: Tensor | None, target: Tensor) -> Tensor:
        """From padded tokens (batch, length) to the states (batch, target length, width)."""
        raise NotImplementedError

    def start(self, source: Tensor) -> State:
        raise NotImplementedError

    def step(self, tokens: Tensor, state: State) -> Tensor:
        """From each hypothesis's last token (sentences, beam) to (sentences, beam, width)."""
        raise NotImplementedError

    def alignment(self, source: Tensor, target: Tensor) -> Tensor | None:
        """The attention (batch, target length, source length), if the network has any."""
        raise NotImplementedError

    def logits(self, states: Tensor) -> Tensor:
        return nn.functional.linear(states, self.embedding.weight)

    def frozen(self) -> "Network":
        """A copy that can only decode and score, and does so faster."""
        network: Any = copy.deepcopy(self).eval().requires_grad_(False)
        if self.embedding.weight.is_cpu and torch.backends.mkldnn.is_available():
            for module in list(network.modules()):
                for name, child in list(module.named_children()):
                    if isinstance(child, nn.Linear):
                        setattr(module, name, _PackedLinear(child.weight, child.bias))
            network.logits = _PackedLinear(network.embedding.weight, None).forward
        return network


class _PackedLinear(nn.Module):
    """float32 through oneDNN, which is twice as fast on AMD as the MKL that torch would use."""

    def __init__(self, weight: Tensor, bias: Tensor | None) -> None:
        super().__init__()
        self._weight, self._bias = torch.ops.mkldnn._reorder_linear_weight(weight, 256), bias

    def forward(self, x: Tensor) -> Tensor:
        return torch.ops.mkldnn._linear_pointwise(x, self._weight, self._bias, "none", [], "")
