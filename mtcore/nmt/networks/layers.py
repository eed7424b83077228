"""The blocks of a transformer. Shapes: B batch, H heads, Q queries, K keys, D a head's width."""

from functools import lru_cache

import torch
from torch import Tensor, nn


def linear(inputs: int, outputs: int, gain: float = 1.0) -> nn.Linear:
    # Biases add nothing to a pre-norm transformer but time.
    layer = nn.Linear(inputs, outputs, bias=False)
    nn.init.normal_(layer.weight, std=gain * inputs**-0.5)
    return layer


def sinusoids(length: int, width: int) -> Tensor:
    angles = torch.arange(length)[:, None] * 10_000 ** -torch.linspace(0, 1, width // 2)
    return torch.cat([angles.sin(), angles.cos()], 1)


def split_heads(x: Tensor, heads: int, parts: int) -> tuple[Tensor, ...]:
    """From (B, length, parts * width) to `parts` tensors (B, H, length, D)."""
    x = x.unflatten(-1, (parts, heads, -1)).permute(2, 0, 3, 1, 4)
    # On the CPU, one copy here spares each matrix product its own.
    return (x.contiguous() if x.is_cpu else x).unbind()


def attend(
    query: Tensor, key: Tensor, value: Tensor, padding: Tensor | None = None, causal: bool = False
) -> Tensor:
    """Gives (B, Q, width). `padding` (B, 1, 1, K) is -inf at the keys to ignore, and else 0."""
    # On sentences, the CPU's fused kernel is several times slower than plain products, both in
    # learning and in bf16.
    is_plain = query.is_cpu and (query.requires_grad or query.dtype == torch.bfloat16)
    if is_plain and query.size(2) == 1:
        scores = (query * key).sum(3, keepdim=True) * query.size(3) ** -0.5
        scores = scores if padding is None else scores + padding.mT.to(scores)
        mixed = (scores.softmax(2) * value).sum(2, keepdim=True)
    elif is_plain:
        if causal:
            padding = torch.full((key.size(2),) * 2, -torch.inf).triu(1)
        scores, scale = query @ key.mT, query.size(-1) ** -0.5
        scores = scores * scale if padding is None else padding.to(scores).add(scores, alpha=scale)
        # Softmax is vectorised along the first axis, but not along a last one this short.
        mixed = scores.movedim(-1, 0).softmax(0).movedim(0, -1).contiguous() @ value
    else:
        mask = None if padding is None else padding.to(query.dtype)
        mixed = nn.functional.scaled_dot_product_attention(query, key, value, mask, 0.0, causal)
    return mixed.transpose(1, 2).flatten(2)


class Dropout(nn.Module):
    def __init__(self, rate: float) -> None:
        super().__init__()
        self.rate = rate

    def forward(self, x: Tensor) -> Tensor:
        if not (self.training and self.rate):
            return x
        if not x.is_cpu:
            return nn.functional.dropout(x, self.rate)
        # Drawing a number for each value would take a sixth of a step. A random stretch of one
        # long mask serves as well.
        mask = _mask(max(1 << 22, 2 << x.numel().bit_length()), self.rate, x.dtype)
        start = int(torch.randint(len(mask) - x.numel(), ()))
        return x * mask[start : start + x.numel()].view(x.shape)


@lru_cache(maxsize=4)
def _mask(size: int, rate: float, dtype: torch.dtype) -> Tensor:
    draws = torch.rand(size, generator=torch.Generator().manual_seed(size))
    return ((draws >= rate) / (1 - rate)).to(dtype)
