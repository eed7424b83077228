"""Training a model from start to end, or from wherever an earlier attempt stopped."""

from dataclasses import asdict, replace
from pathlib import Path

import torch

from evalsite.common.errors import InputError
from mtcore.nmt.cards import nvidia_cards
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.data.schedule import Setup, schedule_of_parts
from mtcore.nmt.data.vocabulary import Vocabulary
from mtcore.nmt.device import (
    Team,
    best_device,
    describe,
    hardware,
    is_out_of_memory,
    join_team,
    why_no_gpu,
)
from mtcore.nmt.folder import Description, ModelFolder
from mtcore.nmt.networks.architectures import build
from mtcore.nmt.networks.network import Shape
from mtcore.nmt.networks.transfer import load_start
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import TrainingSettings
from mtcore.nmt.training.learner import Learner
from mtcore.nmt.training.preparation import prepare
from mtcore.nmt.training.trainer import Trainer, Watcher
from mtcore.nmt.unsupervised.method import unsupervised_schedule


def train(
    request: TrainingRequest, out: Path, watch: Watcher = lambda progress: None
) -> RunProgress | None:
    """Returns how it went. Under torchrun only the first process watches, and gets a result."""
    folder, device = ModelFolder(out), best_device()
    with join_team(device) as team:
        if team.leads:
            machine = hardware(device, team.size)
            prepare(request, folder, machine, lambda text: watch(RunProgress(stage=text)))
        if not team.from_leader(team.leads and RunProgress.load(folder).finished):
            _run(folder, request.parts, device, team, watch)
        team.from_leader(0)  # Nobody leaves while the first is still writing.
    return RunProgress.load(folder) if team.leads else None


def _run(
    folder: ModelFolder, parts: list[Part], device: torch.device, team: Team, watch: Watcher
) -> None:
    description = folder.read()
    settings = TrainingSettings(**description["settings"])
    setup = Setup(folder, settings, Vocabulary(folder.vocabulary, description["languages"]))
    try:
        torch.manual_seed(settings.seed)
        network = build(Shape(**description["shape"]), settings.dropout or 0).to(device)
        load_start(network, settings, folder)
        learner = Learner(network, settings.label_smoothing or 0, team, settings.seed)
        if settings.method == "unsupervised":
            schedule = unsupervised_schedule(parts, setup, network)
        else:
            schedule = schedule_of_parts(parts, setup)
        trainer = Trainer(setup, learner, schedule, team)
        trainer.progress.device = describe(device, team.size)
        if (reason := why_no_gpu()) and nvidia_cards() and reason not in trainer.progress.warnings:
            trainer.progress.warnings.append(reason)
        trainer.run(watch)
    except FloatingPointError:
        raise InputError(
            f"The loss stopped being a number by step {trainer.progress.step:,}. {_kept(folder)} "
            f"Train a new model with a learning rate below {settings.learning_rate:g}."
        ) from None
    except (RuntimeError, MemoryError) as error:
        if not is_out_of_memory(error):
            raise
        advice = _halve_batches(folder, description, team)
        raise InputError(f"Out of memory. {_kept(folder)} {advice}") from error
    except OSError as error:
        raise InputError(f"{folder.path}: {error.strerror}. {_kept(folder)}") from error


def _kept(folder: ModelFolder) -> str:
    if folder.state.exists():
        return "The last good checkpoint is kept."
    return "No checkpoint had been saved yet."


def _halve_batches(folder: ModelFolder, description: Description, team: Team) -> str:
    """From the description that the run began with, as any number of its processes may get here."""
    settings = TrainingSettings(**description["settings"])
    tokens, accumulate = (settings.batch_tokens or 0) // 2, (settings.accumulate or 1) * 2
    if tokens < 128 or accumulate > 4096:
        return "Train a new model with a smaller preset."
    smaller = replace(settings, batch_tokens=tokens, accumulate=accumulate)
    folder.describe(description | {"settings": asdict(smaller)}, writer=f".{team.rank}")
    return f"Resume the run: each update will come from {accumulate} batches of {tokens:,} tokens."
