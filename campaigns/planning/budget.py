"""A plan that a goal's budget limits. It opens evenly; `campaigns.goals` steers it from there."""

from dataclasses import dataclass
from random import Random

import numpy as np

from campaigns.models import Campaign, Goal
from campaigns.planning.prices import MOST_SYSTEMS, Problem, number_texts, spread_over_documents
from campaigns.protocols.base import Candidate, Protocol
from evalsite.common.errors import InputError
from mtcore.models import Output, Segment

_FEWEST_SEGMENTS = 10

Picks = list[tuple[Segment, list[int]]]
"""Segments, each with the ids of the outputs that are to be rated on it."""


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


def first_picks(goal: Goal, segments: list[Segment], outputs: list[Output]) -> Picks:
    """The plan before any rating: all systems, as far as the budget goes."""
    cards = deck(goal, segments, outputs)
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


def deck(goal: Goal, sample: list[Segment], outputs: list[Output]) -> Deck:
    campaign = goal.campaign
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
    deal = protocol.dealer(protocol.default_settings(), Random(0))
    return len(deal(candidates)) if texts else 0


def check_goal(goal: Goal, systems: int) -> None:
    campaign = goal.campaign
    if not campaign.protocol.gives_one_score:
        cause = f"{campaign.protocol.name} takes no goal: a goal needs one score per translation."
    elif goal.kind == Goal.Kind.PAIR and systems != 2:
        cause = f"This question is about two systems, but {systems} are chosen."
    elif not 2 <= systems <= MOST_SYSTEMS:
        cause = f"A goal compares 2 to {MOST_SYSTEMS} systems."
    elif campaign.settings.baseline is not None:
        cause = "A goal chooses the pairs of systems itself, so it takes no baseline."
    elif campaign.by_document:
        cause = "A goal assigns single segments, so it cannot rate whole documents."
    elif campaign.crowd_size:
        cause = "A crowd worker is paid for a fixed share of the plan, which a goal would change."
    elif campaign.dealing == Campaign.Dealing.SHARES:
        raise InputError(
            "A goal changes the plan as ratings come in, so it cannot promise anyone a fixed "
            "share. Choose the pool, or no goal.",
            "dealing",
        )
    else:
        return
    raise InputError(cause, "goal_kind")
