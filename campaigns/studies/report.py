"""A study's report."""

from collections.abc import Iterator
from typing import Any

from campaigns.comparison.cache import comparison_stamp
from campaigns.models import Campaign, Study, StudyStep
from campaigns.results.cache import size_of
from campaigns.results.figures import Figures, Results, plain
from campaigns.results.of_campaign import results_stamp
from campaigns.results.report import report
from campaigns.studies.actions import LANGUAGE_MODELS
from campaigns.studies.comparison_checks import budget_in_words
from campaigns.studies.human_tables import campaign_section
from campaigns.studies.tables import score_section
from evalsite.common.answer_cache import AnswerCache
from evalsite.common.errors import InputError
from mtcore.display.sections import Section, parts_of
from mtcore.display.tables import Column, Table
from mtcore.models import Output, TestSet, TrainedModel
from mtcore.nmt.progress import RunProgress

_SECTIONS = {"score": score_section, "campaign": campaign_section}
_TRAINING = (
    Column("Model"),
    Column("Architecture"),
    Column("Lines", "count"),
    Column("Budget"),
    Column("Minutes", "number", 1),
    Column("Updates", "count"),
    Column("Tokens", "count"),
    Column("Validation BLEU", "number"),
    Column("Perplexity", "number", 1),
)


def cached_results(study: Study) -> Results:
    """From the cache, or else from the pool, which may raise `Busy`."""
    steps = study.steps_by_name().values()
    testsets = [step.made for step in steps if isinstance(step.made, TestSet)]
    campaigns = [step.made for step in steps if isinstance(step.made, Campaign)]
    stamp = (
        (study.created, study.about, study.changes),
        [(step.pk, step.state, step.values, step.product_id) for step in steps],
        [comparison_stamp(testset) for testset in testsets],
        [results_stamp(campaign) for campaign in campaigns],
    )
    size = sum(testset.size * testset.outputs.count() for testset in testsets)
    size += sum(map(size_of, campaigns))
    answers = AnswerCache(study.project_id, f"study-{study.pk}")
    return answers.computed(results_of, study.pk, stamp=stamp, size=size)


def results_of(pk: int) -> Results:
    if not (study := Study.objects.filter(pk=pk).first()):
        raise InputError("The study was deleted.")
    steps = study.steps_by_name()
    sections = [
        _section(step, steps) for kind in _SECTIONS for step in steps.values() if step.kind == kind
    ]
    caveats = list(dict.fromkeys(_caveats(study, steps)))
    return Results(Figures(conclusion=study.about), sections + _training(steps), caveats=caveats)


def as_json(results: Results) -> dict[str, Any]:
    tables = [_as_json(part) for part in parts_of(results.sections) if isinstance(part, Table)]
    findings = {section.key: section.text for section in results.sections if section.text}
    return plain({"tables": tables, "findings": findings, "warnings": results.caveats})


def as_html(study: Study, results: Results) -> str:
    return report(study.name, results, subject="A study of machine translation systems")


def _section(step: StudyStep, steps: dict[str, StudyStep]) -> Section:
    needed = [step.name, *step.values["systems"], step.values["testset"]]
    needed += [step.values[key] for key in LANGUAGE_MODELS if key in step.values]
    if missing := [name for name in needed if not steps[name].made]:
        return Section(step.name, step.title, f"This waits for the step {steps[missing[-1]].key}.")
    return _SECTIONS[step.kind](step, steps)


def _training(steps: dict[str, StudyStep]) -> list[Section]:
    rows = [
        _training_row(step.title, step.made, steps.get(step.values.get("parent", "")))
        for step in steps.values()
        if step.kind in ("train", "model") and step.made and step.made.folder.weights.exists()
    ]
    note = "Minutes are those spent on training and validation, without the parent's. Validation "
    note += "is greedy. Perplexities compare only between models of one vocabulary."
    table = Table("training", "Training", _TRAINING, rows, note, most_shown=len(rows))
    return [Section("training", "Training", parts=[table])] if rows else []


def _training_row(title: str, model: TrainedModel, parent: StudyStep | None) -> list[Any]:
    settings = model.folder.read()["settings"]
    progress = RunProgress.load(model.folder)
    # An unsupervised model's figures are of both directions together.
    result = None if settings["method"] == "unsupervised" else progress.result
    network = f"{settings['preset']} {settings['architecture']}"
    if parent:
        network += f", from {parent.title}"
    lines = sum(corpus.lines for corpus in model.corpora.all())
    budget = budget_in_words(settings)
    if progress.stopped_early:
        budget += ", stopped early"
    spent = [progress.seconds / 60, progress.step, progress.tokens]
    reached = [result.bleu, result.perplexity] if result else [None, None]
    return [title, network, lines or None, budget, *spent, *reached]


def _caveats(study: Study, steps: dict[str, StudyStep]) -> Iterator[str]:
    if changes := study.changes.strip().splitlines():
        yield f"The recipe was run with these overrides: {'; '.join(changes)}"
    for step in steps.values():
        warnings = list(step.product.warnings) if step.product else []
        if isinstance(made := step.made, TrainedModel):
            warnings += RunProgress.load(made.folder).warnings
        if isinstance(made, Output):
            yield from made.provenance.get("warnings", ())
        yield from (f"{step.title}: {warning}" for warning in warnings)


def _as_json(table: Table) -> dict[str, Any]:
    columns = [column.label for column in table.columns]
    described = {"key": table.key, "title": table.title, "note": table.note}
    return described | {"columns": columns, "rows": table.rows}
