"""A network with its optimiser: one update at a time, with no wait for the device."""

from collections.abc import Sequence
from contextlib import nullcontext
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.parallel import DistributedDataParallel

from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.device import Team, mixed_precision, send
from mtcore.nmt.networks.network import Network
from mtcore.nmt.training.loss import cross_entropy

_WEIGHT_DECAY = 0.05
_LARGEST_GRADIENT = 1.0


class _Objective(nn.Module):
    """The loss uses the embedding table, so it has to be inside the module that DDP wraps."""

    def __init__(self, network: Network, smoothing: float) -> None:
        super().__init__()
        self.network, self.smoothing = network, smoothing

    def forward(self, source: Tensor | None, given: Tensor, gold: Tensor) -> tuple[Tensor, Tensor]:
        states = self.network(source, given)
        return cross_entropy(states, self.network.embedding.weight, gold, self.smoothing)


class Learner:
    def __init__(self, network: Network, smoothing: float, team: Team, seed: int) -> None:
        self.network, self._team, self._seed = network, team, seed
        self._device = network.embedding.weight.device
        self._objective: Any = _Objective(network, smoothing)
        if team.size > 1:
            self._objective = DistributedDataParallel(self._objective, broadcast_buffers=False)
        self._weights = [p for p in network.parameters() if p.requires_grad]
        groups = [
            {"params": [p for p in self._weights if p.dim() > 1], "weight_decay": _WEIGHT_DECAY},
            {"params": [p for p in self._weights if p.dim() == 1], "weight_decay": 0.0},
        ]
        self._optimiser: Any = torch.optim.AdamW(groups, betas=(0.9, 0.98), fused=True)

    def update(self, batches: Sequence[TokenBatch], rate: float, step: int) -> Tensor:
        """Returns the batches' summed loss without smoothing, still on the device."""
        self._reseed(step)
        tokens, total = sum(batch.tokens for batch in batches), torch.zeros((), device=self._device)
        for batch in batches:
            shares = self._team.size == 1 or batch is batches[-1]
            arrays = batch.source, batch.given, batch.gold
            with nullcontext() if shares else self._objective.no_sync():
                with mixed_precision(self._device):
                    loss, plain = self._objective(
                        *(None if array is None else send(array, self._device) for array in arrays)
                    )
                (loss / tokens).backward()
            total += plain.detach()
        # The fused optimiser divides by this as it goes, which saves clipping a pass of its own.
        norm = nn.utils.get_total_norm([p.grad for p in self._weights if p.grad is not None])
        self._optimiser.grad_scale = (norm / _LARGEST_GRADIENT).clamp(min=1)
        for group in self._optimiser.param_groups:
            group["lr"] = rate
        self._optimiser.step()
        self._optimiser.zero_grad()
        return total

    def _reseed(self, step: int) -> None:
        """The random state follows from the step, so a resumed run draws the same numbers."""
        seed = int(np.random.SeedSequence([self._seed, step, self._team.rank]).generate_state(1)[0])
        torch.default_generator.manual_seed(seed)
        if self._device.type == "cuda":
            torch.cuda.manual_seed(seed)

    def is_finite(self) -> bool:
        return bool(nn.utils.get_total_norm([p.detach() for p in self._weights]).isfinite())

    def tensors(self) -> dict[str, Tensor]:
        tensors = {f"network/{name}": value for name, value in self.network.state_dict().items()}
        for number, moments in self._optimiser.state_dict()["state"].items():
            tensors |= {f"optimiser/{number}/{name}": value for name, value in moments.items()}
        return tensors

    def restore(self, tensors: dict[str, Tensor]) -> None:
        weights, state = {}, self._optimiser.state_dict()
        for key, value in tensors.items():
            match key.split("/"):
                case ["network", name]:
                    weights[name] = value
                case ["optimiser", number, name]:
                    state["state"].setdefault(int(number), {})[name] = value.clone()
        self.network.load_state_dict(weights)
        self._optimiser.load_state_dict(state)
