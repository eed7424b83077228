"""The jobs that make a model. They import torch, so only a job's own process loads this."""

import shutil
import sys
from pathlib import Path
from typing import Any

from evalsite.common.errors import InputError
from evalsite.common.scratch import scratch_folder
from mtcore.jobs.attempt import Attempt
from mtcore.models import TestSet, TrainedModel
from mtcore.nmt import require_extra
from mtcore.nmt.cli.bar import ProgressBar
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.loading import open_translator
from mtcore.nmt.progress import RunProgress
from mtcore.systems.training import Training
from mtcore.systems.translating import free_name, made_as, outputs_of, system_name
from mtcore.systems.translating_jobs import measure_perplexity, translate_testset


def train_model(attempt: Attempt, model: int, testsets: list[int], **given: Any) -> None:
    """It takes the model's id and `Training.parameters`."""
    found = TrainedModel.objects.get(pk=model)
    if not found.is_ready:
        _learn(attempt, found, Training.restore(found, given))
    for testset in found.project.testsets.filter(pk__in=testsets).order_by("pk"):
        if not found.translates:
            measure_perplexity(attempt, model, testset.pk)
        elif not _has_translated(found, testset):
            name = free_name(system_name(found, testset), testset)
            translate_testset(attempt, model, testset.pk, name)


def _has_translated(model: TrainedModel, testset: TestSet) -> bool:
    """With its final weights, and not with an earlier checkpoint's."""
    checkpoint = RunProgress.load(model.folder).checkpoint
    own = outputs_of(model).filter(made_as(model.name), testset=testset)
    return own.filter(provenance__checkpoint=checkpoint).exists()


def _learn(attempt: Attempt, model: TrainedModel, training: Training) -> None:
    """Trains the model, or resumes it, until it is ready."""
    require_extra()
    from mtcore.nmt.device import best_device, explain
    from mtcore.nmt.training.run import train

    def watch(progress: RunProgress) -> None:
        attempt.proceed(progress=progress.share, step=progress.stage)
        log.show(progress)

    attempt.proceed(device=explain(best_device()))
    log = ProgressBar(sys.stdout)
    train(training.request(), model.path, watch)
    with attempt.saving():
        TrainedModel.objects.filter(pk=model.pk).update(is_ready=True)


def fetch_model(attempt: Attempt, model: int, may_unpickle: bool = False) -> None:
    found = TrainedModel.objects.get(pk=model)
    origin = Path(found.origin)
    if not origin.is_absolute() and origin.exists():  # transformers would prefer the folder.
        raise InputError(f"{origin} is also a folder where the worker runs. Give its full path.")
    # In a scratch folder, since a model with half of its weights would be offered for use.
    with scratch_folder(found.path.parent) as scratch:
        draft = scratch / "model"
        if ModelFolder(origin).description.exists():
            attempt.report(0.1, "Copying the model")
            if found.translates:  # A study may bring a language model.
                open_translator(origin, found.source_lang, found.target_lang, found.prompt)
            ModelFolder(origin).copy_to(draft)
        else:
            require_extra("ctranslate2", "transformers")
            from mtcore.nmt.pretrained.conversion import convert

            attempt.report(0.1, "Fetching and converting the model")
            convert(found.origin, draft, may_unpickle=may_unpickle)
            open_translator(draft, found.source_lang, found.target_lang, found.prompt)
        with attempt.saving():
            shutil.rmtree(found.path, ignore_errors=True)
            draft.rename(found.path)
            TrainedModel.objects.filter(pk=model).update(is_ready=True)
