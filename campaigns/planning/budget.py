"""A plan that a goal's budget limits. It opens evenly; `campaigns.goals` steers it from there."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace
from random import Random

import numpy as np

from campaigns.models import Campaign, Goal
from campaigns.planning.batches import Batch
from campaigns.planning.prices import (
    MOST_SYSTEMS,
    Problem,
    number_texts,
    spread_over_documents,
    spread_over_lengths,
)
from campaigns.planning.timing import SECONDS_TO_DECIDE, seconds_to_read
from campaigns.protocols.base import Candidate
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment

HOUR = 3600
_FEWEST_SEGMENTS = 10
_FEWEST_PAGES = 2

Unit = list[Segment]
"""One segment, or the segments of one page of a document."""
Picks = list[tuple[Unit, list[int]]]
"""Units, each with the ids of the outputs that are to be rated on it."""


@dataclass(frozen=True)
class Deck:
    """The planner's problem, and what its rows and columns stand for."""

    problem: Problem
    in_ratings: Problem  # With prices in ratings, whatever the budget is in.
    units: list[Unit]
    outputs: list[Output]

    def picks(self, first: int, chosen: np.ndarray) -> Picks:
        return [
            (unit, [output.pk for output, on in zip(self.outputs, row, strict=True) if on])
            for unit, row in zip(self.units[first:], chosen, strict=False)
        ]


def first_picks(goal: Goal, sample: list[Unit], outputs: list[Output]) -> Picks:
    """The plan before any rating: all systems, as far as the budget goes."""
    cards = deck(goal, sample, outputs)
    problem = cards.problem
    fewest = max(int(np.searchsorted(problem.starts, _FEWEST_SEGMENTS)), _FEWEST_PAGES)
    fewest = min(fewest, len(sample))
    if (least := problem.even_cost(fewest)) > problem.budget:
        what, advice = f"{problem.starts[fewest]:,} segments", ""
        if goal.campaign.by_document:
            what = f"the first {fewest} pages, which have {what},"
            advice = " Shorter pages would need less."
        amount, field = f"{np.ceil(round(least, 6)):,.0f} ratings", "goal_budget"
        if goal.budget is None:
            amount, field = f"about {np.ceil(100 * least / HOUR) / 100:,g} hours", "goal_hours"
        cause = f"Rating every system on only {what} takes {amount}"
        raise InputError(f"{cause}, so the budget must be at least that.{advice}", field)
    return cards.picks(0, problem.even_plan())


def _in_dealing_order(campaign: Campaign, sample: list[Unit]) -> list[Unit]:
    random = np.random.default_rng(campaign.seed)
    sample = sorted(sample, key=lambda unit: unit[0].number)
    if campaign.by_document:
        order = spread_over_lengths([len(unit) for unit in sample], random)
    else:
        order = spread_over_documents([unit[0].document for unit in sample], random)
    return [sample[index] for index in order]


def rated_twice(campaign: Campaign, sample: list[Unit]) -> set[int]:
    """The units that get a second rater, by the numbers of their first segments.

    A goal can end anywhere and plans anew many times, so every first part of its order holds the
    share as nearly as it can, and the choice is the same in every plan.
    """
    if not campaign.double_share:
        return set()
    chosen, held, passed = set(), 0, 0
    for unit in _in_dealing_order(campaign, sample):
        passed += len(unit)
        if held + len(unit) / 2 <= round(passed * campaign.double_share, 9):
            chosen.add(unit[0].number)
            held += len(unit)
    return chosen


def deck(goal: Goal, sample: list[Unit], outputs: list[Output]) -> Deck:
    campaign = goal.campaign
    units = _in_dealing_order(campaign, sample)
    wordings = [[[o.texts[s.number - 1] for s in unit] for o in outputs] for unit in units]
    sizes = np.array([len(unit) for unit in units])
    layouts = [screens_for(campaign, count) for count in range(len(outputs) + 1)]
    seats = campaign.raters_per_item + campaign.double_share
    screens = np.outer(sizes + campaign.scores_document, [len(each) for each in layouts])
    in_ratings = Problem(
        goal.kind,
        np.inf if goal.budget is None else goal.budget,
        number_texts([[tuple(texts) for texts in row] for row in wordings]),
        seats * screens,
        sizes if campaign.by_document else None,
    )
    if goal.hours is None:
        return Deck(in_ratings, in_ratings, units, outputs)
    seconds = SECONDS_TO_DECIDE * screens + _reading_seconds(campaign, units, outputs, layouts)
    prices = seats * seconds / (1 - campaign.controls)
    in_seconds = replace(in_ratings, budget=HOUR * goal.hours, prices=prices)
    return Deck(in_seconds, in_ratings, units, outputs)


def _reading_seconds(
    campaign: Campaign, units: list[Unit], outputs: list[Output], layouts: list[list[int]]
) -> np.ndarray:
    """For each unit and number of texts. The source is read once on each screen."""
    protocol, is_beside = campaign.protocol, campaign.settings.against != "nothing"
    originals, translations = [], []
    for unit in units:
        # A reference in the source's place is taken to be as long.
        originals.append(seconds_to_read(protocol, [s.source for s in unit] if is_beside else []))
        texts = [output.texts[s.number - 1] or "" for output in outputs for s in unit]
        translations.append(seconds_to_read(protocol, texts) / len(outputs))
    screens, texts_shown = ([count(each) for each in layouts] for count in (len, sum))
    return np.outer(originals, screens) + np.outer(translations, texts_shown)


def screens_for(campaign: Campaign, texts: int) -> list[int]:
    """How many texts are on each of the screens of a segment with this many distinct texts."""
    candidates: list[Candidate] = [{"text": str(n), "outputs": [n]} for n in range(texts)]
    deal = campaign.protocol.dealer(replace(campaign.settings, baseline=None), Random(0))
    return [len(screen) for screen in deal(candidates)] if texts else []


def within(ratings: int, batches: Iterable[Batch], fewest_seats: int) -> Iterator[Batch]:
    """Units that are rated twice are priced by their average. This holds them to the budget."""
    for batch in batches:
        screens = len(batch.screens)
        seats = min(batch.seats, ratings // screens)
        if seats < fewest_seats:
            return
        ratings -= seats * screens
        yield replace(batch, seats=seats)


def check_one_budget(ratings: int | None, hours: float | None) -> None:
    if ratings is None and hours is None:
        raise InputError("A goal needs a budget, in ratings or in hours.", "goal_budget")
    if ratings is not None and hours is not None:
        raise InputError("Give the budget in ratings or in hours, not in both.", "goal_hours")


def check_goal(goal: Goal, systems: int) -> None:
    campaign = goal.campaign
    check_one_budget(goal.budget, goal.hours)
    if not campaign.protocol.gives_one_score:
        cause = f"{campaign.protocol.name} takes no goal: a goal needs one score per translation."
    elif goal.kind == Goal.Kind.PAIR and systems != 2:
        cause = f"This question is about two systems, but {systems} are chosen."
    elif not 2 <= systems <= MOST_SYSTEMS:
        cause = f"A goal compares 2 to {MOST_SYSTEMS} systems."
    elif campaign.settings.baseline is not None:
        cause = "A goal chooses the pairs of systems itself, so it takes no baseline."
    elif campaign.dealing == Campaign.Dealing.SHARES:
        raise InputError(
            "A goal changes the plan as ratings come in, so it cannot promise anyone a fixed "
            "share. Choose the pool, or no goal.",
            "dealing",
        )
    else:
        return
    raise InputError(cause, "goal_kind")
