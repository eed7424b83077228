"""One test set's column of an evaluation: its systems' scores, and the tests between them."""

from dataclasses import dataclass, field
from itertools import combinations

from campaigns.collecting.progress import progress
from campaigns.comparison.contents import Contents
from campaigns.comparison.human_scores import HUMAN, campaigns_with_scores
from campaigns.models import Campaign
from campaigns.results import cache as results_cache
from campaigns.results.figures import Figures, Pair, RatedSystem, Results
from campaigns.results.wording import abridged
from evalsite.common.errors import InputError
from mtcore.metrics.base import signed_model
from mtcore.metrics.checks.failures import Tallies, tallies
from mtcore.metrics.pairs import ComparedPair, decide, weigh_pairs
from mtcore.metrics.ranking import adjusted_scores, on_same_segments
from mtcore.models import Output, TestSet
from mtcore.scoring.checking import examined


@dataclass(frozen=True)
class Gap:
    """One system less another. The p-values allow for the test set's other comparisons."""

    difference: float
    low: float | None  # For new documents, or where there is only one, on this test set.
    high: float | None
    p: float | None
    test_set_p: float | None

    def turned(self) -> "Gap":
        low, high = (None if end is None else -end for end in (self.high, self.low))
        return Gap(-self.difference, low, high, self.p, self.test_set_p)


@dataclass
class PairColumn:
    testset: TestSet
    outputs: dict[str, int]  # Ids, by the system's name.
    measure: str = ""  # What a score is. Scores of unlike measures must not meet.
    model: str = ""  # Of a learned metric, as its signature names it.
    average: str = ""  # Of ratings: how they became a score.
    higher_is_better: bool = True
    digits: int = 2
    scores: dict[str, float] = field(default_factory=dict)
    adjusted: dict[str, float | None] = field(default_factory=dict)  # People's, as they are tested.
    rated: dict[str, int] = field(default_factory=dict)  # The number of each system's segments.
    gaps: dict[tuple[str, str], Gap] = field(default_factory=dict)
    campaign: Campaign | None = None
    by_segment: bool = True  # Each segment has a score of its own.
    warnings: list[str] = field(default_factory=list)
    failures: Tallies = field(default_factory=dict)

    def gap(self, system: str, baseline: str) -> Gap | None:
        if turned := self.gaps.get((baseline, system)):
            return turned.turned()
        return self.gaps.get((system, baseline))

    def add_gap(self, pair: Pair | ComparedPair) -> None:
        if pair.difference is not None:
            has_new = pair.low is not None
            ends = (pair.low, pair.high) if has_new else (pair.test_set_low, pair.test_set_high)
            self.gaps[pair.a, pair.b] = Gap(pair.difference, *ends, pair.p_holm, pair.test_set_p)


def column_of(
    testset: TestSet, key: str, baseline: str, campaign: Campaign | None, rank_by: str
) -> PairColumn:
    column = PairColumn(testset, dict(testset.outputs.values_list("system__name", "pk")))
    column.failures = tallies(examined(testset, {str(o): o for o in testset.listed_outputs()}))
    if key != HUMAN:
        _add_metric(column, key, baseline)
    elif campaign:
        _add_ratings(column, campaign, rank_by)
    else:
        column.warnings.append("There are no ratings yet.")
    return column


def _add_metric(column: PairColumn, key: str, baseline: str) -> None:
    """Without a baseline every two systems are tested, as the best is known only afterwards."""
    contents = Contents(column.testset)
    if not (metric := contents.metrics.get(key)):
        cause = "" if contents.references else ", and no reference"
        column.warnings.append(f"There are no scores under this metric{cause}.")
        return
    column.measure, column.higher_is_better = metric.name, metric.higher_is_better
    column.digits, column.by_segment = metric.digits, not metric.pooled
    measured = contents.measured(key, {str(output): output for output in contents.outputs}, None)
    column.model = signed_model(next((own.signature for own in measured.values()), ""))
    if remarks := [remark for name, own in measured.items() for remark in own.remarks(name)]:
        more = " The test set’s own comparison has more such warnings." if remarks[1:] else ""
        column.warnings.append(remarks[0] + more)
    adjusted = adjusted_scores(measured)
    column.scores = {name: score for name, score in adjusted.items() if score is not None}
    if not on_same_segments(measured, None):
        column.warnings.append("The systems have different segments, so their scores are adjusted.")
    if lacking := abridged(o for o in contents.systems if str(o) not in column.scores):
        column.warnings.append(f"There is no {metric.name} for {lacking}.")
    pairs = list(combinations(column.scores, 2))
    if baseline:
        pairs = [pair for pair in pairs if baseline in pair]
    compared = {name: measured[name] for name in column.scores}
    if evidence := weigh_pairs(compared, pairs, "randomisation", None, contents.documents):
        for pair in decide(evidence):
            column.add_gap(pair)


def _add_ratings(column: PairColumn, campaign: Campaign, rank_by: str) -> None:
    protocol = campaign.protocol
    column.campaign, column.higher_is_better = campaign, protocol.higher_is_better
    try:
        results = _results(campaign, rank_by)
    except InputError:
        if not rank_by:
            raise
        column.warnings.append("The chosen convention does not fit these ratings, and is not used.")
        results, rank_by = _results(campaign, ""), ""
    figures = results.figures
    column.warnings += results.on_scores
    key = _score_key(campaign, figures, rank_by)
    systems = [system for system in figures.systems if isinstance(system, RatedSystem)]
    scores = {system.name: getattr(system, key) for system in systems}
    column.scores = {name: score for name, score in scores.items() if score is not None}
    column.adjusted = {system.name: system.adjusted for system in systems}
    column.rated = {system.name: system.segments for system in systems}
    for pair in figures.pairs:
        if isinstance(pair, Pair):
            column.add_gap(pair)
    scale = [str(campaign.settings.scale)] if protocol.has_scale else []
    column.measure = ", ".join([protocol.name, *list(figures.criteria or ())[:1], *scale])
    column.average = _SCORE_NAMES[key]
    rated = [other for other in campaigns_with_scores([column.testset.pk]) if other != campaign]
    others = Output.objects.filter(entries__campaign__in=rated)
    own = campaign.outputs().values_list("system__name", flat=True)
    if elsewhere := sorted(set(others.values_list("system__name", flat=True)) - {*own, *scores}):
        column.warnings.append(
            f"Only another campaign has rated {abridged(elsewhere)}. Settings says whose ratings "
            "are shown."
        )
    if campaign.is_simulated:
        column.warnings.append("The ratings are simulated, and say nothing about the systems.")
    if campaign.state != Campaign.State.CLOSED and progress(campaign).missing:
        column.warnings.append("The campaign is not finished, so the figures will change.")


_SCORE_NAMES = {
    "mean": "means",
    "z": "z-scores",
    "domain_mean": "means over domains",
    "adjusted": "adjusted scores",
}


def _results(campaign: Campaign, rank_by: str) -> Results:
    """Through the cache of the campaign's own page."""
    query = results_cache.ResultsQuery(campaign, rank_by=rank_by)
    return results_cache.refresh(query, draw=False).results


def _score_key(campaign: Campaign, figures: Figures, rank_by: str) -> str:
    """The plain mean, unless a convention is asked for or means would mislead."""
    if rank_by and figures.ranked_by in _SCORE_NAMES:
        return str(figures.ranked_by)
    misleads = figures.ranked_by in ("adjusted", "strength") or campaign.identical_share
    return "adjusted" if misleads else "mean"
