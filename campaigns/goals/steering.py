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
from campaigns.goals.spending import hours_worked, last_taken, ratings_given
from campaigns.models import Campaign, Goal
from campaigns.planning.budget import check_one_budget
from campaigns.planning.planner import Planner
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from campaigns.results.estimates.standing_figures import VERSION, describe
from campaigns.results.stats.pages import Pages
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


def change_goal(goal: Goal, budget: int | None, stops: bool, hours: float | None = None) -> None:
    """The intervals hold whenever rating ends, so these may change after a look at them."""
    campaign = goal.campaign
    if campaign.state == Campaign.State.DRAFT:
        raise InputError("This campaign is a draft. Change its goal with its other settings.")
    check_one_budget(budget, hours)
    pool.run(_change, goal.pk, budget, stops, hours, size=campaign.count_texts())
    goal.budget, goal.stops, goal.hours = budget, stops, hours


def _change(pk: int, budget: int | None, stops: bool, hours: float | None) -> None:
    """If the worker steers the goal meanwhile, this begins again from what it has stored."""
    goals = Goal.objects.select_related("campaign").filter(pk=pk)
    while goal := goals.exclude(budget=budget, stops=stops, hours=hours).first():
        goal.budget, goal.stops, goal.hours = budget, stops, hours
        _check_budget(goal)
        if _steer(goal, is_changed=True):
            return


def _stamps(goals: QuerySet[Goal]) -> list[tuple[int, str, str]]:
    """Each goal's id, its stamp at the last look, and now. Any answer moves a `last_seen`.

    A standing of an earlier version is news too, so that it is brought up to date.
    """
    rows = goals.annotate(
        done=Sum("campaign__participants__done"),
        latest=Max("campaign__participants__last_seen"),
        left_out=Sum("campaign__participants__pk", filter=Q(campaign__participants__excluded=True)),
    ).values_list("pk", "seen", "done", "latest", "left_out")
    return [(pk, seen, " ".join(map(str, [*marks, VERSION]))) for pk, seen, *marks in rows]


def _steer(goal: Goal, *, is_changed: bool = False) -> bool:
    """Look and plan, and only then lock. False if someone else has steered the goal meanwhile."""
    look = _look(goal, is_changed)
    is_stopping = look.is_over and not goal.is_stopped
    swaps: Iterator[replanning.Swap] = iter(())
    if not look.is_over and (is_changed or _needs_plan(goal, look)):
        is_due = is_changed or goal.is_stopped
        swaps = replanning.swaps(goal, look.standing, look.figures["rated"], is_due=is_due)
    while True:
        swap = next(swaps, None)
        if swap or is_stopping:
            replanning.shorten(goal, swap.kept if swap else last_taken(goal.campaign))
        with transaction.atomic():
            if not (stored := replanning.lock_unchanged(goal)):
                return False
            if swap or is_changed or is_stopping:
                replanning.hold_seats(goal.campaign)
            if swap is None or last_taken(goal.campaign) <= swap.kept:
                decisions.log_launch(stored)
                if is_changed:
                    _check_budget(goal)
                    decisions.log_change(goal)
                _follow(goal, look, swap)
                return True


def _check_budget(goal: Goal) -> None:
    if goal.budget is not None and goal.budget < (given := ratings_given(goal.campaign)):
        raise InputError(f"Raters have been given {given:,} ratings already.", "budget")
    if goal.hours is not None and goal.hours < (worked := hours_worked(goal.campaign)):
        raise InputError(f"Raters have worked {worked:,.2f} hours already.", "hours")


def _is_resting(goal: Goal) -> bool:
    """A look reads every rating, so a large campaign is looked at less often."""
    pause = timedelta(seconds=min(goal.standing.get("rated", 0) // _READ_PER_PAUSE * 3, 45))
    return goal.looked is not None and timezone.now() < goal.looked + pause


def _look(goal: Goal, is_changed: bool) -> _Look:
    campaign = goal.campaign
    names = list(campaign.outputs().order_by("pk").values_list("system__name", flat=True))
    excluded = excluded_raters(campaign)
    sign = campaign.protocol.sign
    screens, met, rows = set(), set(), []
    documents: dict[int | str, str] = {}  # By segment, in the order of the scores' rows.
    starts: dict[int | str, int | None] = {}  # Likewise.
    for rating in ratings_of(campaign):
        if rating.kind in ("system", "document"):
            screens.add((rating.rater, rating.item))
        if rating.kind == "system":
            met.add(rating.document)
            if rating.score is not None and rating.rater not in excluded:
                rows.append((rating.rater, rating.segment, rating.system, sign * rating.score))
                documents[rating.segment] = rating.document
                starts[rating.segment] = rating.page_start
    scores, span = same_rater_scores(rows, names), campaign.settings.scale.span
    pages = Pages.of(starts.values(), goal.longest_page) if goal.longest_page else None
    standing = assess(scores, span, list(documents.values()), pages)
    is_given_up = standing.is_decided(goal.kind) and not standing.confirmed.answers(goal.kind)
    if is_given_up and {segment.document for segment in Planner(campaign).segments} - met:
        standing = standing.with_documents_to_come()
    figures = describe(standing.with_ties(campaign.identical_share), names, goal.kind, sign)
    figures["rated"] = len(screens)
    # Raters who were told that they are done are called back only if the answer itself falls, or
    # a researcher asks for more.
    is_answered = figures["on_this_test_set" if goal.is_stopped and not is_changed else "decided"]
    return _Look(standing, figures, goal.stops and is_answered)


def _needs_plan(goal: Goal, look: _Look) -> bool:
    is_time = goal.next_round is None or look.figures["rated"] >= goal.next_round
    return is_time or goal.is_stopped or _settled(goal.standing) != _settled(look.figures)


def _settled(figures: dict[str, Any]) -> tuple[set[str], bool]:
    """The systems that need no more ratings, and whether the answer only awaits confirmation."""
    systems = {system["name"] for system in figures.get("systems", ()) if system["settled"]}
    return systems, figures.get("on_this_test_set", False)


def _follow(goal: Goal, look: _Look, swap: replanning.Swap | None) -> None:
    decisions.log_verdicts(goal, look.figures)
    goal.standing, goal.looked = look.figures, timezone.now()
    if swap:
        replanning.apply(goal, swap)
        decisions.log_plan(goal, swap)
    elif look.is_over and not goal.is_stopped:
        replanning.withdraw(goal, last_taken(goal.campaign))
        replanning.withdraw_further_seats(goal.campaign)
        decisions.log_stop(goal)
    goal.is_stopped = look.is_over
    goal.save()
