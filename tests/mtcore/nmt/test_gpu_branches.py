"""What runs only on a GPU, as far as a machine without one can run it."""

from contextlib import nullcontext

import numpy as np
import pytest
import sacrebleu
import torch

from evalsite.common.errors import InputError
from mtcore.nmt import device as devices
from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.decoding.search import search
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.networks.architectures import build
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.settings import Decoding
from mtcore.nmt.training.loss import cross_entropy
from mtcore.nmt.training.run import train
from tests.mtcore.nmt import toy
from tests.mtcore.nmt.test_architectures import EVERY
from tests.mtcore.nmt.test_search import SIZE, TAG, random_sources

TOKENS = np.tril(np.random.default_rng(0).integers(50, SIZE, (6, 9)), 3)
BATCH = TokenBatch.teaching(TOKENS, TOKENS, TAG)


@pytest.fixture(autouse=True)
def no_real_card(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


def take_gpu_branches(monkeypatch):
    monkeypatch.setattr(torch.Tensor, "is_cpu", False, raising=False)
    assert not torch.zeros(1).is_cpu


def network_of(architecture, attention, dropout=0.0):
    torch.manual_seed(0)
    shape = Shape(architecture, SIZE, 2, 2, 32, 64, 2, attention, language_embeddings=True)
    return build(shape, dropout)


def loss_and_gradients(network, device="cpu"):
    source, given, gold = (torch.from_numpy(array).to(device) for array in vars(BATCH).values())
    loss, _ = cross_entropy(network(source, given), network.embedding.weight, gold, 0.1)
    return [loss, *torch.autograd.grad(loss, list(network.parameters()))]


@pytest.mark.parametrize(("architecture", "attention"), EVERY)
def test_a_step_leaves_no_tensor_on_the_host_and_reads_no_value(
    architecture, attention, monkeypatch
):
    # The meta device has no values to read and refuses a tensor of the CPU, but has no autocast.
    monkeypatch.setattr(torch, "autocast", lambda *arguments, **options: nullcontext())
    monkeypatch.setattr(torch, "is_autocast_enabled", lambda kind=None: False)
    network = network_of(architecture, attention, dropout=0.1).to("meta")
    assert all(tensor.is_meta for tensor in loss_and_gradients(network, "meta"))
    frozen = network.frozen()
    with torch.no_grad():
        state = frozen.start(torch.from_numpy(TOKENS).to("meta"))
        for _ in range(2):
            states = frozen.step(torch.full((6, 1), TAG, device="meta"), state)
    assert frozen.logits(states).is_meta


@pytest.mark.parametrize(("architecture", "attention"), EVERY)
def test_the_gpus_branches_compute_what_the_cpus_do(architecture, attention, monkeypatch):
    network, sources = network_of(architecture, attention), random_sources(5)
    ways = [Decoding(beam=1), Decoding(beam=3), Decoding(temperature=1.0)]

    def outputs():
        found = (search(network.frozen(), sources, TAG, decoding) for decoding in ways)
        return [[hypothesis.tokens for hypothesis in each] for each in found]

    expected, tokens = loss_and_gradients(network), outputs()
    take_gpu_branches(monkeypatch)
    torch.testing.assert_close(loss_and_gradients(network), expected, rtol=1e-3, atol=1e-4)
    assert outputs() == tokens


def test_a_model_learns_through_the_gpus_branches(tmp_path, monkeypatch):
    take_gpu_branches(monkeypatch)
    monkeypatch.setattr(devices, "has_bf16", lambda device: False)
    train(toy.request(tmp_path, steps=220, dropout=0.05, validations=1), tmp_path / "model")
    sources, references = toy.sides(40, seed=2)
    outputs = TrainedTranslator.load(tmp_path / "model").translate(sources, Decoding())
    assert sacrebleu.corpus_bleu([output.text for output in outputs], [references]).score > 80


def failing_card(monkeypatch, message):
    def ones(*arguments, **options):
        raise RuntimeError(f"CUDA error: {message}\nMore advice.")

    monkeypatch.setattr(torch.cuda, "is_available", lambda: True)
    monkeypatch.setattr(torch.cuda, "get_device_name", lambda device: "Tesla V100")
    monkeypatch.setattr(torch.version, "cuda", "13.0")
    monkeypatch.setattr(torch, "ones", ones)


def test_a_card_that_this_torch_has_dropped_gives_way_to_the_cpu(monkeypatch):
    failing_card(monkeypatch, "no kernel image is available for execution on the device")
    device = devices.best_device()
    assert device.type == "cpu"
    assert "Tesla V100 is not used, because this build of torch, for CUDA 13.0" in (
        devices.explain(device)
    )


def test_a_busy_card_is_an_error_and_no_reason_to_train_on_the_cpu(monkeypatch):
    failing_card(monkeypatch, "all CUDA-capable devices are busy or unavailable")
    with pytest.raises(InputError, match=r"The GPU cannot be used: .* busy or unavailable$"):
        devices.best_device()


@pytest.mark.parametrize(
    ("cards", "cuda", "reason"),
    [([], None, "No NVIDIA card"), (["A"], None, "has no CUDA"), (["A"], "13.0", "its driver")],
)
def test_the_cpu_comes_with_its_reason(monkeypatch, cards, cuda, reason):
    monkeypatch.delenv("CUDA_VISIBLE_DEVICES", raising=False)
    monkeypatch.setattr(torch.version, "cuda", cuda)
    for module in ("device", "cards"):
        monkeypatch.setattr(f"mtcore.nmt.{module}.nvidia_cards", lambda: cards)
    assert reason in devices.explain(devices.best_device())
