"""Importing scores and word alignments that were made elsewhere."""

from collections.abc import Sequence
from dataclasses import dataclass, field

import numpy as np

from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.files.column_roles import TableColumn
from mtcore.files.input_file import InputFile
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.style.reordering import reordering_from
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import is_taken, store_statistics
from mtcore.scoring.score_files.base import ScoreChoices
from mtcore.scoring.score_files.reading import ScoreReading, Scores
from mtcore.scoring.score_files.summary import MetricSummary, summarise
from mtcore.testsets.saving import all_texts, check_name, rows_in, rows_of
from mtcore.testsets.staging import publishing, staging

_GIVEN_ORDER = "Word order (τ, imported alignments)"
_OF_A_LARGER_SET = "|segments:subset"


@dataclass(frozen=True)
class Imported:
    metrics: dict[str, list[str]]  # The systems that got each metric.
    warnings: list[str]


@dataclass
class ScoresOutcome:
    """The columns are known even if the files are refused, so that the page can show them."""

    error: InputError | None = None
    columns: list[TableColumn] = field(default_factory=list)
    metrics: list[MetricSummary] = field(default_factory=list)
    warnings: list[str] = field(default_factory=list)

    @property
    def imported(self) -> Imported:
        systems = {metric.name: [s.system for s in metric.systems] for metric in self.metrics}
        return Imported(systems, self.warnings)


def receive_scores(
    testset: TestSet, files: Sequence[InputFile], choices: ScoreChoices, *, save: bool
) -> ScoresOutcome:
    """Save everything or nothing. A system's earlier scores under the same name are replaced."""
    size = rows_in(files) + rows_of(testset)
    return pool.run(_receive, testset, files, choices, save, size=size)


def import_scores(
    testset: TestSet,
    files: Sequence[InputFile],
    choices: ScoreChoices | None = None,
    *,
    save: bool = True,
) -> ScoresOutcome:
    """As `receive_scores`, but a refusal is raised."""
    outcome = receive_scores(testset, files, choices or ScoreChoices(), save=save)
    if outcome.error:
        raise outcome.error
    return outcome


def _receive(
    testset: TestSet, files: Sequence[InputFile], choices: ScoreChoices, save: bool
) -> ScoresOutcome:
    reading = ScoreReading(all_texts(testset), str(testset), choices)
    parts = MetricResult.objects.filter(
        output__testset=testset, signature__endswith=_OF_A_LARGER_SET
    ).values_list("metric", flat=True)
    try:
        reading.read(files, {name.removesuffix(" (imported)") for name in parts})
        found = {
            _stored_name(name, choices, testset): each for name, each in reading.metrics.items()
        }
        chosen, earlier = choices.higher_is_better, _directions(testset)
        metrics = [
            summarise(name, by_system, chosen, earlier.get(name), reading.warnings)
            for name, by_system in found.items()
        ]
        if save:
            _save(testset, found, {metric.name: not metric.lower_is_better for metric in metrics})
    except InputError as error:
        return ScoresOutcome(error, reading.columns)
    return ScoresOutcome(None, reading.columns, metrics, reading.warnings)


def _stored_name(name: str, choices: ScoreChoices, testset: TestSet) -> str:
    taken = is_taken(name, testset)
    if taken and choices.name:
        raise InputError(f"{name} is a built-in metric. Choose another name.", "name")
    check_name(name, longest=200)
    return f"{name} (imported)" if taken else name


def _directions(testset: TestSet) -> dict[str, bool]:
    """Whether higher is better for each imported metric: here, or else last in the project."""
    results = MetricResult.objects.filter(output__testset__project=testset.project_id)
    rows = results.exclude(aggregation="").order_by("pk").values_list("metric", "higher_is_better")
    return dict(rows) | dict(rows.filter(output__testset=testset))


def _save(testset: TestSet, metrics: dict[str, dict[str, Scores]], higher: dict[str, bool]) -> None:
    outputs = {str(output): output for output in testset.listed_outputs()}
    found = {
        (metric, outputs[system]): scores
        for metric, by_system in metrics.items()
        for system, scores in by_system.items()
    }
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
            if scores.segments or (metric, output.pk) not in means:
                _store(stand_ins[output], metric, scores, higher[metric])
            else:  # A .sys.score file that follows its .seg.score file adds to it.
                system_scores[metric, output] = scores.overall
        with publishing(stage, testset.project, testset):
            for output, stand_in in stand_ins.items():
                output.results.filter(metric__in=stand_in.results.values("metric")).delete()
                stand_in.results.update(output=output)
            for (metric, output), score in system_scores.items():
                output.results.filter(metric=metric).update(score=score)
            for metric, direction in higher.items():
                turned = results.filter(metric=metric).exclude(higher_is_better=direction)
                turned.update(higher_is_better=direction)


def _store(output: Output, metric: str, scores: Scores, higher_is_better: bool) -> None:
    values = np.full(output.testset.size, np.nan)
    values[list(scores.segments)] = list(scores.segments.values())
    signature = f"imported|system:{'mean' if scores.overall is None else 'given'}"
    store_statistics(
        output,
        metric,
        mean_statistics(values),
        aggregation="mean",
        signature=signature + _OF_A_LARGER_SET if scores.is_part else signature,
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
