import json
import shutil
import subprocess
import sys
from dataclasses import replace

import pytest
import sacrebleu
import torch

from evalsite.common.errors import InputError
from mtcore.nmt.data.request import Part
from mtcore.nmt.data.tasks import TokenBatch
from mtcore.nmt.decoding.system import TrainedTranslator
from mtcore.nmt.device import Team
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.networks.architectures import build, load_tensors
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.plan import Hardware, complete
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import Decoding, TrainingSettings
from mtcore.nmt.training import run, trainer
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.run import train
from mtcore.nmt.training.validation import ValidationScores
from tests.mtcore.nmt import toy


class Killed(Exception):
    pass


@pytest.fixture(autouse=True)
def on_the_cpu(monkeypatch):
    """Equal weights are promised only there."""
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")


def bleu(model):
    sources, references = toy.sides(100, seed=2)
    outputs = TrainedTranslator.load(model).translate(sources, Decoding())
    return sacrebleu.corpus_bleu([output.text for output in outputs], [references]).score


def fail_at(monkeypatch, failing_step, fail):
    update = Learner.update

    def failing(learner, batches, rate, step):
        if step == failing_step:
            fail(learner)
        return update(learner, batches, rate, step)

    monkeypatch.setattr(Learner, "update", failing)


def test_a_tiny_model_learns_the_toy_language(toy_model):
    assert bleu(toy_model) > 90
    names = {path.name for path in toy_model.iterdir()}
    assert names == {"model.json", "progress.json", "vocabulary.model", "weights.safetensors"}
    system, (source, right) = TrainedTranslator.load(toy_model), toy.pairs(1, seed=3)[0]
    good, bad = system.score([source] * 2, [right, " ".join(reversed(right.split()))])
    assert good.tokens == bad.tokens and good.log_probability > bad.log_probability + 5
    empty, cut = system.translate([" ", source], Decoding(max_length=2))
    assert (empty.text, empty.cut, cut.cut) == ("", False, True) and right.startswith(cut.text)


def test_a_run_stopped_again_and_again_ends_with_the_same_weights(tmp_path, monkeypatch):
    request = toy.request(tmp_path, steps=18, validations=2, dropout=0.2, accumulate=2)
    second = toy.write(tmp_path, "more", *toy.sides(60, seed=5))
    first = toy.write(tmp_path, "few", *toy.sides(90))
    request = replace(request, parts=[Part(first), Part(second)])
    whole = train(request, tmp_path / "whole")
    monkeypatch.setattr(trainer, "REPORT_SECONDS", 0)
    for stop in (3, 12, 18):  # Before any checkpoint, between two, and before the averaging.

        def watch(progress, stop=stop):
            if progress.step == stop:
                raise Killed

        with pytest.raises(Killed):
            train(request, tmp_path / "stopped", watch)
    resumed = train(request, tmp_path / "stopped")
    assert "Resumed from step 9." in resumed.notes and resumed.epochs > 2
    assert resumed.validations == whole.validations
    first, other = (
        load_tensors(tmp_path / n / "weights.safetensors") for n in ("whole", "stopped")
    )
    assert all(torch.equal(first[0][name], other[0][name]) for name in first[0])

    assert train(request, tmp_path / "stopped") == RunProgress.load(
        ModelFolder(tmp_path / "stopped")
    )
    with pytest.raises(InputError, match="differs in: steps"):
        train(replace(request, settings=replace(request.settings, steps=19)), tmp_path / "stopped")


def test_a_nan_loss_keeps_the_last_good_checkpoint(tmp_path, monkeypatch):
    fail_at(monkeypatch, 3, lambda learner: learner.network.embedding.weight.data.fill_(torch.nan))
    with pytest.raises(InputError, match=r"stopped being a number.*checkpoint is kept"):
        train(toy.request(tmp_path, steps=6), tmp_path / "model")
    state, about = load_tensors(ModelFolder(tmp_path / "model").state)
    assert about["progress"]["step"] == 2 and all(t.isfinite().all() for t in state.values())
    assert TrainedTranslator.load(tmp_path / "model").provenance["checkpoint"] == "step 2"


def test_after_running_out_of_memory_it_resumes_with_smaller_batches(tmp_path, monkeypatch):
    request = toy.request(tmp_path, steps=4, validations=2, batch_tokens=256)
    with monkeypatch.context() as patch:
        fail_at(patch, 3, lambda learner: torch.empty(2**60, dtype=torch.uint8))
        with pytest.raises(InputError, match=r"Out of memory.*is kept.*2 batches of 128 tokens"):
            train(request, tmp_path / "model")
    assert "Resumed from step 2." in train(request, tmp_path / "model").notes
    assert ModelFolder(tmp_path / "model").read()["settings"]["batch_tokens"] == 128


def test_processes_that_run_out_of_memory_together_halve_the_batch_once(tmp_path, monkeypatch):
    folder = ModelFolder(tmp_path / "model")

    def after_another_process(learner):
        run._halve_batches(folder, folder.read(), Team(rank=1, size=2))
        raise torch.OutOfMemoryError

    fail_at(monkeypatch, 1, after_another_process)
    with pytest.raises(InputError, match="2 batches of 256 tokens"):
        train(toy.request(tmp_path, steps=4, batch_tokens=512), folder.path)
    assert [folder.read()["settings"][key] for key in ("batch_tokens", "accumulate")] == [256, 2]


