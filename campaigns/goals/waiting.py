"""The batches that no rater has touched yet, which a goal's planner may replace."""

from collections.abc import Iterable, Iterator

from django.db import connection
from django.db.models import Count, F, Max, OuterRef, QuerySet, Subquery, Sum

from campaigns.models import Assignment, Campaign, Item, Passage
from campaigns.planning.batches import Batch
from campaigns.planning.shares import update_share


def withdraw(campaign: Campaign) -> int:
    """Delete them, and return how many seats they had. Call this inside a transaction."""
    # On PostgreSQL this waits for a rater who is taking a seat, and holds back the next one.
    list(
        campaign.assignments.filter(participant=None)
        .select_for_update()
        .order_by("pk")
        .values("pk")
    )
    last = _last_taken(campaign)
    seats, items, passages = (model._meta.db_table for model in (Assignment, Item, Passage))
    # In SQL, because Django would load every row, while raters wait for the database.
    with connection.cursor() as cursor:
        waiting = "WHERE campaign_id = %s AND batch > %s"
        cursor.execute(f"DELETE FROM {seats} {waiting}", [campaign.pk, last])
        removed = cursor.rowcount
        cursor.execute(f"DELETE FROM {items} {waiting}", [campaign.pk, last])
        cursor.execute(
            f"DELETE FROM {passages} WHERE campaign_id = %s AND NOT EXISTS "
            f"(SELECT 1 FROM {items} WHERE passage_id = {passages}.id)",
            [campaign.pk],
        )
    _lower_plan(campaign, removed)
    return removed


def withdraw_further_seats(campaign: Campaign) -> None:
    """After `withdraw`: the seats of a second or third rater who has not come to them yet."""
    free = campaign.assignments.filter(participant=None)
    counts = free.filter(item=OuterRef("pk")).values("item").annotate(count=Count("pk"))
    items = campaign.items.filter(pk__in=free.values("item"))
    items.update(seats=F("seats") - Subquery(counts.values("count")))
    _lower_plan(campaign, free.delete()[0])


def spent(campaign: Campaign) -> int:
    """Of the budget: the ratings that have been dealt, whether or not they are in."""
    return _dealt(campaign).aggregate(seats=Sum("seats", default=0))["seats"]


def dealt_segments(campaign: Campaign) -> set[int]:
    return set(_dealt(campaign).values_list("passage__segment", flat=True))


def within(budget: int, batches: Iterable[Batch]) -> Iterator[Batch]:
    """The planner prices doubly rated segments by their average. This holds it to the budget."""
    for batch in batches:
        screens = (screen for page in batch.pages for screen in page.screens)
        budget -= batch.seats * sum(screen.kind == "system" for screen in screens)
        if budget < 0:
            return
        yield batch


def _lower_plan(campaign: Campaign, seats: int) -> None:
    Campaign.objects.filter(pk=campaign.pk).update(planned=F("planned") - seats)
    update_share(campaign)


def _dealt(campaign: Campaign) -> QuerySet[Item]:
    return campaign.items.filter(kind="system", batch__lte=_last_taken(campaign))


def _last_taken(campaign: Campaign) -> int:
    """Raters take batches in order, so all later ones are untouched."""
    taken = campaign.assignments.exclude(participant=None)
    return taken.aggregate(last=Max("batch", default=-1))["last"]
