"""Run with `pytest -m gpu`. They need no Django: docs/measurements.md has the command."""

import numpy as np
import pytest
import sacrebleu
import torch

from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.device import Team, best_device, mixed_precision
from mtcore.nmt.networks.architectures import build
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.settings import ARCHITECTURES, Decoding
from mtcore.nmt.training import trainer
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.loss import cross_entropy
from mtcore.nmt.training.run import train
from tests.mtcore.nmt import toy

pytestmark = [pytest.mark.gpu, pytest.mark.skipif(not torch.cuda.is_available(), reason="No GPU.")]


def test_a_run_is_resumed_on_the_gpu_and_learns(tmp_path, monkeypatch):
    def stop(progress):
        if progress.step == 150:
            raise KeyboardInterrupt

    monkeypatch.setattr(trainer, "REPORT_SECONDS", 0)
    request = toy.request(tmp_path, steps=300, dropout=0.1)
    with pytest.raises(KeyboardInterrupt):
        train(request, tmp_path / "model", stop)
    progress = train(request, tmp_path / "model")
    assert torch.cuda.get_device_name() in progress.device
    assert any(note.startswith("Resumed") for note in progress.notes)
    sources, references = toy.sides(100, seed=2)
    outputs = TrainedTranslator.load(tmp_path / "model").translate(sources, Decoding())
    assert sacrebleu.corpus_bleu([output.text for output in outputs], [references]).score > 90


@pytest.mark.parametrize("decoding", [Decoding(beam=1), Decoding(), Decoding(temperature=1.0)])
def test_the_gpu_decodes_as_the_cpu_does_in_any_batch(toy_model, decoding, monkeypatch):
    sources, system = toy.sides(30, seed=2)[0], TrainedTranslator.load(toy_model)
    together = system.translate(sources, decoding)
    assert together == [system.translate([source], decoding)[0] for source in sources]
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    assert together == TrainedTranslator.load(toy_model).translate(sources, decoding)


@pytest.mark.parametrize("architecture", ARCHITECTURES)
def test_an_update_never_waits_for_the_gpu(architecture):
    shape = Shape(architecture, 1000, 2, 2, 128, 256, 4, attention="additive")
    network = build(shape, 0.1).to(best_device())
    learner = Learner(network, 0.1, Team(), seed=1)
    tokens = np.tril(np.random.default_rng(0).integers(50, 1000, (32, 20)), 3)
    batches = [TokenBatch.teaching(tokens, tokens, 3)] * 2
    first = learner.update(batches, 1e-3, 0)
    torch.cuda.set_sync_debug_mode("error")
    try:
        losses = [learner.update(batches, 1e-3, step) for step in range(1, 10)]
    finally:
        torch.cuda.set_sync_debug_mode("default")
    assert losses[-1] < first


def test_the_fused_loss_in_bf16_is_close_to_torchs_in_float32():
    device = best_device()
    states = torch.randn(10_000, 64, device=device, requires_grad=True)
    table = (torch.randn(1024, 64, device=device) / 8).requires_grad_()
    gold = torch.randint(1, 1024, (10_000,), device=device)
    expected = torch.nn.functional.cross_entropy(
        states @ table.T, gold, reduction="sum", label_smoothing=0.1
    )
    with mixed_precision(device):
        loss, _ = cross_entropy(states, table, gold, 0.1)
    assert loss.item() == pytest.approx(expected.item(), rel=0.01)
    for got, wanted in zip(
        *(torch.autograd.grad(value, [states, table]) for value in (loss, expected)), strict=True
    ):
        assert (got - wanted).norm() < 0.02 * wanted.norm()
