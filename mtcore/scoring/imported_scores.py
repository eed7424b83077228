"""Importing scores and word alignments that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.style.reordering import reordering_from
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import is_built_in, store_statistics
from mtcore.scoring.score_reader import Scores, read_scores
from mtcore.testsets.saving import rows_in, rows_of
from mtcore.testsets.staging import publishing, staging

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
    size = rows_in(files) + rows_of(testset)
    return pool.run(_import_scores, testset, files, name, higher_is_better, size=size)


def _import_scores(
    testset: TestSet, files: Sequence[InputFile], name: str, higher_is_better: bool
) -> Imported:
    outputs = {str(output): output for output in testset.listed_outputs()}
    found = read_scores(files, list(outputs), testset.size)
    if len(found) > (1 if name else _MOST_METRICS):
        advice = "Leave the name blank." if name else f"The limit is {_MOST_METRICS}."
        raise InputError(f"The files hold {len(found)} metrics. {advice}", "name")
    usable: dict[tuple[str, Output], Scores] = {}
    imported = Imported({}, [])
    for in_file, by_system in found.items():
        metric = name or (f"{in_file} (imported)" if is_built_in(in_file) else in_file)
        for system, scores in by_system.items():
            if system in outputs and (_has_segments(scores) or scores.overall is not None):
                usable[metric, outputs[system]] = scores
                imported.metrics.setdefault(metric, []).append(system)
    named = dict.fromkeys(system for by_system in found.values() for system in by_system)
    strangers = [system for system in named if system not in outputs]
    unknown = f"{testset} has no system named {', '.join(strangers[:10])}"
    if not usable:
        cause = f"{unknown}. It has: {', '.join(outputs)}." if strangers else "There is no score."
        raise InputError(cause)
    if strangers:
        imported.warnings.append(f"{unknown}, so those scores were left out.")
    _save(testset, usable, higher_is_better)
    return imported


def _has_segments(scores: Scores) -> bool:
    return any(value is not None and not np.isnan(value) for value in scores.segments.values())


def _save(testset: TestSet, found: dict[tuple[str, Output], Scores], higher: bool) -> None:
    results = MetricResult.objects.filter(output__testset=testset)
    means = set(results.filter(aggregation="mean").values_list("metric", "output"))
    with staging() as stage:  # The scores are stored under hidden outputs, and then moved.
        staged = stage.testsets.create(size=testset.size).outputs
        stand_ins = {
            output: staged.create(system=output.system, texts=[], coverage=0)
            for output in {output for _, output in found}
        }
        system_scores = {}
        for (metric, output), scores in found.items():
            if _has_segments(scores) or (metric, output.pk) not in means:
                _store(stand_ins[output], metric, scores, higher)
            else:  # A .sys.score file that follows its .seg.score file adds to it.
                system_scores[metric, output] = scores.overall
        with publishing(stage, testset.project, testset):
            for output, stand_in in stand_ins.items():
                output.results.filter(metric__in=stand_in.results.values("metric")).delete()
                stand_in.results.update(output=output)
            for (metric, output), score in system_scores.items():
                output.results.filter(metric=metric).update(score=score)
            named = results.filter(metric__in={metric for metric, _ in found})
            named.exclude(higher_is_better=higher).update(higher_is_better=higher)


def _store(output: Output, metric: str, scores: Scores, higher_is_better: bool) -> None:
    values = np.full(output.testset.size, np.nan)
    for number, value in scores.segments.items():
        values[number - 1] = np.nan if value is None else value
    store_statistics(
        output,
        metric,
        mean_statistics(values),
        aggregation="mean",
        signature=f"imported|system:{'mean' if scores.overall is None else 'given'}",
        higher_is_better=higher_is_better,
        score=scores.overall,
    )


def import_alignments(output: Output, file: InputFile) -> Imported:
    """Measure an output's reordering from word alignments in Pharaoh format."""
    return pool.run(_import_alignments, output, file, size=rows_in([file]))


def _import_alignments(output: Output, file: InputFile) -> Imported:
    found = reordering_from(file.name, file.lines, output.testset.size)
    rows = found.statistics
    store_statistics(
        output, _GIVEN_ORDER, rows, aggregation="mean", signature=found.signature, is_style=True
    )
    return Imported({_GIVEN_ORDER: [str(output)]}, [])


def imported_names(testset: TestSet) -> list[str]:
    results = MetricResult.objects.filter(output__testset=testset).exclude(aggregation="")
    return list(results.order_by("metric").values_list("metric", flat=True).distinct())


def delete_imported(testset: TestSet, name: str) -> None:
    results = MetricResult.objects.filter(output__testset=testset, metric=name)
    results.exclude(aggregation="").delete()
