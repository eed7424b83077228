"""The job that only a study has. Only a job's own process loads this, with torch and spaCy."""

from typing import Any

from mtcore.jobs.attempt import Attempt
from mtcore.scoring.job import score_testset
from mtcore.systems.translating_jobs import measure_perplexity


def score(attempt: Attempt, testset: int, language_models: list[int], **scoring: Any) -> None:
    """The metrics that `scoring` names, and then the perplexity under each language model."""
    score_testset(attempt, testset, **scoring)
    for model in language_models:
        measure_perplexity(attempt, model, testset)
