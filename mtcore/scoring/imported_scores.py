"""Importing scores and word alignments that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from django.db import transaction

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.style.pharaoh import reordering_from
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import is_built_in, store_statistics
from mtcore.scoring.score_reader import Scores, read_scores

_MOST_METRICS = 100
_GIVEN_ORDER = "Word order (τ, imported alignments)"


@dataclass(frozen=True)
class Imported:
    metrics: dict[str, list[str]]  # The systems that got each metric.
    warnings: list[str]


def import_scores(
    testset: TestSet, files: Sequence[InputFile], name: str = "", higher_is_better: bool = True
) -> Imported:
    """Save everything or nothing. A system's earlier scores under the same name are replaced."""
    outputs = {str(o): o for o in testset.outputs.select_related("system").defer("texts")}
    found = read_scores(files, list(outputs), testset.size)
    if len(found) > (1 if name else _MOST_METRICS):
        advice = "Leave the name blank." if name else f"The limit is {_MOST_METRICS}."
        raise InputError(f"The files hold {len(found)} metrics. {advice}", "name")
    imported, strangers = Imported({}, []), {}
    with transaction.atomic():
        for in_file, by_system in found.items():
            metric = name or (f"{in_file} (imported)" if is_built_in(in_file) else in_file)
            for system, scores in by_system.items():
                if not (output := outputs.get(system)):
                    strangers[system] = True
                elif _store(output, metric, scores, higher_is_better):
                    imported.metrics.setdefault(metric, []).append(str(output))
        results = MetricResult.objects.filter(output__testset=testset, metric__in=imported.metrics)
        results.update(higher_is_better=higher_is_better)
    unknown = f"{testset} has no system named {', '.join(list(strangers)[:10])}"
    if not imported.metrics:
        cause = f"{unknown}. It has: {', '.join(outputs)}." if strangers else "There is no score."
        raise InputError(cause)
    if strangers:
        imported.warnings.append(f"{unknown}, so those scores were left out.")
    return imported


def _store(output: Output, metric: str, scores: Scores, higher_is_better: bool) -> bool:
    values = np.full(output.testset.size, np.nan)
    for number, value in scores.segments.items():
        values[number - 1] = np.nan if value is None else value
    if np.isnan(values).all():
        if scores.overall is None:
            return False
        # A .sys.score file that follows its .seg.score file adds to it.
        if output.results.filter(metric=metric, aggregation="mean").update(score=scores.overall):
            return True
    store_statistics(
        output,
        metric,
        mean_statistics(values),
        aggregation="mean",
        signature=f"imported|system:{'mean' if scores.overall is None else 'given'}",
        higher_is_better=higher_is_better,
        score=scores.overall,
    )
    return True


def import_alignments(output: Output, file: InputFile) -> Imported:
    """Measure an output's reordering from word alignments in Pharaoh format."""
    found = reordering_from(file.name, file.lines, output.testset.size)
    rows, signature = found.statistics, found.signature
    store_statistics(
        output, _GIVEN_ORDER, rows, aggregation="mean", signature=signature, is_style=True
    )
    return Imported({_GIVEN_ORDER: [str(output)]}, [])


def imported_names(testset: TestSet) -> list[str]:
    results = MetricResult.objects.filter(output__testset=testset).exclude(aggregation="")
    return list(results.order_by("metric").values_list("metric", flat=True).distinct())


def delete_imported(testset: TestSet, name: str) -> None:
    results = MetricResult.objects.filter(output__testset=testset, metric=name)
    results.exclude(aggregation="").delete()
