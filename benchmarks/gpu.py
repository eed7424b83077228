"""Training throughput against a plain `nn.Transformer` loop in bf16, on the same random batches.

python -m benchmarks.gpu [--preset big] [--batch-tokens 8192]

It needs no Django and no data. Without a GPU it says so, and measures the CPU.
"""

import time
from argparse import ArgumentParser
from collections.abc import Callable

import numpy as np
import torch
from torch import nn

from mtcore.nmt.data.encoded import by_length, padded
from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.data.vocabulary import END, FIRST_TEXT, PAD
from mtcore.nmt.device import Team, best_device, describe, mixed_precision
from mtcore.nmt.networks.architectures import build, shape_for
from mtcore.nmt.networks.layers import sinusoids
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.settings import PRESETS, TrainingSettings
from mtcore.nmt.training.learner import Learner

DROPOUT, SMOOTHING, RATE = 0.1, 0.1, 1e-4
Update = Callable[[TokenBatch, int], object]


def random_batches(shape: Shape, tokens: int, count: int) -> list[TokenBatch]:
    """Lengths are about those of news: a median of 25 tokens, with a long tail."""
    random = np.random.default_rng(1)
    lengths = random.lognormal(3.2, 0.5, (200_000, 1)) * random.uniform(0.85, 1.15, (200_000, 2))
    lengths = lengths.clip(2, 250).astype(int)
    groups = by_length(lengths, tokens)

    def side(sizes: np.ndarray) -> np.ndarray:
        return padded([random.integers(FIRST_TEXT, shape.vocabulary_size, n) for n in sizes])

    chosen = (lengths[groups[n]] for n in random.integers(len(groups), size=count))
    return [TokenBatch.teaching(side(sizes[:, 0]), side(sizes[:, 1]), END + 1) for sizes in chosen]


def ours(shape: Shape, device: torch.device) -> Update:
    learner = Learner(build(shape, DROPOUT).to(device), SMOOTHING, Team(), seed=1)
    return lambda batch, step: learner.update([batch], RATE, step)


def plain(shape: Shape, device: torch.device) -> Update:
    sizes = shape.width, shape.heads, shape.encoder_layers, shape.decoder_layers, shape.feed_forward
    network = nn.Transformer(*sizes, DROPOUT, batch_first=True, norm_first=True, device=device)
    embedding = nn.Embedding(shape.vocabulary_size, shape.width, device=device)
    nn.init.normal_(embedding.weight, std=shape.width**-0.5)
    positions = sinusoids(256, shape.width).to(device)
    weights = [*network.parameters(), embedding.weight]
    optimiser = torch.optim.AdamW(weights, RATE, betas=(0.9, 0.98))

    def update(batch: TokenBatch, step: int) -> None:
        arrays = batch.source, batch.given, batch.gold
        source, given, gold = (torch.from_numpy(array).to(device) for array in arrays)
        with mixed_precision(device):
            states = network(
                *(
                    embedding(x) * shape.width**0.5 + positions[: x.size(1)]
                    for x in (source, given)
                ),
                tgt_mask=network.generate_square_subsequent_mask(given.size(1), device),
                tgt_is_causal=True,
                src_key_padding_mask=source == PAD,
                memory_key_padding_mask=source == PAD,
            )
            logits = (states @ embedding.weight.T).flatten(0, 1)
            loss = nn.functional.cross_entropy(
                logits, gold.flatten(), ignore_index=PAD, label_smoothing=SMOOTHING
            )
        loss.backward()
        nn.utils.clip_grad_norm_(weights, 1.0)
        optimiser.step()
        optimiser.zero_grad()

    return update


def throughput(update: Update, batches: list[TokenBatch], device: torch.device) -> float:
    """Target tokens a second, after a fifth of the batches to warm up."""
    for part in (batches[: len(batches) // 5], batches[len(batches) // 5 :]):
        start = time.perf_counter()
        for step, batch in enumerate(part):
            update(batch, step)
        if device.type == "cuda":
            torch.cuda.synchronize()
    return sum(batch.tokens for batch in part) / (time.perf_counter() - start)


def main() -> None:
    parser = ArgumentParser(description=__doc__)
    parser.add_argument("--preset", choices=PRESETS, default="big")
    parser.add_argument("--batch-tokens", type=int, default=8192)
    parser.add_argument("--steps", type=int, default=150)
    options = parser.parse_args()
    device = best_device()
    print(describe(device) + (": there is no GPU here" if device.type == "cpu" else ""))
    settings = TrainingSettings("en", "de", steps=1, preset=options.preset)
    shape = shape_for(settings, PRESETS[options.preset].vocabulary_size)
    batches = random_batches(shape, options.batch_tokens, options.steps)
    speed, other = (throughput(loop(shape, device), batches, device) for loop in (ours, plain))
    print(f"{speed:,.0f} target tokens/s against {other:,.0f}: ratio {speed / other:.2f}")


if __name__ == "__main__":
    main()
