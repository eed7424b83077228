"""The layers of recurrent and convolutional networks, over tensors (batch, length, width)."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from mtcore.nmt.networks.layers import linear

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
        start = (first[0] if self.parts == 1 else first) if first else None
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
