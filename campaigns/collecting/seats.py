"""Gives a rater their next assignment. Call these inside a transaction that locks the rater."""

from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from random import Random
from typing import Any

from django.db.models import Case, F, JSONField, Q, QuerySet, Value, When
from django.utils import timezone

from campaigns.collecting.lookups import pending, pending_or_free
from campaigns.models import Assignment, Campaign, Item, Participant
from campaigns.planning.orders import ROUND, shown_order

LEASE = timedelta(minutes=30)
"""How long a rater may be away before someone with nothing to do can take over their items."""


def next_assignment(rater: Participant) -> Assignment | None:
    """Resume the rater's batch, or take a seat in another. The caller saves the rater."""
    campaign = rater.campaign
    if rater.at_cap:
        # A cap does not stop a rater in the middle of a document.
        following = pending(rater) if campaign.by_document else None
        is_begun = following and page_of(following).filter(revision__gt=0).exists()
        return following if is_begun else None
    if rater.is_crowd and (rater.code or rater.batches_taken >= campaign.crowd_batches):
        return pending(rater)
    return _resume_or_take_seat(rater) or _take_over(rater)


def _resume_or_take_seat(rater: Participant) -> Assignment | None:
    while (first := _next_for(rater)) and not first.pending:
        # Someone else may have taken the seat since we looked; then try the next one.
        if _take_seat(rater, first):
            has_wrapped = first.batch < rater.first_batch
            rater.next_batch = first.batch + 1 + (rater.campaign.batches if has_wrapped else 0)
            rater.batches_taken += 1
            break
    return first


def _next_for(rater: Participant) -> Assignment | None:
    """A crowd worker starts in the middle. Past the end, their cursor counts on from the start."""
    end = rater.campaign.batches
    if not rater.first_batch or rater.next_batch < end:
        found = pending_or_free(rater, rater.next_batch)
        if found or not rater.first_batch:
            return found
        rater.next_batch = end
    found = pending_or_free(rater, rater.next_batch - end)
    return found if found and (found.pending or found.batch < rater.first_batch) else None


def _take_seat(rater: Participant, first: Assignment) -> bool:
    """Take it in the whole batch, and store the order in which each item's texts are shown."""
    changes: dict[str, Any] = {"participant": rater, "pending": True}
    if rater.campaign.protocol.side_by_side:
        # The rotation counts on from a start of the rater's own, so their positions are balanced.
        start = Random(f"{rater.campaign.seed} {rater.pk}").getrandbits(24)
        rotation = ROUND * start + rater.batches_taken
        first.order = shown_order(len(first.order), rotation)
        turns = [
            When(order=list(range(count)), then=Value(shown_order(count, rotation), JSONField()))
            for count in range(2, rater.campaign.protocol.most_texts + 1)
        ]
        changes["order"] = Case(*turns, default="order")
    first.participant, first.pending = rater, True
    free = Assignment.objects.filter(campaign_id=rater.campaign_id, participant=None)
    return free.filter(batch=first.batch, seat=first.seat).update(**changes) > 0


def has_work_for_newcomer(campaign: Campaign) -> bool:
    free = campaign.assignments.filter(participant=None)
    return free.exists() or _abandoned(campaign).exists()


def page_of(assignment: Assignment) -> QuerySet[Assignment]:
    """The rater's assignments on the same page, in order."""
    batch = Item.objects.filter(campaign_id=assignment.campaign_id, batch=assignment.batch)
    page = batch.filter(page=assignment.item.page)
    mine = Assignment.objects.filter(participant=assignment.participant_id, item__in=page)
    return mine.select_related("item__passage").order_by("item_id")


def _abandoned(campaign: Campaign) -> QuerySet[Assignment]:
    gone = Q(last_seen__lt=timezone.now() - LEASE) | Q(revoked=True)
    if not campaign.by_document:
        gone |= Q(done__gte=F("cap"))
    absent = Participant.objects.filter(gone, campaign_id=campaign.pk)
    return Assignment.objects.filter(participant__in=absent, pending=True)


def _take_over(rater: Participant) -> Assignment | None:
    """Take the unfinished items of a rater who has left. Their late answers are still kept."""
    left = _abandoned(rater.campaign).select_related("item")
    in_order = left.order_by("batch", "participant_id", "item_id")
    for _, seat in groupby(in_order, attrgetter("batch", "participant_id")):
        if _inherit(rater, list(seat)):
            rater.batches_taken += 1
            return pending(rater)
    return None


def _inherit(rater: Participant, left: list[Assignment]) -> bool:
    """Take whole pages, unless the rater knows them. A control goes only with its original."""
    item = left[0].item
    batch = Item.objects.filter(campaign_id=item.campaign_id, batch=item.batch)
    mine = Assignment.objects.filter(participant=rater, item__in=batch, revision__gt=0)
    known = set(mine.values_list("item__page", flat=True))
    pages = {page: list(on) for page, on in groupby(left, attrgetter("item.page"))}
    taken: set[int] = set()
    change = 0
    for page, assignments in pages.items():
        original = assignments[0].item.original
        if original is not None and original not in pages:
            change -= _release(assignments)  # It could only check the rater who has left.
        elif page not in known and original in (None, *taken) and _release(assignments):
            whole = page_of(assignments[0]) if rater.campaign.by_document else assignments
            change += len(whole) - len(assignments)
            taken.add(page)
            for abandoned in whole:
                _reassign(abandoned, rater)
    if change:
        Campaign.objects.filter(pk=rater.campaign_id).update(planned=F("planned") + change)
    return bool(taken)


def _release(assignments: list[Assignment]) -> int:
    held = Assignment.objects.filter(pk__in=[a.pk for a in assignments], pending=True)
    return held.update(pending=False)


def _reassign(abandoned: Assignment, rater: Participant) -> None:
    names = ("campaign_id", "batch", "seat", "order")
    copied = {name: getattr(abandoned, name) for name in names}
    # The rater may have held this item before and lost it. Then it must look as it did.
    Assignment.objects.update_or_create(
        participant=rater,
        item_id=abandoned.item_id,
        defaults={"pending": True},
        create_defaults=copied | {"pending": True},
    )
