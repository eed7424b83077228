"""Asking for automatic scores, and reading them."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

from django.db.models import QuerySet

from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.metrics import DEFAULT_METRICS, metrics, metrics_named
from mtcore.metrics.base import Metric
from mtcore.metrics.checks.failures import TERMINOLOGY
from mtcore.models import Job, MetricResult, Output, TestSet
from mtcore.scoring.checking import checks_of
from mtcore.scoring.measurements import is_name_of, load_measurement, metrics_of
from mtcore.scoring.metric_models import checked_models
from mtcore.testsets.glossaries.stored import has_glossary

SCORING_KINDS = ("score", "score-with-model")


@dataclass(frozen=True)
class ScoreColumn:
    name: str
    higher_is_better: bool
    signature: str
    digits: int = 2


@dataclass(frozen=True)
class ScoreTable:
    columns: list[ScoreColumn]
    rows: dict[str, list[float | None]]  # By system name, in the order of `columns`.


def scoring_jobs(testset: TestSet) -> QuerySet[Job]:
    jobs = testset.project.jobs.filter(kind__in=SCORING_KINDS)
    return jobs.filter(parameters__testset=testset.pk).order_by("-pk")


def active_scoring(testset: TestSet) -> Job | None:
    """The job that runs, or else the next that will."""
    return scoring_jobs(testset).filter(state__in=Job.ACTIVE).last()


def current_scoring(testset: TestSet) -> Job | None:
    """The active job, or else the last.

    A page reads it before the scores. Otherwise it could show an ended job without its scores.
    """
    return active_scoring(testset) or scoring_jobs(testset).first()


def request_scores(testset: TestSet, references_changed: bool, **signal: object) -> None:
    """Queue the metrics of quality that an output lacks, or every metric if references changed."""
    computed = MetricResult.objects.filter(output__testset=testset, aggregation="")
    known = [m for m in metrics_of(computed.defer("statistics")).values() if not m.sends_texts]
    keys = [*DEFAULT_METRICS, *(m.key for m in known if references_changed or not m.is_style)]
    models: dict[str, str] = {}
    for job in scoring_jobs(testset).filter(state__in=Job.ACTIVE):
        models = job.parameters.get("models", {}) | models
        if references_changed:
            keys += job.parameters["metrics"]
            queue.cancel(job)
        else:  # A model can run for hours before it has a first score.
            keys += [m.key for m in metrics_named(job.parameters["metrics"]) if m.pinned_model]
    if references_changed:
        stale = [m.key for m in known if m.against == "reference" or m.is_style]
        computed.filter(metric__in=stale).delete()
    roles = set(testset.outputs.values_list("is_reference", flat=True))
    if roles != {True, False}:  # There is no reference, or no system to compare with one.
        keys = [metric.key for metric in metrics_named(keys) if not metric.requires_reference]
    if False in roles:  # The checks come first, so that no system is ranked before them.
        imported = _imported_names(testset)
        checks = (metrics()[key] for key in checks_of(testset))
        keys = [m.key for m in checks if not any(is_name_of(name, m) for name in imported)] + keys
    wanted = metrics_named(keys) if keys and roles else []
    # Apart, so that the quick metrics wait neither for a model nor in the queue for a card.
    if quick := [metric.key for metric in wanted if not metric.uses_device]:
        _submit(testset, quick, None, {})
    if slow := [metric.key for metric in wanted if metric.uses_device]:
        _submit(testset, slow, None, models)


def request_metrics(
    testset: TestSet,
    keys: Iterable[str],
    outputs: Sequence[int] | None = None,
    models: Mapping[str, str] | None = None,
    by_administrator: bool = False,
) -> Job:
    """Queue these metrics for some outputs, or for all. What is already scored is kept."""
    chosen = metrics_named(keys)
    if unknown := set(outputs or ()) - set(testset.outputs.values_list("pk", flat=True)):
        raise InputError(f"Output {min(unknown)} does not belong to {testset}.", "outputs")
    for metric in chosen:
        check_computable(metric, testset)
        if metric.sends_texts:
            raise InputError(
                f"{metric.name} sends texts to an endpoint, so it is started by itself.",
                "metrics",
            )
        if metric.has_own_form:
            raise InputError(f"{metric.name} is started by choosing its model.", "metrics")
    needy = [metric.name for metric in chosen if metric.requires_reference]
    if needy and not testset.outputs.filter(is_reference=True).exists():
        raise InputError(f"{needy[0]} needs a reference. Add one to the test set.", "metrics")
    keys = [metric.key for metric in chosen]
    models = checked_models(models or {}, keys, by_administrator)
    return _submit(testset, keys, sorted(outputs or ()) or None, models)


def check_computable(metric: Metric, testset: TestSet) -> None:
    if missing := metric.missing():
        raise InputError(missing, "metrics")
    if metric.key == TERMINOLOGY and not has_glossary(testset):
        raise InputError(f"{metric.name} needs a glossary. Add one to {testset}.", "metrics")
    for name in _imported_names(testset):
        if is_name_of(name, metric):
            raise InputError(
                f"{testset} has imported scores called {name}. To compute {metric.name} here, "
                "delete them, or import them under another name.",
                "metrics",
            )


def _imported_names(testset: TestSet) -> QuerySet[MetricResult, str]:
    imported = MetricResult.objects.filter(output__testset=testset).exclude(aggregation="")
    return imported.values_list("metric", flat=True).distinct()


def _submit(
    testset: TestSet, keys: list[str], outputs: list[int] | None, models: dict[str, str]
) -> Job:
    parameters: dict[str, object] = {"testset": testset.pk, "metrics": keys, "outputs": outputs}
    if models:
        parameters["models"] = models
    for job in scoring_jobs(testset).filter(state=Job.State.QUEUED):
        if job.parameters == parameters:
            return job
    url = testset.get_absolute_url()
    kind = "score-with-model" if any(m.uses_device for m in metrics_named(keys)) else "score"
    return queue.submit(testset.project, f"Score {testset}", kind, parameters, result_url=url)


def score_remarks(testset: TestSet) -> list[str]:
    """What the learned metrics noted. The others note nothing, so their statistics stay unread."""
    learned = {key: metric for key, metric in metrics().items() if metric.family == "learned"}
    results = MetricResult.objects.filter(
        output__testset=testset, metric__in=learned, aggregation=""
    )
    remarks = []
    for result in results.select_related("output__system").defer("output__texts").order_by("pk"):
        output = result.output
        remarks += load_measurement(result, learned[result.metric], output).remarks(str(output))
    return remarks


def score_table(outputs: Iterable[Output]) -> ScoreTable:
    """Every metric of quality that these outputs have, on the whole test set."""
    outputs = list(outputs)
    results = MetricResult.objects.filter(output__in=outputs).defer("statistics")
    scores = {(result.output_id, result.metric): result.score for result in results}
    signed = dict.fromkeys((result.metric, result.signature) for result in results)
    signatures = {key: " ".join(s for metric, s in signed if metric == key) for key, _ in signed}
    used = [metric for metric in metrics_of(results).values() if not metric.is_style]
    return ScoreTable(
        [ScoreColumn(m.name, m.higher_is_better, signatures[m.key], m.digits) for m in used],
        {str(output): [scores.get((output.pk, m.key)) for m in used] for output in outputs},
    )
