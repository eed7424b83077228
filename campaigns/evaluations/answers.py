"""An evaluation's page, JSON and files: from the cache, or else from the pool.

Each test set's column is cached by itself too, so a change in one language computes only that.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from django.db.models import Count, Max, Q, Sum
from django.shortcuts import get_object_or_404
from django.template.loader import render_to_string
from django.utils.http import urlencode

from campaigns.comparison.cache import comparison_stamp
from campaigns.comparison.human_scores import HUMAN
from campaigns.evaluations.columns import PairColumn, column_of
from campaigns.evaluations.conclusion import conclusion, subject_of
from campaigns.evaluations.editing import system_names
from campaigns.evaluations.overview import Overview, SystemRow, overview_of
from campaigns.evaluations.questions import Offer, Question
from campaigns.evaluations.report import report
from campaigns.evaluations.sections import sections_of
from campaigns.models import Campaign, Evaluation
from campaigns.results.figures import plain
from campaigns.results.of_campaign import results_stamp
from evalsite.common.answer_cache import AnswerCache
from evalsite.common.errors import InputError
from mtcore.display.sections import parts_of, render_part
from mtcore.metrics.checks.failures import PLACEHOLDERS, TERMINOLOGY
from mtcore.models import MetricResult, Output, TestSet

T = TypeVar("T")


@dataclass(frozen=True)
class Page:
    conclusion: str
    warnings: list[str]
    sections: str  # As HTML: a large heat map takes longer to render than all the rest of a page.
    subject: str  # The system that the report is about, if there is one.


def answer(
    offer: Offer, function: Callable[..., T], question: Question, *more: Any, patience: float = 120
) -> T:
    """`function` is `page`, `as_json` or `file`. It may raise `pool.Busy`."""
    evaluation = offer.evaluation
    outputs = Output.objects.filter(testset__in=offer.testsets)
    # To reach an output's `coverage`, SQLite would read through all of its texts.
    texts = outputs.aggregate(Count("pk"), Max("pk"), size=Sum("testset__size", default=0))
    # Scores are replaced and never updated, except that an imported one can change direction.
    keys = (question.metric, PLACEHOLDERS, TERMINOLOGY)
    scores = MetricResult.objects.filter(output__testset__in=offer.testsets, metric__in=keys)
    stamp = (
        (evaluation.created, evaluation.name, evaluation.baseline, evaluation.versions),
        (offer.testsets, texts),
        scores.aggregate(Count("pk"), Max("pk"), rising=Sum("pk", filter=Q(higher_is_better=True))),
        [results_stamp(offer.campaigns[testset]) for testset, _ in question.campaigns],
    )
    answers = AnswerCache(evaluation.project_id, f"evaluation-{evaluation.pk}")
    return answers.computed(
        function, question, *more, stamp=stamp, size=texts["size"], patience=patience
    )


def page(question: Question) -> Page:
    evaluation, overview = _overview(question)
    _, subject = _for_report(evaluation, overview, question)
    query = {"metric": question.metric, "rank_by": question.rank_by}
    if question.baseline != evaluation.baseline:
        query["baseline"] = question.baseline
    context = {
        "sections": sections_of(overview, question.metric, evaluation.versions),
        "files": evaluation.get_absolute_url(),
        "query": urlencode({key: value for key, value in query.items() if value}),
    }
    sections = render_to_string("campaigns/evaluations/sections.html", context)
    compared = subject.name if subject and subject.changes else ""
    return Page(_conclusion(evaluation, overview, question), overview.warnings, sections, compared)


def as_json(question: Question) -> dict[str, Any]:
    evaluation, overview = _overview(question)
    testsets = [
        {
            "id": column.testset.pk,
            "name": column.testset.name,
            "source_lang": column.testset.source_lang,
            "target_lang": column.testset.target_lang,
            "measure": column.measure or None,
            "average": column.average or None,
            "higher_is_better": column.higher_is_better,
            "campaign": column.campaign.pk if column.campaign else None,
            "failures": plain(column.failures),
        }
        for column in overview.columns
    ]
    return {
        "metric": question.metric,
        "compared_with": overview.baseline or None,
        "conclusion": _conclusion(evaluation, overview, question),
        "columns": testsets,
        "systems": plain(overview.systems),
        "warnings": overview.warnings,
    }


def file(question: Question, name: str, dark: bool) -> bytes | None:
    """`report.html`, or a table or chart such as `scores.csv`."""
    evaluation, overview = _overview(question)
    if name != "report.html":
        sections = sections_of(overview, question.metric, evaluation.versions)
        return render_part(parts_of(sections), name, dark)
    overview, subject = _for_report(evaluation, overview, question)
    if not (subject and subject.changes):
        raise InputError("A report needs two systems that have scores on the same test set.")
    return report(evaluation.name, overview, subject, question.metric).encode()


def _for_report(
    evaluation: Evaluation, overview: Overview, question: Question
) -> tuple[Overview, SystemRow | None]:
    """Without a baseline, it sets the first system against the second."""
    names = [row.name for row in overview.systems]
    if question.baseline or len(names) < 2 or question.system not in ("", names[0]):
        return overview, subject_of(overview, evaluation.versions, question.system)
    turned = overview_of(overview.columns, names, names[1])
    return turned, turned.system(names[0])


def _conclusion(evaluation: Evaluation, overview: Overview, question: Question) -> str:
    is_asked = question.baseline or question.system
    subject = subject_of(overview, evaluation.versions, question.system) if is_asked else None
    return conclusion(overview, subject)


def _overview(question: Question) -> tuple[Evaluation, Overview]:
    evaluation = get_object_or_404(Evaluation, pk=question.evaluation)
    testsets = list(evaluation.testsets())
    campaigns = Campaign.objects.filter(pk__in=[pk for _, pk in question.campaigns])
    rated = {campaign.testset_id: campaign for campaign in campaigns}
    columns = [_column(testset, question, rated.get(testset.pk)) for testset in testsets]
    if question.metric == HUMAN:  # A system that no campaign here was to rate is not missing.
        entered = Output.objects.filter(entries__campaign__in=campaigns)
        names = list(entered.values_list("system__name", flat=True))
    else:
        names = system_names(testsets, references=False)
    return evaluation, overview_of(columns, names, question.baseline)


def _column(testset: TestSet, question: Question, campaign: Campaign | None) -> PairColumn:
    answers = AnswerCache(testset.project_id, f"testset-{testset.pk}")
    key = ("column", question.metric, question.baseline, question.rank_by, campaign and campaign.pk)
    stamp = comparison_stamp(testset)
    found = answers.get(key)
    if found is None or found[0] != stamp:
        column = column_of(testset, question.metric, question.baseline, campaign, question.rank_by)
        answers.set(key, found := (stamp, column))
    return found[1]
