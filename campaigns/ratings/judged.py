"""The errors that the LLM judge marked. They stand beside ratings, and never become any."""

from collections.abc import Iterable

from django.db.models import QuerySet

from mtcore.models import MetricResult, Output

JUDGE = "judge"


def judge_results(outputs: Iterable[Output] | QuerySet[Output]) -> QuerySet[MetricResult]:
    """Imported scores may have the same name, but have no errors."""
    return MetricResult.objects.filter(output__in=outputs, metric=JUDGE, aggregation="")


def model_of(result: MetricResult) -> str:
    named = (part for part in result.signature.split("|") if part.startswith("model:"))
    return next(named, "model:unknown").removeprefix("model:")
