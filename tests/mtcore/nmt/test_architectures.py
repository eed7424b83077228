"""What every architecture must do, and its map of attention."""

import numpy as np
import pytest
import sacrebleu
import torch

from mtcore.nmt.data.encoded import padded
from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.decoding.search import search
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.device import Team
from mtcore.nmt.networks import recurrent
from mtcore.nmt.networks.architectures import build, load_tensors, shape_for
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.networks.transfer import part_of
from mtcore.nmt.settings import ARCHITECTURES, ATTENTIONS, Decoding, TrainingSettings
from mtcore.nmt.training import trainer
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.run import train
from tests.mtcore.nmt import toy
from tests.mtcore.nmt.test_search import SIZE, TAG, random_sources

EVERY = [("transformer", None)] + [(name, a) for name in ARCHITECTURES[1:] for a in ATTENTIONS]
# Training takes seconds, so it covers each architecture and each attention, but not each pair.
TRAINED = [("transformer", None), ("lstm", None), ("gru", "multiplicative"), ("cnn", "none")]


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)


@pytest.fixture(params=EVERY, ids=str)
def network(request):
    name, attention = request.param
    torch.manual_seed(0)
    return build(Shape(name, SIZE, 2, 2, 32, 64, 2, attention, language_embeddings=True)).eval()


def test_every_architecture_is_trained_here():
    assert [name for name, _ in TRAINED] == list(ARCHITECTURES)
    assert shape_for(
        TrainingSettings("en", "de", steps=1, architecture="lstm", preset="tiny"), 99
    ).attention


@pytest.mark.parametrize("decoding", [Decoding(beam=1, max_length=6), Decoding(max_length=6)])
def test_it_decodes_in_a_batch_what_it_does_alone_and_scores_it_alike(network, decoding):
    sources = random_sources(7)
    together = search(network.frozen(), sources, TAG, decoding)
    for source, found in zip(sources, together, strict=True):
        (alone,) = search(network, [source], TAG, decoding)
        states = network(torch.tensor([source]), torch.tensor([[TAG, *found.tokens[:-1]]]))
        scores = network.logits(states)[0].log_softmax(-1)[range(len(found.tokens)), found.tokens]
        assert found.tokens == alone.tokens
        assert found.log_probability == pytest.approx(scores.sum().item(), abs=1e-3)


def test_every_weight_learns_and_belongs_to_its_part(network):
    """Several processes would wait for ever for a weight that has no gradient."""
    source = padded(random_sources(7))
    sum(
        each[each.isfinite()].sum() for each in network.start(torch.tensor(source)).sentences
    ).backward()
    read = {name for name, weight in network.named_parameters() if weight.grad is not None}
    assert {name for name in network.state_dict() if part_of(name) == "encoder"} <= read
    network.zero_grad()
    learner = Learner(network.train(), 0.1, Team(), seed=0)
    learner.update([TokenBatch.teaching(source, source, TAG)], 0.01, 0)
    moments = [value for name, value in learner.tensors().items() if name.endswith("exp_avg")]
    assert len(moments) == len([*network.parameters()])
    assert all(0 < moment.norm() < torch.inf for moment in moments)


@torch.no_grad()
def test_attention_is_shared_among_the_real_tokens(network, monkeypatch):
    sources = random_sources(3)
    source = torch.tensor(padded(sources))
    weights = network.alignment(source, source)
    assert (weights is None) == (network.shape.attention == "none")
    if weights is not None:
        torch.testing.assert_close(weights.sum(2), torch.ones(source.shape))
        assert not weights[0, :, len(sources[0]) :].any()
        monkeypatch.setattr(recurrent, "_MOST_SUMS", 1)
        torch.testing.assert_close(network.alignment(source, source), weights)


@pytest.mark.parametrize(
    ("name", "attention"),
    [*TRAINED[:2], *(pytest.param(*slow, marks=pytest.mark.long) for slow in TRAINED[2:])],
)
def test_it_learns_the_toy_language_and_shows_where_it_looks(name, attention, tmp_path, request):
    if name == "transformer":
        folder = request.getfixturevalue("toy_model")
    else:
        settings = {"architecture": name, "attention": attention, "validations": 1, "dropout": 0}
        steps = {None: 200, "multiplicative": 400, "none": 700}[attention]
        train(toy.request(tmp_path, steps=steps, **settings), folder := tmp_path / "model")
    system, (sources, references) = TrainedTranslator.load(folder), toy.sides(50, seed=2)
    outputs = system.translate(sources, Decoding())
    assert sacrebleu.corpus_bleu([output.text for output in outputs], [references]).score > 90

    translation, shown = system.trace("red dog sees blue cat", Decoding())
    assert translation.text == "rot Hund blau Katze sieht"
    if attention == "none":
        assert not shown.weights and "no attention" in shown.note
    else:
        assert shown.source == ["red", "dog", "sees", "blue", "cat", "‹end›"]
        assert shown.target == [*translation.text.split(), "‹end›"]
        assert np.sum(shown.weights, 1) == pytest.approx(1, abs=0.01)


@pytest.mark.parametrize(("name", "attention"), TRAINED[2:])
def test_the_slower_learners_begin_to_read_their_source(name, attention, tmp_path):
    settings = {"architecture": name, "attention": attention, "validations": 1, "dropout": 0}
    train(toy.request(tmp_path, steps=100, **settings), tmp_path / "model")
    system, (sources, references) = TrainedTranslator.load(tmp_path / "model"), toy.sides(50, 2)
    own, other = system.score(sources, references), system.score(sources[::-1], references)
    assert sum(a.log_probability > b.log_probability for a, b in zip(own, other, strict=True)) >= 45
    _, shown = system.trace("red dog sees blue cat", Decoding())
    if attention == "none":
        assert not shown.weights and "no attention" in shown.note
    else:
        assert np.sum(shown.weights, 1) == pytest.approx(1, abs=0.01)


def test_the_bytes_of_a_character_share_a_column_and_a_long_text_has_no_map(toy_model):
    system = TrainedTranslator.load(toy_model)
    _, shown = system.trace("red 犬猫 dog", Decoding(beam=1))
    assert shown.source == ["red", "␣", "·犬", "·猫", "dog", "‹end›"]
    assert np.shape(shown.weights) == (len(shown.target), 6)
    _, shown = system.trace("dog " * 80, Decoding(beam=1, max_length=3))
    assert not shown.weights and "up to 80 tokens" in shown.note


@pytest.mark.parametrize(("name", "attention"), TRAINED)
def test_it_resumes_to_the_same_weights(name, attention, tmp_path, monkeypatch):
    def stop(progress):
        if progress.step == 4:
            raise KeyboardInterrupt

    settings = {"architecture": name, "attention": attention, "validations": 2, "dropout": 0.2}
    request = toy.request(tmp_path, steps=6, **settings)
    train(request, tmp_path / "whole")
    monkeypatch.setattr(trainer, "REPORT_SECONDS", 0)
    with pytest.raises(KeyboardInterrupt):
        train(request, tmp_path / "stopped", stop)
    assert "Resumed from step 3." in train(request, tmp_path / "stopped").notes
    whole, stopped = (
        load_tensors(tmp_path / run / "weights.safetensors")[0] for run in ("whole", "stopped")
    )
    assert all(torch.equal(whole[weight], stopped[weight]) for weight in whole)
