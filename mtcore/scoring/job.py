"""The job that computes a test set's automatic metrics."""

import re
import time
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace

from evalsite.common.errors import InputError
from evalsite.common.languages import base_language
from mtcore.jobs.attempt import Attempt
from mtcore.metrics import metrics_named
from mtcore.metrics.base import Column, Metric, Setup
from mtcore.metrics.checks.failures import TERMINOLOGY
from mtcore.metrics.measuring import Translations, check, measure
from mtcore.metrics.style.tagging import pipeline_version
from mtcore.models import MetricResult, Output, Tagging, TestSet
from mtcore.scoring.measurements import as_result, save_result
from mtcore.scoring.metric_models import keep_model, models_of, unscored
from mtcore.scoring.scores import check_computable
from mtcore.testsets.glossaries.stored import glossary_of, is_current
from mtcore.testsets.staging import encoded

_OUTPUTS_AT_A_TIME = 8  # Enough to share the work on the references, and few enough for progress.
_SECONDS_BETWEEN_REPORTS = 1
_TOKENISATION = re.compile(r"\|(?:tok|asian):[^|]*")


def score_testset(
    attempt: Attempt,
    testset: int,
    metrics: Sequence[str],
    outputs: Sequence[int] | None,
    models: Mapping[str, str] | None = None,
) -> None:
    """What cannot be scored fails the job, but only once everything else is saved."""
    if not (found := TestSet.objects.filter(pk=testset).first()):
        return
    everything = list(found.outputs.select_related("system"))
    chosen = [o for o in everything if outputs is None or o.pk in outputs or o.is_reference]
    references = [output for output in everything if output.is_reference]
    glossary = glossary_of(found) if TERMINOLOGY in metrics else None
    # The glossary may have been removed since the job was queued.
    wanted = [m for m in metrics_named(metrics) if glossary or m.key != TERMINOLOGY]
    texts = Translations(
        {},
        {str(reference): reference.texts for reference in references},
        found.target_lang,
        list(found.segments.values_list("source", flat=True)),
        found.source_lang,
        setup=Setup(
            models_of(found) | dict(models or {}),
            device=lambda words: attempt.proceed(device=words),
            glossary=glossary,
        ),
    )
    problems: list[str] = []
    steps = _steps(wanted, chosen, texts, problems)
    tagging = any(metric.is_style for metric, _ in steps)
    if tagging:
        _load_tags(found, everything, texts)
    for done, (metric, batch) in enumerate(steps):
        attempt.report(done / len(steps), f"{metric.name} for {', '.join(map(str, batch))}")
        setup = replace(texts.setup, progress=_Progress(attempt, done, len(steps)))
        try:
            if metric.pinned_model:
                batch = unscored(metric, batch, everything, texts)
            _score(attempt, found, metric, batch, references, replace(texts, setup=setup))
        except InputError as error:
            problems.append(str(error))
        if tagging:
            _save_tags(attempt, found, [*batch, *references], texts)
    if problems:
        raise InputError(" ".join(dict.fromkeys(problems)))


class _Progress:
    """Within one step. A metric may call it for every text, and each report is a write."""

    def __init__(self, attempt: Attempt, done: int, steps: int) -> None:
        self._attempt, self._done, self._steps = attempt, done, steps
        self._due = 0.0

    def __call__(self, share: float) -> None:
        if time.monotonic() >= self._due:
            self._attempt.proceed(progress=(self._done + share) / self._steps)
            self._due = time.monotonic() + _SECONDS_BETWEEN_REPORTS


