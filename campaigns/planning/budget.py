"""A plan that a goal's budget limits. It opens evenly; `campaigns.goals` steers it from there."""

from collections.abc import Mapping
from dataclasses import dataclass
from random import Random
from typing import Any

import numpy as np

from campaigns.models import Campaign, Goal
from campaigns.planning.prices import MOST_SYSTEMS, Problem, number_texts, spread_over_documents
from campaigns.protocols.base import Candidate, Protocol
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment

_FEWEST_SEGMENTS = 10

Picks = list[tuple[Segment, list[int]]]


@dataclass(frozen=True)
class Deck:
    """The planner's problem, and what its rows and columns stand for."""

    problem: Problem
    segments: list[Segment]
    outputs: list[Output]

    def picks(self, first: int, chosen: np.ndarray) -> Picks:
        return [
            (segment, [output.pk for output, on in zip(self.outputs, row, strict=True) if on])
            for segment, row in zip(self.segments[first:], chosen, strict=False)
        ]


def goal_of(campaign: Campaign) -> Goal | None:
    return Goal.objects.filter(campaign=campaign).first()


def save_goal(campaign: Campaign, given: Mapping[str, Any] | None) -> None:
    """Replace a draft's goal. `given` has `kind`, `budget` and `stops`."""
    Goal.objects.filter(campaign=campaign).delete()
    if given:
        _check(campaign, given["kind"])
        Goal.objects.create(campaign_id=campaign.pk, **given)


def first_picks(campaign: Campaign, segments: list[Segment]) -> Picks | None:
    """The plan before any rating: all systems, as far as the budget goes."""
    if not (goal := goal_of(campaign)):
        return None

    cards = deck(goal, segments)
    fewest = min(_FEWEST_SEGMENTS, len(segments))
    if (least := cards.problem.even_cost(fewest)) > goal.budget:
        raise InputError(
            f"Rating every system on only {fewest} segments takes {least:,.0f} ratings, so the "
            "budget must be at least that.",
            "goal_budget",
        )
    everything = np.ones(cards.problem.texts.shape, dtype=bool)
    affordable = cards.problem.costs(0, everything).cumsum() <= goal.budget
    return cards.picks(0, everything[affordable])


def deck(goal: Goal, sample: list[Segment]) -> Deck:

    campaign = goal.campaign
    outputs = list(campaign.outputs().order_by("pk"))
    random = np.random.default_rng(campaign.seed)
    sample = sorted(sample, key=lambda segment: segment.number)
    segments = [sample[i] for i in spread_over_documents([s.document for s in sample], random)]
    texts = number_texts([[output.texts[s.number - 1] for output in outputs] for s in segments])
    screens = [screens_for(campaign.protocol, n) for n in range(len(outputs) + 1)]
    prices = np.array(screens) * (campaign.raters_per_item + campaign.double_share)
    return Deck(Problem(goal.kind, goal.budget, texts, prices), segments, outputs)


def screens_for(protocol: Protocol, texts: int) -> int:
    """How many screens it takes to rate a segment with this many distinct texts."""
    candidates: list[Candidate] = [{"text": str(n), "outputs": [n]} for n in range(texts)]
    return len(protocol.screens(candidates, protocol.default_settings(), Random(0))) if texts else 0


def _check(campaign: Campaign, kind: str) -> None:
    systems = campaign.entries.count()
    faults = {
        f"{campaign.protocol.name} takes no goal: a goal needs one score for each translation.": (
            not campaign.protocol.gives_one_score
        ),
        f"This question is about two systems, but {systems} are chosen.": (
            kind == Goal.Kind.PAIR and systems != 2
        ),
        f"A goal compares 2 to {MOST_SYSTEMS} systems.": not 2 <= systems <= MOST_SYSTEMS,
        "A goal chooses the pairs of systems itself, so it takes no baseline.": (
            campaign.settings.baseline is not None
        ),
        "A goal deals single segments, so it cannot rate whole documents.": campaign.by_document,
        "A crowd worker is paid for a fixed share of the plan, which a goal would change.": (
            campaign.crowd_size
        ),
    }
    for message, applies in faults.items():
        if applies:
            raise InputError(message, "goal_kind")
