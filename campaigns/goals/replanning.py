"""Makes a goal's new plan outside any transaction, and swaps it for the batches that wait.

Those are the batches that no rater has touched yet.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace

from django.db import connection
from django.db.models import Count, F, Max, OuterRef, Subquery

from campaigns.goals.allocation import Plan, plan
from campaigns.goals.spending import account_of, last_taken, ratings_given
from campaigns.goals.stored_guess import stored_guess
from campaigns.models import Campaign, Goal
from campaigns.planning import budget
from campaigns.planning.batches import Batch, remove_batches, store_batches
from campaigns.planning.planner import Planner
from campaigns.planning.shares import update_share
from campaigns.results.stats.standing import Standing
from evalsite.common.transactions import write_step

# A long plan is written only this far ahead, since raters wait for the database meanwhile. That is
# hours of work for each of them, and it is topped up when half of it is done.
_SCREENS_AHEAD = 1500
_BATCHES_AHEAD = 4  # For each rater.
_BLOCK = 60  # The screens of a batch that has controls.
_SEATS_PER_STEP = 1000
_LEFTOVER = 0.05  # Of a budget in hours. Raters who are done are not called back for less.
_FEWEST_TIMED = 10  # Ratings, before a plan in hours is first made again.


@dataclass(frozen=True)
class Swap:
    kept: int  # The last batch that stays. The swap is void once a rater has taken a later one.
    batches: list[Batch]
    unwritten: int
    deck: budget.Deck
    plan: Plan
    first: int  # The deck's first unit in the plan.
    metrics: list[str]  # Those that guided it.


def swaps(goal: Goal, standing: Standing, rated: int, *, is_due: bool) -> Iterator[Swap]:
    """A new plan if one is needed, and another for as long as raters overtake the last.

    `is_due` is for a new budget or a decision that fell: it plans whatever the stage.
    """
    campaign, in_hours = goal.campaign, goal.budget is None
    planner = Planner(campaign)
    planner.material.goal = goal  # Its budget may be newer than the stored one.
    deck = budget.deck(goal, planner.units, planner.outputs)
    guess, metrics = stored_guess(planner.outputs)
    account = account_of(goal, rated)
    problem = replace(deck.problem, budget=account.total, guess=guess)
    is_opening = account.done < problem.next_round(0) and not standing.on_this_test_set.beats.any()
    next_round = problem.next_round(0 if is_opening else account.done)
    if in_hours:
        # The pace is a guess at first, so the plan is also made again whenever the ratings double.
        step = (next_round - account.done) * deck.in_ratings.even_cost() / problem.even_cost()
        next_round = rated + min(step, max(rated, _FEWEST_TIMED))
    goal.next_round = next_round
    kept = taken_at_first = last_taken(campaign)
    # Once nothing waits, raters have been told that they are done. A few leftover ratings are not
    # worth calling them back for.
    is_waiting = campaign.items.filter(batch__gt=kept).exists()
    is_needed = is_waiting and not is_opening
    if in_hours:
        is_needed = is_waiting or account.used(kept) < (1 - _LEFTOVER) * account.total
    if not (is_due or goal.unwritten or is_needed):
        return
    ahead = _screens_ahead(campaign)
    while True:
        first, given = _units_dealt(campaign, deck, kept), ratings_given(campaign, kept)
        made = plan(problem, None if is_opening else standing, first, account.used(kept))
        if not (len(made.chosen) or is_due or is_waiting or goal.unwritten):
            return
        costs = deck.in_ratings.costs(first, made.chosen)
        count = max(int((costs.cumsum() <= ahead * campaign.raters_per_item).sum()), 1)
        picks = deck.picks(first, made.chosen[:count])
        unwritten = int(costs[count:].sum())
        batches = list(planner.batches(picks, given)) if picks else []
        goal.next_round = min(next_round, rated + ahead / 2) if unwritten else next_round
        if in_hours:  # So that the plan's end comes close to the budget's.
            goal.next_round = min(goal.next_round, float(rated + given + costs.sum()) / 2)
        yield Swap(kept, batches, unwritten, deck, made, first, [] if is_opening else metrics)
        # Leave the raters as many batches as they have taken meanwhile, if the budget allows.
        taken = last_taken(campaign)
        kept = taken + (taken - taken_at_first)
        if account.used(kept) > account.total:
            kept = taken


def _units_dealt(campaign: Campaign, deck: budget.Deck, kept: int) -> int:
    items = campaign.items.filter(kind="system", batch__lte=kept)
    assigned = set(items.values_list("passage__segment", flat=True))
    return max((n for n, unit in enumerate(deck.units, 1) if unit[0].pk in assigned), default=0)


def shorten(goal: Goal, kept: int) -> None:
    """Delete the far end of the waiting batches in short steps, so that a swap has little to do.

    A launch writes the whole plan. After each step it is a long plan that is written only so far.
    """
    campaign = goal.campaign
    waiting = campaign.assignments.filter(batch__gt=kept).order_by("batch")
    ahead = _screens_ahead(campaign) * campaign.raters_per_item
    for last in reversed(list(waiting.values_list("batch", flat=True))[ahead::_SEATS_PER_STEP]):
        with write_step():
            if not lock_unchanged(goal):
                return
            hold_seats(campaign, after=last)
            if last_taken(campaign) > last:
                return
            goal.unwritten += remove_batches(campaign.pk, last)
            # Without a next round, a planner that is killed here plans again at its next look.
            Goal.objects.filter(pk=goal.pk).update(unwritten=goal.unwritten, next_round=None)


def lock_unchanged(goal: Goal) -> Goal | None:
    """Lock the stored goal. `None` if someone else has steered it since it was read."""
    unchanged = Goal.objects.filter(pk=goal.pk, looked=goal.looked, unwritten=goal.unwritten)
    return unchanged.select_for_update().first()


def apply(goal: Goal, swap: Swap) -> None:
    campaign = goal.campaign
    withdraw(goal, swap.kept, swap.unwritten)
    first = campaign.items.aggregate(last=Max("batch", default=-1))["last"] + 1
    _change_planned(campaign, store_batches(campaign.pk, swap.batches, first))


def withdraw(goal: Goal, kept: int, unwritten: int = 0) -> None:
    """Delete the batches after `kept`. Call it in a transaction, after `hold_seats`."""
    removed = remove_batches(goal.campaign_id, kept)
    # Progress bars count the whole plan, and so the part that is not written yet.
    _change_planned(goal.campaign, unwritten - goal.unwritten - removed)
    goal.unwritten = unwritten


def _screens_ahead(campaign: Campaign) -> int:
    batch = len(budget.screens_for(campaign, campaign.entries.count()))
    batch *= campaign.goal.longest_page or 1
    return max(_SCREENS_AHEAD, _BATCHES_AHEAD * max(batch, _BLOCK) * campaign.places)


def hold_seats(campaign: Campaign, after: int = -1) -> None:
    """On PostgreSQL this waits for a rater who is taking a seat, and holds back the next one."""
    if connection.features.has_select_for_update:
        free = campaign.assignments.filter(participant=None, batch__gt=after)
        list(free.select_for_update().order_by("pk").values("pk"))


def withdraw_further_seats(campaign: Campaign) -> None:
    """The seats of a second or third rater who has not come to them yet."""
    free = campaign.assignments.filter(participant=None)
    counts = free.filter(item=OuterRef("pk")).values("item").annotate(count=Count("pk"))
    items = campaign.items.filter(pk__in=free.values("item"))
    items.update(seats=F("seats") - Subquery(counts.values("count")))
    _change_planned(campaign, -free.delete()[0])


def _change_planned(campaign: Campaign, change: int) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(planned=F("planned") + change)
    update_share(campaign)
