"""A comparison's figures as pages and routes get them: from the cache, or else from the pool."""

from django.http import QueryDict

from campaigns.comparison import findings
from campaigns.comparison.findings import Finding, Findings
from campaigns.comparison.human_scores import rated_campaigns
from campaigns.comparison.queries import ComparisonForm
from campaigns.results.cache import size_of
from campaigns.results.of_campaign import results_stamp
from evalsite.common.answer_cache import AnswerCache
from evalsite.common.errors import InputError
from mtcore.models import MetricResult, TestSet

_SEGMENTS_PER_TEST = 20  # A paired test of two systems costs at least as much as so many segments.


def find(finding: Finding, form: ComparisonForm, *arguments: str) -> Findings:
    """Call a function of `findings` for a valid form. It may raise `pool.Busy`."""
    testset, chosen = form.contents.testset, form.comparison()
    systems = len(chosen.outputs)
    size = systems * (testset.size + _SEGMENTS_PER_TEST * systems)
    if chosen.campaign:
        size += size_of(chosen.campaign)
    answers = AnswerCache(testset.project_id, f"testset-{testset.pk}")
    question = (finding.__name__, type(form), testset.pk, form.query, *arguments)
    return answers.computed(_answer, *question, stamp=comparison_stamp(testset), size=size)


def _answer(name: str, kind: type[ComparisonForm], pk: int, query: str, *more: str) -> Findings:
    """A form can be neither pickled nor a key in the cache, so the pool fills it in again."""
    testset = TestSet.objects.filter(pk=pk).first()
    if not (testset and (form := kind(testset, QueryDict(query))).is_valid()):
        raise InputError("The test set has just changed. Ask again.")
    return getattr(findings, name)(form, *more)


def comparison_stamp(testset: TestSet) -> object:
    """Changes with the test set's outputs, scores and ratings. Stored scores are never edited."""
    scores = MetricResult.objects.filter(output__testset=testset).order_by("pk")
    return (
        (testset.created, testset.name),
        list(testset.outputs.values_list("pk", "system__name")),
        list(scores.values_list("pk", flat=True)),
        [(campaign.name, results_stamp(campaign)) for campaign in rated_campaigns(testset)],
    )