def test_it_stops_early_and_averages_the_best_checkpoints(tmp_path, monkeypatch):
    scripted, seen = iter([10, 30, 5, 20, 40]), []

    def judge(setup, dev, network):
        seen.append(network.embedding.weight.detach().clone())
        return ValidationScores(loss=100 - (score := next(scripted)), bleu=score)

    monkeypatch.setattr("mtcore.nmt.training.validation.score_one_way", judge)
    request = toy.request(tmp_path, steps=8, validations=8, patience=2, average=2)
    progress = train(request, tmp_path / "model")
    assert progress.stopped_early and progress.step == 4
    weights, about = load_tensors(tmp_path / "model" / "weights.safetensors")
    assert about["checkpoint"] == "average of steps 2, 4"
    assert torch.equal(weights["embedding.weight"], (seen[1] + seen[3]) / 2)


def test_accumulated_batches_make_the_same_update_as_one(monkeypatch):
    monkeypatch.setattr("mtcore.nmt.device.has_bf16", lambda device: False)
    tokens = torch.randint(50, 100, (6, 5), generator=torch.Generator().manual_seed(0)).numpy()
    moments = []
    for parts in ([tokens], [tokens[:2], tokens[2:]]):
        torch.manual_seed(0)
        learner = Learner(build(Shape("transformer", 100, 1, 1, 16, 32, 2)), 0.1, Team(), seed=0)
        learner.update([TokenBatch.teaching(part, part, 3) for part in parts], 0.01, 0)
        moments.append([t for name, t in learner.tensors().items() if name.endswith("exp_avg")])
    torch.testing.assert_close(*moments)
    clipped = torch.nn.utils.get_total_norm(moments[0]) / (1 - 0.9)
    assert clipped == pytest.approx(1, abs=1e-3)


def test_two_processes_learn_what_one_does_from_all_their_batches(tmp_path):
    shared = {"steps": 6, "batch_tokens": 64, "validations": 1, "dropout": 0, "warmup": 1}
    request = toy.request(tmp_path, accumulate=4, **shared)
    alone = train(request, tmp_path / "alone")
    torchrun = ["-m", "torch.distributed.run", "--nproc-per-node=2", "--rdzv-backend=c10d"]
    torchrun += ["--rdzv-endpoint=127.0.0.1:0", "--local-addr=127.0.0.1", "-m", "mtcore.nmt"]
    settings = toy.QUICK | shared | {"accumulate": 2, "source_lang": "en", "target_lang": "de"}
    options = [f"--{name.replace('_', '-')}={value}" for name, value in settings.items()]
    options += ["--parallel", *request.parts[0].corpus.files, "--dev", *request.dev.files, "--json"]
    command = [sys.executable, *torchrun, "train", *options, "--out", tmp_path / "team"]
    done = subprocess.run([*map(str, command)], capture_output=True, text=True, timeout=900)
    assert done.returncode == 0, done.stderr
    report = json.loads(done.stdout)
    assert report["device"].startswith("2 × CPU")
    assert report["loss"] == pytest.approx(alone.result.loss, rel=0.01)

    torch.manual_seed(request.settings.seed)
    start = build(Shape(**ModelFolder(tmp_path / "team").read()["shape"])).state_dict()
    trained = (
        load_tensors(tmp_path / name / "weights.safetensors")[0] for name in ("alone", "team")
    )
    moves = [
        torch.cat([(each[name] - start[name]).flatten() for name in start]) for each in trained
    ]
    assert torch.cosine_similarity(*moves, dim=0) > 0.99


def test_a_folder_that_holds_something_else_is_left_alone(tmp_path):
    (tmp_path / "training").mkdir()
    with pytest.raises(InputError, match="training exists already"):
        train(toy.request(tmp_path, steps=1), tmp_path)


def test_a_damaged_or_newer_model_is_refused(toy_model, tmp_path):
    folder = ModelFolder(shutil.copytree(toy_model, tmp_path / "model"))
    folder.weights.write_bytes(folder.weights.read_bytes()[:1000])
    with pytest.raises(InputError, match=r"weights\.safetensors is missing or damaged"):
        TrainedTranslator.load(folder.path)
    folder.describe({"format": 2})
    with pytest.raises(InputError, match="newer Evalsite"):
        TrainedTranslator.load(folder.path)


def test_the_rate_rises_and_then_falls_to_zero_with_the_budget():
    settings = TrainingSettings("en", "de", minutes=1, learning_rate=2.0, warmup=100)
    points = [(49, 0.0), (99, 0.0), (500, 0.5), (10, 0.25), (900, 1.0)]
    assert [trainer.learning_rate(settings, *point) for point in points] == [1, 2, 1, 1.5, 0]


def test_the_defaults_suit_the_corpus_the_budget_and_the_device():
    def chosen(minutes, lines, hardware):
        settings = complete(
            TrainingSettings("en", "de", minutes=minutes), lines, 12 * lines, hardware
        )
        return settings.preset, settings.dropout, settings.batch_tokens * settings.accumulate

    cpu, gpus = Hardware(4e11, 2048, 1), Hardware(4e13, 4096, 2)
    assert chosen(1, 29_000, cpu)[0] == "tiny"
    assert chosen(20, 29_000, cpu) == ("small", 0.2, 2048)
    assert chosen(20, 5_000_000, cpu) == ("small", 0.0, 2048)
    assert chosen(60, 29_000, gpus)[:2] == ("small", 0.3)
    assert chosen(2000, 50_000_000, gpus) == ("big", 0.1, 16384)


@pytest.mark.parametrize(
    ("steps", "rate", "warmup"), [(400, 0.002, 100), (900, 0.004, 225), (4000, 0.004, 400)]
)
def test_the_tiny_presets_rate_never_rises_steeply_to_its_height(steps, rate, warmup):
    asked = TrainingSettings("en", "de", steps=steps, preset="tiny", batch_tokens=1024)
    settings = complete(asked, 4000, 48_000, Hardware(4e11, 2048, 1))
    assert (settings.learning_rate, settings.warmup) == (rate, warmup)