def _steps(
    metrics: list[Metric], outputs: list[Output], texts: Translations, problems: list[str]
) -> list[tuple[Metric, list[Output]]]:
    """Each metric with a batch of the outputs that lack it. What cannot be scored is a problem."""
    results = MetricResult.objects.filter(output__in=outputs)
    signed = list(results.values_list("output", "metric", "signature"))
    steps = []
    for metric in metrics:
        own = {pk: signature for pk, key, signature in signed if key == metric.key}
        # Which scores are from this model shows only once it is found, which can take minutes.
        scored = set() if metric.pinned_model else _up_to_date(metric, own, texts)
        missing = []
        for output in outputs:
            # A reference has a style too, but is neither checked nor compared with itself.
            skipped = output.is_reference and (metric.against == "reference" or metric.is_check)
            if skipped or output.pk in scored:
                continue
            try:
                check(metric, replace(texts, outputs={str(output): output.texts}))
                missing.append(output)
            except InputError as error:
                problems.append(str(error))
        # With all outputs at once, a model is loaded once and reads each text once.
        size = max(1, len(missing)) if metric.pinned_model else _OUTPUTS_AT_A_TIME
        steps += [(metric, missing[i : i + size]) for i in range(0, len(missing), size)]
    return steps


def _up_to_date(metric: Metric, signatures: dict[int, str], texts: Translations) -> set[int]:
    """The outputs that were split as a new one would be, so that their scores are comparable.

    The tokeniser can change with an upgrade, or when sacrebleu[ko] is installed.
    """
    used = {output: _TOKENISATION.findall(signature) for output, signature in signatures.items()}
    if not any(used.values()):
        return set(used)
    current = _TOKENISATION.findall(metric.signature(texts.aligned([0])))
    return {output for output, settings in used.items() if settings in ([], current)}


def _score(
    attempt: Attempt,
    testset: TestSet,
    metric: Metric,
    batch: list[Output],
    refs: list[Output],
    texts: Translations,
) -> None:
    texts = replace(texts, outputs={str(output): output.texts for output in batch})
    against_all = measure(metric, texts) if batch else {}
    against_one = {
        reference.pk: measure(metric, replace(texts, references={str(reference): reference.texts}))
        for reference in refs
        if batch and metric.against == "reference" and len(refs) > 1
    }
    if metric.pinned_model and not batch:  # The same model may be in a new place.
        with attempt.saving():
            keep_model(testset, metric, texts)
    for output in batch:
        by_reference = {pk: measured[str(output)] for pk, measured in against_one.items()}
        result = as_result(output, against_all[str(output)], by_reference)
        with attempt.saving():
            if metric.pinned_model:
                check_computable(metric, testset)  # Its name may have been imported meanwhile.
                keep_model(testset, metric, texts)
            if metric.key == TERMINOLOGY and not is_current(testset, texts.setup.glossary):
                return  # Whoever replaced the glossary has queued another job.
            if Output.objects.filter(pk=output.pk).exists():  # It may have been deleted meanwhile.
                save_result(result)


def _load_tags(testset: TestSet, outputs: Sequence[Output], texts: Translations) -> None:
    """Parts of speech are kept between jobs, so that no sentence is tagged twice."""
    for output, column, language, pipeline in _sides(outputs, texts):
        if saved := testset.taggings.filter(output=output, pipeline=pipeline).first():
            pairs = zip(column, saved.rows, strict=True)
            tagged = {text: row for text, row in pairs if row and text is not None}
            texts.tags.setdefault(language, {}).update(tagged)


def _save_tags(
    attempt: Attempt, testset: TestSet, outputs: Sequence[Output], texts: Translations
) -> None:
    for output, column, language, pipeline in _sides(outputs, texts):
        known = texts.tags.get(language, {})
        rows = [known.get(text) if text else None for text in column]
        if any(rows):
            fields = {"pipeline": pipeline, "rows": encoded(rows)}
            with attempt.saving():
                if output is None or Output.objects.filter(pk=output.pk).exists():
                    earlier = Tagging.objects.defer("rows")
                    earlier.update_or_create(testset=testset, output=output, defaults=fields)


def _sides(
    outputs: Sequence[Output], texts: Translations
) -> Iterator[tuple[Output | None, Column, str, str]]:
    """The source (as `None`) and each output, with its texts, language and spaCy pipeline."""
    for output in (None, *outputs):
        language = base_language(texts.target_lang if output else texts.source_lang)
        try:
            pipeline = pipeline_version(language)
        except InputError:
            continue  # A metric that needs the pipeline says that it is missing.
        yield output, output.texts if output else texts.source or [], language, pipeline
