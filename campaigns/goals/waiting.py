"""The batches that no rater has touched yet, which a goal's planner may replace."""

from collections.abc import Iterable, Iterator

from django.db import connection
from django.db.models import Count, F, Max, OuterRef, QuerySet, Subquery, Sum

from campaigns.models import Campaign, Item
from campaigns.planning.batches import Batch
from campaigns.planning.shares import update_share


def last_taken(campaign: Campaign) -> int:
    """Raters take batches in order, so all later ones are untouched."""
    taken = campaign.assignments.exclude(participant=None)
    return taken.aggregate(last=Max("batch", default=-1))["last"]


def hold_seats(campaign: Campaign) -> None:
    """On PostgreSQL this waits for a rater who is taking a seat, and holds back the next one."""
    if connection.features.has_select_for_update:
        free = campaign.assignments.filter(participant=None)
        list(free.select_for_update().order_by("pk").values("pk"))


def withdraw_further_seats(campaign: Campaign) -> None:
    """The seats of a second or third rater who has not come to them yet."""
    free = campaign.assignments.filter(participant=None)
    counts = free.filter(item=OuterRef("pk")).values("item").annotate(count=Count("pk"))
    items = campaign.items.filter(pk__in=free.values("item"))
    items.update(seats=F("seats") - Subquery(counts.values("count")))
    change_planned(campaign, -free.delete()[0])


def spent(campaign: Campaign, last: int | None = None) -> int:
    """Of the budget: the ratings in the batches up to `last`, by default those that were taken."""
    items = _real_items(campaign, last_taken(campaign) if last is None else last)
    return items.aggregate(seats=Sum("seats", default=0))["seats"]


def assigned_segments(campaign: Campaign, last: int) -> set[int]:
    return set(_real_items(campaign, last).values_list("passage__segment", flat=True))


def within(budget: int, batches: Iterable[Batch]) -> Iterator[Batch]:
    """The planner prices doubly rated segments by their average. This holds it to the budget."""
    for batch in batches:
        budget -= batch.seats * sum(screen.kind == "system" for screen in batch.screens)
        if budget < 0:
            return
        yield batch


def change_planned(campaign: Campaign, change: int) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(planned=F("planned") + change)
    update_share(campaign)


def _real_items(campaign: Campaign, last: int) -> QuerySet[Item]:
    return campaign.items.filter(kind="system", batch__lte=last)
