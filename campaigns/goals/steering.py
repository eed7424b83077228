"""Runs the planner of each campaign that has a goal. The worker calls `steer_all`.

Hours of work always wait as ordinary batches, and the planner only swaps those that nobody has
touched. So a rater's request never plans, and a late planner leaves nobody idle.
"""

import logging
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet, Sum
from django.utils import timezone

from campaigns.goals import decisions, replanning
from campaigns.models import Campaign, Goal
from campaigns.ratings.judgements import ratings_of
from campaigns.results.estimates.standing_figures import describe
from campaigns.results.stats.score_matrix import same_rater_scores
from campaigns.results.stats.standing import Standing, assess
from evalsite.common import pool
from evalsite.common.errors import InputError

_READ_PER_PAUSE = 3000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Look:
    standing: Standing
    figures: dict[str, Any]
    is_over: bool  # The question is decided, and the goal stops then.


def steer_all() -> None:
    """One query, unless a campaign has news."""
    for pk, seen, stamp in _stamps(Goal.objects.exclude(campaign__state=Campaign.State.DRAFT)):
        if stamp != seen:
            try:
                goal = Goal.objects.select_related("campaign").get(pk=pk)
                if not _is_resting(goal):
                    goal.seen = stamp
                    _steer(goal)
            except Exception:  # One campaign's fault must not hold up the others.
                _log.exception("Cannot plan for goal %s", pk)


def has_news(goal: Goal) -> bool:
    return any(seen != stamp for _, seen, stamp in _stamps(Goal.objects.filter(pk=goal.pk)))


def change_goal(goal: Goal, budget: int, stops: bool) -> None:
    """The intervals hold whenever rating ends, so these two may change after a look at them."""
    campaign = goal.campaign
    if campaign.state == Campaign.State.DRAFT:
        raise InputError("This campaign is a draft. Change its goal with its other settings.")
    pool.run(_change, goal.pk, budget, stops, size=campaign.count_texts())
    goal.budget, goal.stops = budget, stops


def _change(pk: int, budget: int, stops: bool) -> None:
    """If the worker steers the goal meanwhile, this begins again from what it has stored."""
    goals = Goal.objects.select_related("campaign").filter(pk=pk)
    while goal := goals.exclude(budget=budget, stops=stops).first():
        goal.budget, goal.stops = budget, stops
        _check_budget(goal)
        if _steer(goal, is_changed=True):
            return


def _stamps(goals: QuerySet[Goal]) -> list[tuple[int, str, str]]:
    """Each goal's id, its stamp at the last look, and now. Any answer moves a `last_seen`."""
    rows = goals.annotate(
        done=Sum("campaign__participants__done"),
        latest=Max("campaign__participants__last_seen"),
        left_out=Sum("campaign__participants__pk", filter=Q(campaign__participants__excluded=True)),
    ).values_list("pk", "seen", "done", "latest", "left_out")
    return [(pk, seen, " ".join(map(str, marks))) for pk, seen, *marks in rows]


def _steer(goal: Goal, *, is_changed: bool = False) -> bool:
    """Look and plan, and only then lock. False if someone else has steered the goal meanwhile."""
    look = _look(goal)
    is_stopping = look.is_over and not goal.is_stopped
    swaps: Iterator[replanning.Swap] = iter(())
    if not look.is_over and (is_changed or _needs_plan(goal, look)):
        is_due = is_changed or goal.is_stopped
        swaps = replanning.swaps(goal, look.standing, look.figures["rated"], is_due=is_due)
    while True:
        swap = next(swaps, None)
        if swap or is_stopping:
            replanning.shorten(goal, swap.kept if swap else replanning.last_taken(goal.campaign))
        with transaction.atomic():
            if not (stored := replanning.lock_unchanged(goal)):
                return False
            if swap or is_changed or is_stopping:
                replanning.hold_seats(goal.campaign)
            if swap is None or replanning.last_taken(goal.campaign) <= swap.kept:
                decisions.log_launch(stored)
                if is_changed:
                    _check_budget(goal)
                    decisions.log_change(goal)
                _follow(goal, look, swap)
                return True


def _check_budget(goal: Goal) -> None:
    if goal.budget < (spent := replanning.spent(goal.campaign)):
        raise InputError(f"Raters have been given {spent:,} ratings already.", "budget")


def _is_resting(goal: Goal) -> bool:
    """A look reads every rating, so a large campaign is looked at less often."""
    pause = timedelta(seconds=min(goal.standing.get("rated", 0) // _READ_PER_PAUSE * 3, 45))
    return goal.looked is not None and timezone.now() < goal.looked + pause


def _look(goal: Goal) -> _Look:
    campaign = goal.campaign
    names = list(campaign.outputs().order_by("pk").values_list("system__name", flat=True))
    excluded = campaign.excluded_raters()
    sign = campaign.protocol.sign
    screens, rows = set(), []
    for rating in ratings_of(campaign):
        if rating.kind == "system":
            screens.add((rating.rater, rating.item))
            if rating.score is not None and rating.rater not in excluded:
                rows.append((rating.rater, rating.segment, rating.system, sign * rating.score))
    standing = assess(same_rater_scores(rows, names), campaign.settings.scale.span)
    figures: dict[str, Any] = describe(standing, names, goal.kind, sign) | {"rated": len(screens)}
    return _Look(standing, figures, goal.stops and figures["decided"])


def _needs_plan(goal: Goal, look: _Look) -> bool:
    is_time = goal.next_round is None or look.figures["rated"] >= goal.next_round
    return is_time or goal.is_stopped or _settled(goal.standing) != _settled(look.figures)


def _settled(figures: dict[str, Any]) -> set[str]:
    return {system["name"] for system in figures.get("systems", ()) if system["settled"]}


def _follow(goal: Goal, look: _Look, swap: replanning.Swap | None) -> None:
    decisions.log_verdicts(goal, look.figures)
    goal.standing, goal.looked = look.figures, timezone.now()
    if swap:
        replanning.apply(goal, swap)
        decisions.log_plan(goal, swap)
    elif look.is_over and not goal.is_stopped:
        replanning.withdraw(goal, replanning.last_taken(goal.campaign))
        replanning.withdraw_further_seats(goal.campaign)
        decisions.log_stop(goal)
    goal.is_stopped = look.is_over
    goal.save()
