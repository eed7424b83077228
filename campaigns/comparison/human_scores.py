"""What raters said about each output of each segment, in the shape of a metric's scores."""

from collections.abc import Collection
from dataclasses import dataclass, field, replace
from functools import lru_cache
from typing import Any

import numpy as np
from django.db.models import Exists, OuterRef, QuerySet
from pandas import DataFrame

from campaigns.models import Campaign, Participant, Reuse, Selection
from campaigns.protocols import protocols
from campaigns.ratings.readers.segment_scores import is_name_of_human_scores
from campaigns.results.of_campaign import rating_set_of, results_stamp
from campaigns.results.stats.bins import adequacy_bins, bin_edges
from campaigns.results.stats.rounds import levelled, link_rounds
from mtcore.metrics.base import Metric
from mtcore.metrics.external import external_metric, mean_statistics
from mtcore.metrics.measuring import Measurement
from mtcore.models import TestSet

HUMAN = "human"  # The key under which the raters’ scores stand among the metrics.


@dataclass(frozen=True)
class HumanScores:
    """Arrays have a place for each segment, and are kept by system."""

    metric: Metric  # Their name and direction.
    scores: dict[str, np.ndarray]
    standardised: dict[str, np.ndarray] | None = None  # z-scores, where WMT would rank by them.
    bins: dict[str, np.ndarray] = field(default_factory=dict)  # A bin's name, or "" if unrated.
    edges: tuple[float, float] = (0, 0)  # Where the medium and the high bin begin.
    is_simulated: bool = False

    def measured(self, system: str) -> Measurement:
        return Measurement(self.metric, "", mean_statistics(self.scores[system]))


def is_human(metric: Metric) -> bool:
    """Whether imported scores are people's. Nothing but their name can tell."""
    return is_name_of_human_scores(metric.key)


def rated_campaigns(testset: TestSet) -> QuerySet[Campaign]:
    """The campaigns whose ratings are scores: the newest first, but those without any last."""
    return _scoring_campaigns().filter(testset=testset)


def campaigns_with_scores(testsets: Collection[int]) -> list[Campaign]:
    """On any of these test sets, the newest first, but those on chosen segments last."""
    chosen = Exists(Selection.objects.filter(campaign=OuterRef("pk")))
    rated = _scoring_campaigns().filter(testset__in=testsets, is_rated=True)
    return list(rated.order_by(chosen, "-pk"))


def _scoring_campaigns() -> QuerySet[Any]:
    launched = Campaign.objects.exclude(state=Campaign.State.DRAFT)
    scoring = [key for key, protocol in protocols().items() if protocol.gives_scores]
    raters = Participant.objects.filter(campaign=OuterRef("pk"), done__gt=0, excluded=False)
    is_rated = Exists(raters) | Exists(Reuse.objects.filter(campaign=OuterRef("pk")))
    campaigns = launched.filter(protocol_key__in=scoring).annotate(is_rated=is_rated)
    return campaigns.order_by("-is_rated", "-pk")


def human_scores_of(campaign: Campaign) -> HumanScores | None:
    """`None` while nothing is rated. Of several criteria, adequacy or else the first is used."""
    return _read(campaign, results_stamp(campaign))


@lru_cache(maxsize=8)
def _read(campaign: Campaign, stamp: str) -> HumanScores | None:
    """`stamp` is only a part of the key, so that new ratings are read."""
    size = campaign.rated_testset.size
    protocol = campaign.protocol
    rating_set = rating_set_of(campaign).with_z()
    rows = rating_set.counted
    if rows.empty:
        return None
    criteria = list(rows.criterion.unique())
    criterion = next((name for name in criteria if name.lower() == "adequacy"), criteria[0])
    rows = rows[rows.criterion == criterion]
    is_relative = protocol.side_by_side and protocol.shows_several(campaign.settings)
    link = None if is_relative else link_rounds(rows)
    if link:
        rows = levelled(rows, link)
    means = rows.groupby(["segment", "system"])[["score", "z"]].mean()
    who = "Simulated" if campaign.is_simulated else "Human"
    what = criterion.lower() or protocol.score_name
    name = f"{who} {what} (adjusted)" if link else f"{who} {what}"
    metric = external_metric(name, protocol.higher_is_better, False, 100)
    # WMT standardised direct assessment, but not ESA. Under a goal, a rater who saw only strong
    # systems would drag their z-scores down.
    by_z = protocol.compares_by_z and not protocol.marks_errors
    by_z = by_z and not link and (rows.adaptive_goal == "").all() and rows.z.notna().any()
    human = HumanScores(
        replace(metric, key=HUMAN),
        _by_system(means.score.unstack(), size),
        _by_system(means.z.unstack(), size) if by_z else None,
        is_simulated=campaign.is_simulated,
    )
    if not protocol.rates_adequacy:
        return human
    bins = _by_system(adequacy_bins(rows, *rating_set.worst_and_best), size, "")
    return replace(human, bins=bins, edges=bin_edges(*rating_set.worst_and_best))


def _by_system(table: DataFrame, size: int, missing: object = np.nan) -> dict[str, np.ndarray]:
    full = table.reindex(range(1, size + 1)).fillna(missing)
    return {str(system): full[system].to_numpy() for system in full}
