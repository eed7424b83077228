"""Runs the planner of each campaign that has a goal. The worker calls `steer_all`.

Hours of work always wait as ordinary batches, and the planner only swaps those that nobody has
touched. So a rater's request never plans, and a late planner leaves nobody idle.
"""

import logging
from dataclasses import dataclass
from datetime import timedelta
from typing import Any

from django.db import transaction
from django.db.models import Max, Q, QuerySet, Sum
from django.utils import timezone

from campaigns.goals import decisions, replanning, waiting
from campaigns.models import Campaign, Goal
from campaigns.planning.planner import Planner
from campaigns.ratings.judgements import ratings_of
from campaigns.results.estimates.standing_figures import describe
from campaigns.results.stats.score_matrix import same_rater_scores
from campaigns.results.stats.standing import Standing, assess
from evalsite.common.errors import InputError

_READ_PER_PAUSE = 3000

_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class _Look:
    standing: Standing
    figures: dict[str, Any]
    rated: int


def steer_all() -> None:
    """One query, unless a campaign has news."""
    for pk, seen, stamp in _stamps(Goal.objects.exclude(campaign__state=Campaign.State.DRAFT)):
        if stamp != seen:
            try:
                _steer(pk, stamp)
            except Exception:  # One campaign's fault must not hold up the others.
                _log.exception("Cannot plan for goal %s", pk)


def has_news(goal: Goal) -> bool:
    return any(seen != stamp for _, seen, stamp in _stamps(Goal.objects.filter(pk=goal.pk)))


@transaction.atomic
def change_goal(goal: Goal, budget: int, stops: bool) -> None:
    """The intervals hold whenever rating ends, so these two may change after a look at them."""
    if goal.campaign.state == Campaign.State.DRAFT:
        raise InputError("This campaign is a draft. Change its goal with its other settings.")
    locked = Goal.objects.select_for_update().get(pk=goal.pk)
    if (budget, stops) == (locked.budget, locked.stops):
        return
    spent = waiting.spent(goal.campaign)
    if budget < spent:
        raise InputError(f"Raters have been given {spent:,} ratings already.", "budget")
    decisions.log_launch(locked)
    locked.budget, locked.stops = goal.budget, goal.stops = budget, stops
    decisions.log_change(locked)
    _follow(locked, _look(locked), Planner(locked.campaign), is_due=True)


def _stamps(found: QuerySet[Goal]) -> list[tuple[int, str, str]]:
    """Each answer, new or revised, moves its rater's `last_seen`."""
    raters = "campaign__participants"
    rows = found.annotate(
        done=Sum(f"{raters}__done"),
        latest=Max(f"{raters}__last_seen"),
        left_out=Sum(f"{raters}__pk", filter=Q(**{f"{raters}__excluded": True})),
    ).values_list("pk", "seen", "done", "latest", "left_out")
    return [(pk, seen, " ".join(map(str, marks))) for pk, seen, *marks in rows]


def _steer(pk: int, stamp: str) -> None:
    """Reads before it locks: on SQLite, a write transaction holds up every rater."""
    before = Goal.objects.select_related("campaign").get(pk=pk)
    if _is_resting(before):
        return
    look = _look(before)
    planner = Planner(before.campaign) if _needs_plan(before, look) else None
    with transaction.atomic():
        goal = Goal.objects.select_for_update().get(pk=pk)
        if goal.looked == before.looked:  # Or else another worker was quicker.
            goal.campaign, goal.seen = before.campaign, stamp
            _follow(goal, look, planner)


def _is_resting(goal: Goal) -> bool:
    """A look reads every rating, so a large campaign is looked at less often."""
    pause = timedelta(seconds=min(goal.standing.get("rated", 0) // _READ_PER_PAUSE * 3, 45))
    return goal.looked is not None and timezone.now() < goal.looked + pause


def _look(goal: Goal) -> _Look:
    campaign = goal.campaign
    names = list(campaign.outputs().order_by("pk").values_list("system__name", flat=True))
    excluded = campaign.excluded_raters()
    sign = campaign.protocol.measure.sign
    ratings = [
        (r.rater, r.segment, r.system, r.score, r.item)
        for r in ratings_of(campaign)
        if r.kind == "system"
    ]
    rows = [
        (rater, segment, system, sign * score)
        for rater, segment, system, score, _ in ratings
        if score is not None and rater not in excluded
    ]
    standing = assess(same_rater_scores(rows, names), campaign.settings.scale.span)
    rated = len({(rater, item) for rater, *_, item in ratings})
    return _Look(standing, describe(standing, names, goal.kind, sign) | {"rated": rated}, rated)


def _needs_plan(goal: Goal, look: _Look) -> bool:
    if goal.stops and look.figures["decided"]:
        return False
    is_time = goal.next_round is None or look.rated >= goal.next_round
    return is_time or goal.is_stopped or _settled(goal.standing) != _settled(look.figures)


def _settled(figures: dict[str, Any]) -> set[str]:
    return {system["name"] for system in figures.get("systems", ()) if system["settled"]}


def _follow(goal: Goal, look: _Look, planner: Planner | None, *, is_due: bool = False) -> None:
    decisions.log_launch(goal)
    decisions.log_verdicts(goal, look.figures)
    goal.standing, goal.looked = look.figures, timezone.now()
    stops = goal.stops and look.figures["decided"]
    if stops and not goal.is_stopped:
        replanning.withdraw(goal)
        waiting.withdraw_further_seats(goal.campaign)
        decisions.log_stop(goal)
    elif planner and not stops:
        is_due = is_due or goal.is_stopped
        replanning.replan(goal, planner, look.standing, look.rated, is_due=is_due)
    goal.is_stopped = stops
    goal.save()
