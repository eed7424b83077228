"""Storing and loading the statistics behind each score.

They are one NumPy .npz archive for each result. It holds `version`, and for `all` references and
for each single one's id an array with a row for each segment, beside `<name>.signature`.
A check or a judge adds `findings`, and any metric may add `warnings`, both as JSON in UTF-8.
"""

import io
import json
import math
from collections.abc import Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from django.db import transaction

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.metrics import metrics
from mtcore.metrics.base import Findings, Metric
from mtcore.metrics.external import external_metric
from mtcore.metrics.measuring import Measurement
from mtcore.models import MetricResult, Output, TestSet
from mtcore.testsets.saving import check_name

_VERSION = 1
_ALL = "all"


def as_result(
    output: Output, measured: Measurement, by_reference: Mapping[int, Measurement], **fields: Any
) -> MetricResult:
    """An unsaved row. `by_reference` has the measurements against single references, by id.

    Call it outside a transaction, since scoring and packing take longer with every segment.
    """
    arrays = {"version": np.array(_VERSION)}
    for name, each in [(_ALL, measured), *by_reference.items()]:
        arrays |= {str(name): each.statistics, f"{name}.signature": np.array(each.signature)}
    for key, value in (("findings", measured.findings), ("warnings", measured.warnings)):
        if value:
            arrays[key] = np.frombuffer(json.dumps(value).encode(), np.uint8)
    archive = io.BytesIO()
    np.savez_compressed(archive, allow_pickle=False, **arrays)
    fields |= {"signature": measured.signature_on(), "statistics": archive.getvalue()}
    return MetricResult(output=output, metric=measured.metric.key, score=measured.score(), **fields)


@transaction.atomic
def save_result(result: MetricResult) -> None:
    """The earlier row is deleted and not updated, as cached comparisons know a score by its id."""
    result.output.results.filter(metric=result.metric).delete()
    result.save()


def store_statistics(
    output: Output,
    name: str,
    statistics: np.ndarray,
    *,
    aggregation: str,
    signature: str,
    higher_is_better: bool = True,
    is_style: bool = False,
    score: float | None = None,
) -> None:
    """Save a metric that was computed elsewhere. It replaces the output's one of that name.

    `statistics` has a row for each segment, with NaN where it is unscored: a score and 1.
    `score` is for a system-level figure that does not follow from them.
    """
    check_name(name, longest=200)
    if is_taken(name, output.testset):
        raise InputError(f"{name} is a built-in metric. Choose another name.")
    rows = np.array(statistics, float)
    if rows.shape != (output.testset.size, 2):
        raise ValueError(f"Expected {output.testset.size} rows of two numbers, not {rows.shape}.")
    rows[~np.isfinite(rows).all(axis=1)] = np.nan
    metric = external_metric(name, higher_is_better, is_style, None)
    measured = Measurement(metric, signature, rows, given=score)
    traits = {"higher_is_better": higher_is_better, "is_style": is_style}
    save_result(as_result(output, measured, {}, aggregation=aggregation, **traits))


def is_taken(name: str, testset: TestSet) -> bool:
    """Whether scores from elsewhere cannot have this name.

    COMET is often computed elsewhere, so such a name is free until it is computed here. The
    comparison pages keep `human` for a campaign's ratings.
    """
    metric = next((m for m in metrics().values() if is_name_of(name, m)), None)
    if metric is None:
        return name.casefold() == "human"
    computed = MetricResult.objects.filter(output__testset=testset, aggregation="")
    is_always_ours = metric.family in ("lexical", "style") and not metric.takes_model
    return is_always_ours or computed.filter(metric=metric.key).exists()


def is_name_of(name: str, metric: Metric) -> bool:
    return name.casefold() in (metric.key, metric.name.casefold())


def load_findings(result: MetricResult) -> Findings | None:
    """Apart from the statistics, as few pages need them and they are much larger."""
    with np.load(io.BytesIO(result.statistics)) as archive:
        return json.loads(archive["findings"].tobytes()) if "findings" in archive else None


def metrics_of(results: Iterable[MetricResult]) -> dict[str, Metric]:
    """The metrics that have results: built-in ones in their order, then the others by name."""
    by_key = {result.metric: result for result in results}
    named = {key: _named(result) for key, result in sorted(by_key.items()) if result.aggregation}
    return {key: metric for key, metric in metrics().items() if key in by_key} | named


def _named(result: MetricResult) -> Metric:
    """An imported metric, or a built-in one under the name of its model, as perplexity is."""
    name = result.metric
    if built_in := metrics().get(result.aggregation):
        return replace(built_in, key=name, name=name)
    return external_metric(name, result.higher_is_better, result.is_style, result.score)


def load_measurement(
    result: MetricResult, metric: Metric, output: Output, reference: int | None = None
) -> Measurement:
    """Against one reference if the metric has a result for it alone, and otherwise against all."""
    with np.load(io.BytesIO(result.statistics)) as archive:
        name = str(reference) if str(reference) in archive else _ALL
        measured = Measurement(metric, str(archive[f"{name}.signature"]), archive[name])
        if "warnings" in archive:
            measured = replace(measured, warnings=json.loads(archive["warnings"].tobytes()))
    if metric.pooled:
        language = base_language(output.testset.target_lang)
        return replace(measured, texts=output.texts, language=language)
    if result.aggregation and result.score is not None:
        own = measured.score()
        if own is None or not math.isclose(own, result.score, rel_tol=1e-4):
            return replace(measured, given=result.score)
    return measured
