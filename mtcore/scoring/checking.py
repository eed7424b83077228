"""The checks of a test set's outputs, and what they and a judge have found."""

from collections.abc import Mapping
from dataclasses import replace

from mtcore.metrics import metrics
from mtcore.metrics.checks.failures import PLACEHOLDERS, TERMINOLOGY, any_has_placeholders
from mtcore.metrics.measuring import Measurement, Translations, measure
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import load_findings, load_measurement
from mtcore.testsets.glossaries.stored import has_glossary


def checks_of(testset: TestSet) -> list[str]:
    """The keys of those that run by themselves."""
    keys = [PLACEHOLDERS] if _has_placeholders(testset) else []
    return [*keys, TERMINOLOGY] if has_glossary(testset) else keys


def examined(
    testset: TestSet, outputs: Mapping[str, Output], *, with_findings: bool = False
) -> dict[str, dict[str, Measurement]]:
    """By the metric's key, then by name: the checks, and with the findings also a judge.

    Placeholders that no job has checked yet are checked here, so that a system is never called
    the best before it is known what it broke. So this is not for the web process.
    """
    wanted = {
        key: metric
        for key, metric in metrics().items()
        if metric.is_check or (with_findings and metric.sends_texts)
    }
    results = MetricResult.objects.filter(
        output__in=outputs.values(), metric__in=wanted, aggregation=""
    )
    stored = {(result.metric, result.output_id): result for result in results}
    found: dict[str, dict[str, Measurement]] = {key: {} for key in wanted}
    for key, metric in wanted.items():
        for name, output in outputs.items():
            if result := stored.get((key, output.pk)):
                findings = load_findings(result) if with_findings else None
                own = load_measurement(result, metric, output)
                found[key][name] = replace(own, findings=findings)
    unchecked = [n for n, o in outputs.items() if not (o.is_reference or n in found[PLACEHOLDERS])]
    if unchecked and _has_placeholders(testset):
        texts = Translations(
            {name: outputs[name].texts for name in unchecked},
            {},
            testset.target_lang,
            list(testset.segments.values_list("source", flat=True)),
            testset.source_lang,
        )
        found[PLACEHOLDERS] |= measure(wanted[PLACEHOLDERS], texts)
    return {key: own for key, own in found.items() if own}


def _has_placeholders(testset: TestSet) -> bool:
    """A test set from an earlier release is read the first time that this is asked."""
    if testset.has_placeholders is None:
        sources = testset.segments.values_list("source", flat=True)
        testset.has_placeholders = any_has_placeholders(list(sources), testset.source_lang)
        TestSet.objects.filter(pk=testset.pk).update(has_placeholders=testset.has_placeholders)
    return testset.has_placeholders
