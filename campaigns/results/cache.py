"""A campaign's results as pages and routes get them: from the cache, or else from the pool."""

import time
from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import TypeVar

from django.db.models import Sum
from django.shortcuts import get_object_or_404

from campaigns.models import Campaign, Participant
from campaigns.ratings.table import Subset
from campaigns.results import of_campaign
from campaigns.results.figures import Results
from campaigns.results.pipeline import analyze
from campaigns.results.report import Drawings, draw_charts, report
from campaigns.results.sections.distributions import bins_table
from campaigns.results.sections.splits import members
from evalsite.common import pool
from evalsite.common.answer_cache import AnswerCache
from mtcore.display.sections import Section, parts_of, render_part

T = TypeVar("T")

_PATIENCE = 600
_ROWS_PER_PAIR = 20  # Testing and drawing two systems costs about as much as so many ratings.


@dataclass(frozen=True)
class ResultsQuery:
    """Which results of a campaign are wanted."""

    campaign: Campaign
    split: str = ""  # One group of the ratings, like `domain=news`.
    rank_by: str = ""  # The key of a convention.
    toggled: int | None = None  # A rater's id: as if they were excluded, or no longer excluded.

    @property
    def answers(self) -> AnswerCache:
        return AnswerCache(self.campaign.project_id, f"campaign-{self.campaign.pk}")

    def __repr__(self) -> str:
        """The key in the cache. After a restore, an id can come back for another campaign."""
        return repr((self.campaign.created, self.split, self.rank_by, self.toggled))


@dataclass
class Snapshot:
    stamp: str
    started: float  # No rating from before this time is missing.
    results: Results
    drawings: Drawings | None = None


def size_of(campaign: Campaign) -> int:
    """For the pool: about how much work it is to read and analyse the ratings."""
    campaigns = [campaign.pk, *campaign.origin_ids()]
    raters = Participant.objects.filter(campaign__in=campaigns)
    screens = raters.aggregate(done=Sum("done", default=0))["done"]
    systems = campaign.entries.count()
    return screens + _ROWS_PER_PAIR * systems * (systems - 1) // 2


def computed_for(campaign: Campaign, function: Callable[..., T], *arguments: str) -> T:
    """`function(campaign, *arguments)`, cached until the ratings change. It may raise `Busy`."""
    stamp = of_campaign.results_stamp(campaign)
    answers = ResultsQuery(campaign).answers
    return answers.computed(function, campaign, *arguments, stamp=stamp, size=size_of(campaign))


def group_of(campaign: Campaign, split: str) -> Subset | None:
    """The ratings that the results of a group such as `domain=news` are computed from."""
    return computed_for(campaign, _members, split) if split else None


def _members(campaign: Campaign, split: str) -> Subset:
    return members(of_campaign.rating_set_of(campaign), split)


def latest(query: ResultsQuery) -> Snapshot | None:
    """What was computed last, which may be out of date."""
    return query.answers.get(query)


def current(
    query: ResultsQuery, draw: bool = False, since: float = 0, patience: float = _PATIENCE
) -> Snapshot:
    """Results with every rating given before `since`, or so far. It may raise `pool.Busy`."""
    since = min(since or time.time(), time.time())
    stamp = of_campaign.results_stamp(query.campaign)
    while True:
        found = latest(query)
        is_whole = found is not None and (found.drawings is not None or not draw)
        if found and is_whole and (found.stamp == stamp or found.started >= since):
            return found
        # This may wait for a run that began before `since`. Then the loop asks once more.
        size = size_of(query.campaign)
        pool.ask(_refresh, query, draw, project=query.answers.project, size=size, patience=patience)


def _refresh(query: ResultsQuery, draw: bool) -> None:
    refresh(query, draw)  # Its answer is in the cache, and need not be sent back too.


def refresh(query: ResultsQuery, draw: bool) -> Snapshot:
    """Bring the cache up to date, in this process. With `draw`, also the charts of the page."""
    started = time.time()
    campaign = get_object_or_404(Campaign, pk=query.campaign.pk)  # As it is by now.
    stamp = of_campaign.results_stamp(campaign)
    snapshot = latest(query)
    if snapshot is None or snapshot.stamp != stamp:
        rating_set = of_campaign.rating_set_of(campaign, query.toggled)
        snapshot = Snapshot(stamp, started, analyze(rating_set, query.split, query.rank_by))
    snapshot.started = started
    if draw and snapshot.drawings is None:
        snapshot.drawings = draw_charts(snapshot.results)
    query.answers.set(query, snapshot)
    return snapshot


def sections_of(results: Results, a: str = "", b: str = "") -> list[Section]:
    """The sections, with the adequacy bins of these two systems in place of the best two."""
    chosen = bins_table(results.figures.bins, a, b) if results.figures.bins else None
    return [
        replace(s, parts=[replace(chosen, scope=s.parts[0].scope)])
        if chosen and s.key == "bins"
        else s
        for s in results.sections
    ]


def part_file(
    query: ResultsQuery, name: str, pair: tuple[str, str], *, dark: bool, as_shown: bool
) -> bytes | None:
    """A table or chart, such as `systems.csv`. `as_shown` is for a page's own links and images."""
    snapshot = (latest(query) if as_shown else None) or current(query)
    if snapshot.drawings and (name, dark) in snapshot.drawings:
        return snapshot.drawings[name, dark]
    key = name.rpartition(".")[0]
    parts = [part for part in parts_of(sections_of(snapshot.results, *pair)) if part.key == key]
    return pool.run(render_part, parts, name, dark, size=0)


def report_of(query: ResultsQuery) -> str:
    campaign = query.campaign
    own = current(query, draw=True)
    return pool.run(report, campaign.name, own.results, own.drawings, campaign.is_simulated, size=0)
