"""The jobs that only a study has. Only a job's own process loads this, with torch and spaCy."""

import shutil
from pathlib import Path

from mtcore.jobs.attempt import Attempt
from mtcore.models import TrainedModel
from mtcore.nmt.folder import ModelFolder
from mtcore.scoring.job import score_testset
from mtcore.systems.translating_jobs import measure_perplexity


def score(
    attempt: Attempt,
    testset: int,
    metrics: list[str],
    outputs: list[int],
    language_models: list[int],
) -> None:
    score_testset(attempt, testset, metrics, outputs)
    for model in language_models:
        measure_perplexity(attempt, model, testset)


def copy_model(attempt: Attempt, model: int) -> None:
    """For a folder from `evalsite train`, which may hold a language model."""
    found = TrainedModel.objects.get(pk=model)
    attempt.report(0.1, "Copying the model")
    origin = ModelFolder(Path(found.origin))
    found.path.mkdir(parents=True, exist_ok=True)
    for file in filter(
        Path.exists, (origin.description, origin.vocabulary, origin.weights, origin.progress)
    ):
        shutil.copyfile(file, found.path / file.name)
    with attempt.saving():
        TrainedModel.objects.filter(pk=model).update(is_ready=True)
