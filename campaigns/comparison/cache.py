"""A comparison's figures as pages and routes get them: from the cache, or else from the pool."""

from collections.abc import Callable, Hashable
from typing import TypeVar

from campaigns.comparison.people import rated_campaigns
from campaigns.comparison.queries import ComparisonForm
from campaigns.results.cache import size_of
from campaigns.results.of_campaign import results_stamp
from evalsite.common.answer_cache import AnswerCache
from mtcore.models import MetricResult, TestSet

T = TypeVar("T")

_SEGMENTS_PER_TEST = 20  # A paired test of two systems costs at least as much as so many segments.


def find(finding: Callable[..., T], form: ComparisonForm, query: str, *arguments: Hashable) -> T:
    """Call a function of `findings` for a valid form. It may raise `pool.Busy`."""
    testset, chosen = form.material.testset, form.comparison()
    systems = len(chosen.outputs)
    size = systems * (testset.size + _SEGMENTS_PER_TEST * systems)
    if chosen.campaign:
        size += size_of(chosen.campaign)
    answers = AnswerCache(testset.project_id, f"testset-{testset.pk}")
    stamp = comparison_stamp(testset)
    return answers.computed(finding, testset.pk, query, *arguments, stamp=stamp, size=size)


def comparison_stamp(testset: TestSet) -> object:
    """Changes with the test set's outputs, scores and ratings. Stored scores are never edited."""
    scores = MetricResult.objects.filter(output__testset=testset).order_by("pk")
    return (
        (testset.created, testset.name),
        list(testset.outputs.values_list("pk", "system__name")),
        list(scores.values_list("pk", flat=True)),
        [(campaign.name, results_stamp(campaign)) for campaign in rated_campaigns(testset)],
    )
