"""Which model a learned metric uses on the site, and who may choose it.

A test set has one model for each metric. It keeps that model and its revision for later uploads,
and another takes its place only for all systems together.
"""

from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path

from django.conf import settings

from evalsite.common.errors import InputError
from mtcore.metrics import metrics, metrics_named
from mtcore.metrics.base import Metric, signed_model
from mtcore.metrics.learned.model_files import is_hub_name
from mtcore.metrics.measuring import Translations
from mtcore.models import MetricResult, Output, TestSet


def metrics_with_models() -> list[Metric]:
    return [metric for metric in metrics().values() if metric.default_model]


def offered_models(metric: Metric) -> list[str]:
    """Those that any editor may use, the default first."""
    entries = (entry.partition("=") for entry in settings.METRIC_MODELS)
    listed = [name.strip() for key, _, name in entries if key.strip().lower() == metric.key]
    return listed or [metric.default_model]


def checked_models(
    given: Mapping[str, str], keys: Iterable[str], by_administrator: bool
) -> dict[str, str]:
    """A COMET checkpoint is a pickle, and any model takes the server's disk and memory."""
    chosen, models = metrics_named(keys), {}
    for key, name in given.items():
        (metric,) = metrics_named([key])
        name = name.strip().removeprefix("https://huggingface.co/")
        if not metric.default_model:
            raise InputError(f"{metric.name} takes no model here.", "models")
        if metric not in chosen:
            raise InputError(f"{metric.name} has a model, but is not among the metrics.", "models")
        offered = offered_models(metric)
        if name not in offered and not by_administrator:
            raise InputError(
                f"Only an administrator can choose another model for {metric.name} than "
                f"{' or '.join(offered)}.",
                "models",
            )
        if not (name in offered or Path(name).is_absolute() or is_hub_name(name.split("#")[0])):
            kinds = "a model’s name on Hugging Face nor a full path on the server"
            raise InputError(f"“{name}” is neither {kinds}.", "models")
        models[metric.key] = name
    return models


def models_of(testset: TestSet) -> dict[str, str]:
    """What each metric uses unless another is chosen."""
    usual = {metric.key: offered_models(metric)[0] for metric in metrics_with_models()}
    return usual | testset.metric_models


def unscored(
    metric: Metric, chosen: Sequence[Output], everything: Sequence[Output], texts: Translations
) -> list[Output]:
    """The chosen outputs that lack the metric, and all that have it from another model."""
    model = _model(metric, texts)
    results = MetricResult.objects.filter(output__in=everything, metric=metric.key)
    used = {pk: signed_model(own) for pk, own in results.values_list("output", "signature")}
    return [
        output
        for output in everything
        if (used[output.pk] != model if output.pk in used else output in chosen)
    ]


def keep_model(testset: TestSet, metric: Metric, texts: Translations) -> None:
    """Call it in each transaction that saves a score, as two jobs may run with different models."""
    assert metric.pinned_model
    row = TestSet.objects.select_for_update().filter(pk=testset.pk)
    for models in row.values_list("metric_models", flat=True):
        row.update(metric_models=models | {metric.key: metric.pinned_model(texts.setup)})
    model = _model(metric, texts)
    results = MetricResult.objects.filter(output__testset=testset, metric=metric.key)
    signatures = results.filter(aggregation="").values_list("pk", "signature")
    results.filter(pk__in=[pk for pk, own in signatures if signed_model(own) != model]).delete()


def _model(metric: Metric, texts: Translations) -> str:
    return signed_model(metric.signature(texts.aligned([0])))
