"""Gives a rater their next assignment. Call these inside a transaction that locks the rater."""

from datetime import timedelta
from itertools import groupby
from operator import attrgetter
from random import Random

from django.db.models import F, Q, QuerySet
from django.utils import timezone

from campaigns.models import Assignment, Campaign, Item, Participant
from campaigns.models.orders import ROUND
from evalsite.common.prepared import Prepared

LEASE = timedelta(minutes=30)
"""How long a rater may be away before someone with nothing to do can take over their items."""

_PENDING = Prepared(
    lambda rater: _with_texts().filter(participant=rater, pending=True).order_by("item_id"), int
)
_FREE_AHEAD = Prepared(
    lambda campaign, batch: (
        _with_texts()
        .filter(campaign_id=campaign, participant=None, batch__gte=batch)
        .order_by("batch", "seat", "item_id")
    ),
    int,
    int,
)


def next_assignment(rater: Participant) -> Assignment | None:
    """Resume the rater's batch, or take a seat in another. The caller saves the rater."""
    campaign = rater.campaign
    if rater.at_cap:
        return _rest_of_document(rater) if campaign.by_document else None
    if rater.is_crowd and (rater.code or rater.batches_taken >= campaign.crowd_batches):
        return _pending(rater)
    return _pending(rater) or _take_free_seat(rater) or _take_over(rater)


def _with_texts() -> QuerySet[Assignment]:
    return Assignment.objects.select_related("item__passage")


def _pending(rater: Participant) -> Assignment | None:
    return _PENDING.first(rater.pk)


def _take_free_seat(rater: Participant) -> Assignment | None:
    free = Assignment.objects.filter(campaign_id=rater.campaign_id, participant=None)
    while first := _next_free(rater):
        first.participant, first.pending, first.rotation = rater, True, _rotation(rater)
        seat = free.filter(batch=first.batch, seat=first.seat)
        # Someone else may have taken the seat since we looked; then try the next one.
        if seat.update(participant=rater, pending=True, rotation=first.rotation):
            has_wrapped = first.batch < rater.first_batch
            rater.next_batch = first.batch + 1 + has_wrapped * rater.campaign.batches
            rater.batches_taken += 1
            return first
    return None


def _next_free(rater: Participant) -> Assignment | None:
    """A crowd worker starts in the middle. Past the end, their cursor counts on from the start."""
    end = rater.campaign.batches
    if not rater.first_batch or rater.next_batch < end:
        found = _FREE_AHEAD.first(rater.campaign_id, rater.next_batch)
        if found or not rater.first_batch:
            return found
        rater.next_batch = end
    found = _FREE_AHEAD.first(rater.campaign_id, rater.next_batch - end)
    return found if found and found.batch < rater.first_batch else None


def has_work_for_newcomer(campaign: Campaign) -> bool:
    free = campaign.assignments.filter(participant=None)
    return free.exists() or _abandoned(campaign).exists()


def _rotation(rater: Participant) -> int:
    """Counts on from a start of the rater's own, so that their positions are balanced."""
    start = Random(f"{rater.campaign.seed} {rater.pk}").getrandbits(24)
    return ROUND * start + rater.batches_taken


def _rest_of_document(rater: Participant) -> Assignment | None:
    """A cap does not stop a rater in the middle of a document."""
    following = _pending(rater)
    if following and page_of(following).filter(revision__gt=0).exists():
        return following
    return None


def page_of(assignment: Assignment) -> QuerySet[Assignment]:
    """The rater's assignments on the same page, in order."""
    item = assignment.item
    page = Item.objects.filter(campaign_id=item.campaign_id, batch=item.batch, page=item.page)
    mine = _with_texts().filter(participant=assignment.participant_id, item__in=page)
    return mine.order_by("item_id")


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
            return _pending(rater)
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
    names = ("campaign_id", "batch", "seat", "rotation")
    copied = {name: getattr(abandoned, name) for name in names}
    # The rater may have held this item before and lost it. Then it must look as it did.
    Assignment.objects.update_or_create(
        participant=rater,
        item_id=abandoned.item_id,
        defaults={"pending": True},
        create_defaults=copied | {"pending": True},
    )
