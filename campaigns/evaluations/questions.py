"""What is asked of an evaluation, and what it can be asked."""

from dataclasses import dataclass

from django.db.models import Min, QuerySet

from campaigns.comparison.human_scores import HUMAN, campaigns_with_scores
from campaigns.evaluations.editing import system_names
from campaigns.models import Campaign, Evaluation
from campaigns.results.estimates.conventions import CONVENTIONS
from evalsite.common.errors import InputError
from mtcore.metrics import metrics
from mtcore.models import Job, MetricResult
from mtcore.scoring.measurements import metrics_of
from mtcore.scoring.scores import SCORING_KINDS, request_metrics

_USUAL = "chrf"


@dataclass(frozen=True)
class Question:
    """With every default filled in, so that it can be a key in the cache."""

    evaluation: int
    metric: str
    baseline: str
    system: str  # The one to set against the baseline, if it was chosen.
    rank_by: str
    campaigns: tuple[tuple[int, int], ...]  # For people's scores: ids of test sets and campaigns.


class Offer:
    """What an evaluation has. It reads no more rows for many test sets than for one."""

    def __init__(self, evaluation: Evaluation) -> None:
        self.evaluation = evaluation
        chosen = dict(evaluation.inclusions.values_list("testset", "campaign"))
        self.testsets = list(chosen)
        self.systems = system_names(evaluation.testsets())
        self.campaigns: dict[int, Campaign] = {}
        for campaign in campaigns_with_scores(self.testsets):
            testset = campaign.testset_id or 0
            if testset not in self.campaigns or chosen[testset] == campaign.pk:
                self.campaigns[testset] = campaign
        self.jobs = list(_scoring(evaluation, self.testsets).values_list("parameters", flat=True))
        results = MetricResult.objects.filter(output__testset__in=self.testsets)
        firsts = results.order_by().values("metric").annotate(first=Min("pk")).values("first")
        known = metrics_of(MetricResult.objects.filter(pk__in=firsts).defer("statistics"))
        coming = {key for job in self.jobs for key in job["metrics"]}
        known |= {key: metric for key, metric in metrics().items() if key in coming}
        self.metrics = {HUMAN: "People’s ratings"} if self.campaigns else {}
        checks_last = sorted(known.values(), key=lambda metric: metric.is_check)
        self.metrics |= {metric.key: metric.name for metric in checks_last if not metric.is_style}

    def being_scored(self, question: Question) -> int:
        """The number of test sets whose scores under this metric are on their way."""
        return len({job["testset"] for job in self.jobs if question.metric in job["metrics"]})

    def question(
        self, metric: str = "", baseline: str = "", system: str = "", rank_by: str = ""
    ) -> Question:
        metric = self._metric(metric)
        for field, name in (("baseline", baseline), ("system", system)):
            if name and name not in self.systems:
                raise InputError(f"No system is named “{name[:120]}”.", field)
        if rank_by not in ("", *(convention.key for convention in CONVENTIONS)):
            keys = ", ".join(convention.key for convention in CONVENTIONS)
            raise InputError(f"Rank by one of {keys}.", "rank_by")
        baseline = baseline or self._baseline()
        if metric != HUMAN:
            return Question(self.evaluation.pk, metric, baseline, system, "", ())
        campaigns = tuple((pk, campaign.pk) for pk, campaign in self.campaigns.items())
        return Question(self.evaluation.pk, metric, baseline, system, rank_by, campaigns)

    def _baseline(self) -> str:
        """The chosen one, unless it was deleted, or else the version before the newest."""
        if self.evaluation.baseline in self.systems:
            return self.evaluation.baseline
        lines = (
            [name for name in line if name in self.systems] for line in self.evaluation.versions
        )
        return next((line[-2] for line in lines if len(line) > 1), "")

    def _metric(self, key: str) -> str:
        if not key:
            usual = (each for each in (HUMAN, _USUAL, *self.metrics) if each in self.metrics)
            return next(usual, _USUAL)
        if key in self.metrics:
            return key
        key = key.lower()
        if key in (HUMAN, _USUAL, *self.metrics):
            return key
        if key in metrics() and metrics()[key].is_style:
            cause = f"{metrics()[key].name} measures style, in which no system ranks above another."
            raise InputError(cause, "metric")
        choices = ", ".join(self.metrics) or "none"
        cause = f"No test set here has scores under “{key[:40]}”. There are: {choices}."
        raise InputError(f"{cause} Add the metric first.", "metric")


def _scoring(evaluation: Evaluation, testsets: list[int]) -> QuerySet[Job]:
    jobs = Job.objects.filter(
        project=evaluation.project_id, kind__in=SCORING_KINDS, state__in=Job.ACTIVE
    )
    return jobs.filter(parameters__testset__in=testsets)


def request_for_all(
    evaluation: Evaluation,
    keys: list[str],
    models: dict[str, str] | None = None,
    by_administrator: bool = False,
) -> tuple[list[Job], list[str]]:
    """The jobs, and why some test sets cannot be scored. If none can, that is refused."""
    jobs, refusals = [], []
    for testset in evaluation.testsets():
        try:
            jobs.append(request_metrics(testset, keys, None, models, by_administrator))
        except InputError as error:
            refusals.append((testset, str(error)))
    if refusals and not jobs:
        raise InputError(refusals[0][1], "metrics")
    return jobs, [f"{testset}: {cause}" for testset, cause in refusals]
