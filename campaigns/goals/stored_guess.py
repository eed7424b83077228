"""A goal's first guess, from the metric scores that its test set has."""

import numpy as np

from campaigns.goals.first_guess import guess_from, is_telling
from mtcore.models import MetricResult, Output
from mtcore.scoring.measurements import metrics_of


def stored_guess(outputs: list[Output]) -> tuple[np.ndarray | None, list[str]]:
    """With the names of the metrics behind it. Style and checks do not measure quality."""
    # A reference that is scored at all is scored against itself, or against fewer references.
    systems = [output for output in outputs if not output.is_reference]
    results = list(MetricResult.objects.filter(output__in=systems).defer("statistics"))
    scores = {(result.output_id, result.metric): result.score for result in results}
    columns = {}
    for key, metric in metrics_of(results).items():
        column = np.array([scores.get((output.pk, key)) for output in outputs], dtype=float)
        if not (metric.is_style or metric.is_check) and is_telling(column):
            columns[metric.name] = column if metric.higher_is_better else -column
    guess = guess_from(np.array(list(columns.values())).T)
    return guess, [] if guess is None else list(columns)
