"""Launching, pausing and closing a campaign."""

from collections.abc import Iterable
from itertools import islice

from django.db import connection, transaction
from django.db.models import F, Max
from django.utils import timezone

from campaigns.models import Assignment, Campaign, Item, Passage
from campaigns.planning.batches import Batch
from campaigns.planning.planner import Planner
from campaigns.planning.shares import update_share
from evalsite.common.errors import InputError

_BATCHES_AT_ONCE = 500


@transaction.atomic
def launch(campaign: Campaign) -> None:
    """Write the plan and open the campaign. Launching twice changes nothing."""
    campaign.check_rated_here()
    draft = Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.DRAFT)
    if draft.update(state=Campaign.State.OPEN, launched=timezone.now()):
        campaign.practice_items = count_practice_items(campaign)
        campaign.save(update_fields=["practice_items"])
        add_batches(campaign, Planner(campaign).batches())
    campaign.refresh_from_db()


@transaction.atomic
def add_batches(campaign: Campaign, batches: Iterable[Batch]) -> None:
    """Append work to a campaign. Raters take batches in the order that they were added."""
    last = campaign.items.aggregate(last=Max("batch"))["last"]
    first = 0 if last is None else last + 1
    numbered = enumerate(batches, first)
    while chunk := list(islice(numbered, _BATCHES_AT_ONCE)):
        _add_items(campaign, chunk)
    added = _add_seats(campaign, first)
    Campaign.objects.filter(pk=campaign.pk).update(planned=F("planned") + added)
    update_share(campaign)


def set_state(campaign: Campaign, state: str) -> None:
    campaign.check_rated_here()
    # Version 1 marked a campaign in this way before it began to delete its ratings.
    if campaign.state == Campaign.State.CLOSED and campaign.name.startswith("Partly deleted: "):
        raise InputError("This campaign is partly deleted, so it stays closed. Delete it again.")
    launched = Campaign.objects.filter(pk=campaign.pk).exclude(state=Campaign.State.DRAFT)
    allowed = (Campaign.State.OPEN, Campaign.State.PAUSED, Campaign.State.CLOSED)
    if state not in allowed or not launched.update(state=state):
        raise InputError("Only a launched campaign can be paused, resumed or closed.")
    campaign.state = state


def _add_items(campaign: Campaign, batches: list[tuple[int, Batch]]) -> None:
    shown = {s.segment.pk: s.shown for _, batch in batches for s in batch.screens}
    passages = Passage.objects.bulk_create(
        Passage(campaign=campaign, segment_id=segment, shown=shown[segment]) for segment in shown
    )
    passage_ids = {passage.segment_id: passage.pk for passage in passages}
    Item.objects.bulk_create(
        Item(
            campaign_id=campaign.pk,
            passage_id=passage_ids[screen.segment.pk],
            candidates=screen.candidates,
            kind=screen.kind,
            batch=number,
            seats=batch.seats,
            page=index,
            original=page.original,
            altered=screen.altered,
            is_whole=screen.is_whole,
            by_seat=screen.by_seat,
        )
        for number, batch in batches
        for index, page in enumerate(batch.pages)
        for screen in page.screens
    )


def _add_seats(campaign: Campaign, first_batch: int) -> int:
    # In SQL, because building a model instance for each seat would be most of a launch's time.
    insert = f"""
        INSERT INTO {Assignment._meta.db_table} (campaign_id, item_id, batch, seat)
        SELECT campaign_id, id, batch, %s FROM {Item._meta.db_table}
        WHERE campaign_id = %s AND batch >= %s AND seats > %s ORDER BY id
    """
    added = 0
    with connection.cursor() as cursor:
        for seat in range(campaign.items.aggregate(most=Max("seats"))["most"] or 0):
            cursor.execute(insert, [seat, campaign.pk, first_batch, seat])
            added += cursor.rowcount
    return added


def count_practice_items(campaign: Campaign) -> int:
    """The number of practice items. Each must have an answer that fits the present settings."""
    items = list(campaign.tutorial.all())
    for number, practice in enumerate(items, 1):
        try:
            practice.read_answer(practice.expected or {})
        except InputError:
            raise InputError(f"Practice item {number} needs its expected answer.") from None
    return len(items)
