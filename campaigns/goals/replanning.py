"""Makes a goal's new plan outside any transaction, and swaps it for the batches that wait."""

from collections.abc import Iterator
from dataclasses import dataclass

from django.db.models import Max

from campaigns.goals import decisions, waiting
from campaigns.goals.allocation import plan
from campaigns.models import Campaign, Goal
from campaigns.planning import budget
from campaigns.planning.batches import Batch
from campaigns.planning.planner import Planner
from campaigns.planning.storing import remove_batches, store_batches
from campaigns.results.stats.standing import Standing

# A long plan is written only this far ahead, since raters wait for the database meanwhile. That is
# hours of work for each of them, and it is topped up when half of it is done.
_SCREENS_AHEAD = 1500
_BATCHES_AHEAD = 4  # For each rater.
_BLOCK = 60  # The screens of a batch that has controls.


@dataclass(frozen=True)
class Swap:
    kept: int  # The last batch that stays. The swap is void once a rater has taken a later one.
    batches: list[Batch]
    unwritten: int
    entry: decisions.Entry


def swaps(goal: Goal, standing: Standing, rated: int, *, is_due: bool) -> Iterator[Swap]:
    """A new plan if one is needed, and another for as long as raters overtake the last.

    `is_due` is for a new budget or a decision that fell: it plans whatever the stage.
    """
    campaign = goal.campaign
    planner = Planner(campaign)
    deck = budget.deck(goal, planner.segments, planner.outputs)
    problem = deck.problem
    is_opening = rated < problem.next_round(0) and not standing.beats.any()
    next_round = goal.next_round = problem.next_round(0 if is_opening else rated)
    kept = taken_at_first = waiting.last_taken(campaign)
    # Once nothing waits, raters have been told that they are done. A few leftover ratings are not
    # worth calling them back for.
    is_waiting = campaign.items.filter(batch__gt=kept).exists()
    if not (is_due or goal.unwritten) and (is_opening or not is_waiting):
        return
    ahead = _screens_ahead(campaign, len(deck.outputs))
    while True:
        assigned, spent = waiting.assigned_segments(campaign, kept), waiting.spent(campaign, kept)
        first = max((n for n, row in enumerate(deck.segments, 1) if row.pk in assigned), default=0)
        made = plan(problem, None if is_opening else standing, first, spent)
        costs = problem.costs(first, made.chosen)
        count = int((costs.cumsum() <= ahead * campaign.raters_per_item).sum())
        picks, unwritten = deck.picks(first, made.chosen[:count]), int(costs[count:].sum())
        batches = list(waiting.within(goal.budget - spent, planner.batches(picks))) if picks else []
        goal.next_round = min(next_round, rated + ahead / 2) if unwritten else next_round
        yield Swap(kept, batches, unwritten, decisions.describe_plan(deck, made, picks))
        # Leave the raters as many batches as they have taken meanwhile, if the budget allows.
        taken = waiting.last_taken(campaign)
        kept = taken + (taken - taken_at_first)
        if waiting.spent(campaign, kept) > goal.budget:
            kept = taken


def apply(goal: Goal, swap: Swap) -> None:
    campaign = goal.campaign
    withdraw(goal, swap.kept, swap.unwritten)
    first = campaign.items.aggregate(last=Max("batch", default=-1))["last"] + 1
    waiting.change_planned(campaign, store_batches(campaign.pk, swap.batches, first))
    decisions.log_plan(goal, swap.entry)


def withdraw(goal: Goal, kept: int, unwritten: int = 0) -> None:
    """Delete the batches after `kept`. Call it in a transaction, after `hold_seats`."""
    removed = remove_batches(goal.campaign_id, kept)
    # Progress bars count the whole plan, and so the part that is not written yet.
    waiting.change_planned(goal.campaign, unwritten - goal.unwritten - removed)
    goal.unwritten = unwritten


def _screens_ahead(campaign: Campaign, systems: int) -> int:
    batch = max(budget.screens_for(campaign.protocol, systems), _BLOCK)
    return max(_SCREENS_AHEAD, _BATCHES_AHEAD * batch * campaign.places)
