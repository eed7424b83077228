"""Replaces the batches that wait with those of a new plan. Call these with the goal locked."""

from django.db.models import F

from campaigns.goals import decisions, waiting
from campaigns.goals.allocation import plan
from campaigns.models import Campaign, Goal
from campaigns.planning import budget
from campaigns.planning.launch import add_batches
from campaigns.planning.planner import Planner
from campaigns.planning.shares import update_share
from campaigns.results.stats.standing import Standing

# A long plan is written only this far ahead, since raters wait for the database meanwhile. That is
# hours of work for each of them, and it is topped up when half of it is done.
_SCREENS_AHEAD = 1500
_BATCHES_AHEAD = 4  # For each rater.
_BLOCK = 60  # The screens of a batch that has controls.


def replan(goal: Goal, planner: Planner, standing: Standing, rated: int, *, is_due: bool) -> None:
    """`is_due` is for a new budget or a verdict that fell: it plans whatever the stage."""
    campaign = goal.campaign
    deck = budget.deck(goal, planner.segments)
    problem = deck.problem
    is_opening = rated < problem.next_round(0) and not standing.beats.any()
    goal.next_round = problem.next_round(0 if is_opening else rated)
    is_due = is_due or goal.unwritten > 0
    if is_opening and not is_due:
        return
    # Once nothing waits, raters have been told that they are done. A few leftover ratings are not
    # worth calling them back for.
    if not withdraw(goal) and not is_due:
        return
    dealt, spent = waiting.dealt_segments(campaign), waiting.spent(campaign)
    first = max((n for n, segment in enumerate(deck.segments, 1) if segment.pk in dealt), default=0)
    made = plan(problem, None if is_opening else standing, first, spent)
    costs = problem.costs(first, made.chosen)
    ahead = _screens_ahead(campaign, len(deck.outputs))
    count = int((costs.cumsum() <= ahead * campaign.raters_per_item).sum())
    if picks := deck.picks(first, made.chosen[:count]):
        add_batches(campaign, waiting.within(goal.budget - spent, planner.batches(picks)))
    if unwritten := int(costs[count:].sum()):
        _set_unwritten(goal, unwritten)
        goal.next_round = min(goal.next_round, rated + ahead / 2)
    decisions.log_plan(goal, deck, made, picks)


def withdraw(goal: Goal) -> int:
    _set_unwritten(goal, 0)
    return waiting.withdraw(goal.campaign)


def _screens_ahead(campaign: Campaign, systems: int) -> int:
    batch = max(budget.screens_for(campaign.protocol, systems), _BLOCK)
    return max(_SCREENS_AHEAD, _BATCHES_AHEAD * batch * campaign.places)


def _set_unwritten(goal: Goal, count: int) -> None:
    """Progress bars count the whole plan."""
    change, goal.unwritten = count - goal.unwritten, count
    Campaign.objects.filter(pk=goal.campaign_id).update(planned=F("planned") + change)
    update_share(goal.campaign)
