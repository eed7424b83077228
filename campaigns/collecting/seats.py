"""Gives a rater their next assignment. Call these inside a transaction that locks the rater."""

from datetime import timedelta
from random import Random

from django.db.models import Exists, OuterRef, Q, QuerySet
from django.utils import timezone

from campaigns.collecting import lookups, reserving
from campaigns.collecting.columns import arrange_columns
from campaigns.collecting.vacancies import free_seats, update_vacancies
from campaigns.models import Assignment, Campaign, Item, Participant
from campaigns.planning.orders import ROUND, shown_order

LEASE = timedelta(minutes=30)
"""How long a rater may be away before someone with nothing to do can take over their items."""


def next_assignment(rater: Participant) -> Assignment | None:
    """Resume the rater's batch, or take a seat in another. The caller saves the rater."""
    if rater.excluded:
        return None
    if rater.at_cap:
        return _finish_document(rater)
    if rater.quota is not None and (rater.code or rater.done >= rater.quota):
        return lookups.pending(rater)  # A goal compares only what one rater has rated.
    while True:
        first = lookups.pending_or_free(rater)
        if first is None:
            is_more = _reclaim_place(rater) if rater.has_share else _free_more(rater)
            if not is_more:
                return None
        # Someone else may have taken the seat since we looked; then try the next one.
        elif first.pending or _take_seat(rater, first):
            return first


def page_of(assignment: Assignment) -> QuerySet[Assignment]:
    """The rater's assignments on the same page, in order."""
    batch = Item.objects.filter(campaign_id=assignment.campaign_id, batch=assignment.batch)
    page = batch.filter(page=assignment.item.page)
    mine = Assignment.objects.filter(participant=assignment.participant_id, item__in=page)
    return mine.select_related("item__passage").order_by("item_id")


def absent_raters(campaign: Campaign) -> QuerySet[Participant]:
    gone = Q(last_seen__lt=timezone.now() - LEASE) | Q(revoked=True) | Q(excluded=True)
    return campaign.participants.filter(gone).order_by()


def _finish_document(rater: Participant) -> Assignment | None:
    """A cap does not stop a rater in the middle of a document."""
    following = lookups.pending(rater)
    if following and rater.campaign.by_document:
        begun = Assignment.objects.filter(
            participant=rater, revision__gt=0, item__in=page_of(following).values("item")
        )
        if begun.exists():
            return following
    if following or rater.screens_left:  # A late answer has used up the room for these.
        reserving.take_back(rater)
        if rater.has_share:
            Campaign.objects.filter(pk=rater.campaign_id).update(is_unsettled=True)
    return None


def _take_seat(rater: Participant, first: Assignment) -> bool:
    """Take it in the whole batch, and store the order in which each item's texts are shown."""
    campaign = rater.campaign
    orders = []
    if campaign.protocol.side_by_side:
        # The rotation counts on from a start of the rater's own, so their positions are balanced.
        start = Random(f"{campaign.seed} {rater.pk}").getrandbits(24)
        rotation = ROUND * start + rater.batches_taken
        most = campaign.protocol.most_texts(campaign.settings)
        orders = [shown_order(n, rotation) for n in range(2, most + 1)]
        first.order = shown_order(len(first.order), rotation)
    taken = lookups.take_seat(rater, first, orders)
    if not taken:
        return False
    if campaign.protocol.is_contrastive(campaign.settings):
        first.order = arrange_columns(rater, first)
    rater.batches_taken += 1
    if first.reserved != rater.pk:
        rater.next_batch = first.batch
        if campaign.controls and rater.cap is not None and rater.done + len(taken) >= rater.cap:
            # The cap may have parted controls from their originals.
            update_vacancies(campaign, [first.batch])
    first.participant, first.pending = rater, True
    return first.pk in taken


def _reclaim_place(rater: Participant) -> bool:
    """A crowd worker who comes back gets what is left of their place."""
    place = reserving.place_left_by(rater)
    if not place or rater.code or not free_seats(rater.campaign).filter(reserved=place).exists():
        return False
    reserving.give([rater], place)
    reserving.recount(rater)
    return lookups.pending_or_free(rater) is not None


def _free_more(rater: Participant) -> bool:
    """Once the pool is empty: take back what this rater lost, or free what another has left.

    A late answer of that other rater is still kept.
    """
    campaign = rater.campaign
    absent = absent_raters(campaign).exclude(pk=rater.pk)
    known = Assignment.objects.filter(
        Q(pending=True) | Q(number__isnull=False), participant=rater, item=OuterRef("item")
    )
    abandoned = Assignment.objects.filter(~Exists(known), participant__in=absent, pending=True)
    lost = reserving.resumable(rater).filter(item__kind="system")
    holders = lost.values_list("participant", flat=True).union(
        abandoned.values_list("participant"),
        absent.filter(is_crowd=True, screens_left__gt=0).values_list("pk"),
        all=True,
    )
    for pk in holders[:1]:
        holder = campaign.participants.get(pk=pk)
        if holder == rater:
            reserving.resume(rater)
        elif holder.is_crowd and holder.has_share:
            reserving.take_back(holder)
        else:
            reserving.release(abandoned.filter(participant=holder), holder, rater)
        return True
    return False
