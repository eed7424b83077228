"""How much of a goal's budget is used, in ratings or in raters' time."""

from collections import defaultdict
from dataclasses import dataclass

from django.db.models import Max, Q, Sum

from campaigns.models import Campaign, Goal
from campaigns.planning.budget import HOUR
from campaigns.planning.timing import seconds_for

# The guess from the texts' length counts as much as so many seconds of timed work.
_SECONDS_OF_GUESS = 120


@dataclass(frozen=True)
class Account:
    """In the terms of a deck's prices: ratings, or seconds at the pace that was guessed."""

    total: float
    done: float  # Of the answered screens.
    timed: float  # The part of that which was measured. The rest is in `by_batch`.
    by_batch: dict[int, float]

    def used(self, last: int) -> float:
        """Once all batches up to `last` are rated."""
        return self.timed + sum(cost for batch, cost in self.by_batch.items() if batch <= last)


def account_of(goal: Goal, rated: int) -> Account:
    if goal.budget is None:
        return _time_account(goal.campaign, HOUR * (goal.hours or 0))
    items = goal.campaign.items.filter(kind="system").order_by()
    return Account(goal.budget, rated, 0, dict(items.values_list("batch").annotate(Sum("seats"))))


def _time_account(campaign: Campaign, seconds: float) -> Account:
    """Controls and excluded raters count, as their time is paid for too.

    What is not rated yet, or was sent without a time, is priced at the raters' pace so far.
    """
    counting = Q(participant=None) | Q(pending=True) | Q(number__isnull=False)
    columns = ("batch", "number", "seconds", "item__is_whole", "item__candidates")
    rows = campaign.assignments.filter(counting).values_list(*columns, "item__passage__shown")
    by_batch: dict[int, float] = defaultdict(float)
    measured = expected = untimed = 0.0
    for batch, number, active, is_whole, candidates, shown in rows.iterator():
        texts = [shown["source"] or shown["reference"] or "", *(c["text"] for c in candidates)]
        guess = seconds_for(campaign.protocol, [] if is_whole else texts)
        if active:
            measured += active
            expected += guess
        else:
            by_batch[batch] += guess
            untimed += guess if number else 0
    pace = (measured + _SECONDS_OF_GUESS) / (expected + _SECONDS_OF_GUESS)
    return Account(seconds / pace, measured / pace + untimed, measured / pace, by_batch)


def hours_worked(campaign: Campaign) -> float:
    return campaign.participants.aggregate(seconds=Sum("seconds", default=0))["seconds"] / HOUR


def last_taken(campaign: Campaign) -> int:
    """Raters take batches in order, so all later ones are untouched."""
    taken = campaign.assignments.exclude(participant=None)
    return taken.aggregate(last=Max("batch", default=-1))["last"]


def ratings_given(campaign: Campaign, last: int | None = None) -> int:
    """Those in the batches up to `last`, by default the batches that were taken."""
    last = last_taken(campaign) if last is None else last
    items = campaign.items.filter(kind="system", batch__lte=last)
    return items.aggregate(seats=Sum("seats", default=0))["seats"]
