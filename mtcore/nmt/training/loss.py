"""Cross-entropy with label smoothing, fused with the output layer.

A batch's scores over the vocabulary are the largest tensor in training. Here a few rows of them
exist at a time, and become their own gradient in place.
"""

from typing import Any

import torch
from torch import Tensor

from mtcore.nmt.data.vocabulary import PAD


def cross_entropy(
    states: Tensor, table: Tensor, gold: Tensor, smoothing: float
) -> tuple[Tensor, Tensor]:
    """Sums over the real tokens of `gold`: the loss to minimise, and the loss without smoothing."""
    kind = states.device.type
    dtype = torch.get_autocast_dtype(kind) if torch.is_autocast_enabled(kind) else states.dtype
    with torch.autocast(kind, enabled=False):
        return _Loss.apply(states.flatten(0, -2).to(dtype), table, gold.flatten(), smoothing)


class _Loss(torch.autograd.Function):
    @staticmethod
    def forward(
        context: Any, states: Tensor, table: Tensor, gold: Tensor, smoothing: float
    ) -> tuple[Tensor, Tensor]:
        real = (gold != PAD)[:, None]
        states, weights = states * real, table.to(states.dtype)
        state_gradient = torch.empty_like(states)
        surprise = states.new_empty((len(states), 1), dtype=table.dtype)
        gold_logit = torch.empty_like(surprise)
        rows = max(2**23 // len(table), 512) if states.is_cpu else 8192
        for start in range(0, len(states), rows):
            part = slice(start, start + rows)
            logits, wanted = states[part] @ weights.T, gold[part, None]
            gold_logit[part] = logits.gather(1, wanted)
            gradient = torch.softmax(logits, 1, out=logits)
            chance = gradient.gather(1, wanted).to(table.dtype)
            surprise[part] = -chance.clamp(min=1e-37).log()
            gradient.scatter_(1, wanted, (chance - (1 - smoothing)).to(gradient.dtype))
            torch.mm(gradient, weights, out=state_gradient[part])
            product = gradient.T @ states[part]
            if start == 0:
                table_gradient = product.to(table.dtype)
            else:
                table_gradient += product
        plain = (surprise * real).sum()
        loss = plain.clone()
        if smoothing:
            # The share that is spread evenly over all tokens needs only the table's mean.
            mean, total = table.mean(0), states.sum(0, dtype=table.dtype)
            loss += smoothing * (gold_logit.sum() - (total * mean).sum())
            state_gradient -= (smoothing * mean).to(states.dtype)
            table_gradient -= smoothing / len(table) * total
        context.gradients = state_gradient.mul_(real), table_gradient
        context.mark_non_differentiable(plain)
        return loss, plain

    @staticmethod
    def backward(context: Any, scale: Tensor, _: Tensor) -> tuple[Tensor, Tensor, None, None]:
        state_gradient, table_gradient = context.gradients
        del context.gradients
        return state_gradient.mul_(scale), table_gradient.mul_(scale), None, None
