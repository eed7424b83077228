"""How far campaigns have got. A seat is filled while it has a rating that counts.

The raters' running totals give that, but for the few items that were dealt again.
"""

import math
from collections import Counter
from dataclasses import dataclass

from django.db.models import Count, F, Q, QuerySet, Sum

from campaigns.collecting.crowd import has_room
from campaigns.collecting.vacancies import free_seats
from campaigns.models import Assignment, Campaign, Item, Participant

_COUNTING = Q(assignments__number__isnull=False, assignments__participant__excluded=False)
_RATINGS = Count("assignments", filter=_COUNTING & Q(assignments__flagged=False))
_FLAGS = Count(
    "assignments", filter=_COUNTING & Q(assignments__flagged=True, assignments__is_replaced=False)
)


@dataclass(frozen=True)
class Progress:
    planned: int
    filled: int
    flagged: int  # Seats that only an answer which calls the item broken holds.
    missing: int  # Seats that still wait for a rater's answer.
    stranded: int  # Those of them that none of the present raters can fill.
    seconds_left: float | None


def with_progress(campaigns: QuerySet[Campaign]) -> QuerySet[Campaign]:
    """`done` is all that raters have answered, whether or not it counts."""
    return campaigns.annotate(
        done=Sum("participants__done", default=0), raters=Count("participants")
    )


def filled_seats(campaigns: QuerySet[Campaign]) -> Counter[int]:
    """By the campaign's id, in two queries."""
    raters = Participant.objects.filter(campaign__in=campaigns.values("pk"), excluded=False)
    totals = raters.order_by().values_list("campaign").annotate(Sum("done"), Sum("flagged"))
    filled = Counter({campaign: done - flagged for campaign, done, flagged in totals})
    for campaign, seats, ratings, _ in _overfull(campaigns):
        filled[campaign] -= max(ratings - seats, 0)
    return filled


def filled_in(campaign: Campaign) -> int:
    return filled_seats(Campaign.objects.filter(pk=campaign.pk))[campaign.pk]


def progress(campaign: Campaign) -> Progress:
    row = Campaign.objects.filter(pk=campaign.pk)
    planned = row.values_list("planned", flat=True).first() or 0
    counts = Q(excluded=False)
    totals = campaign.participants.aggregate(
        ratings=Sum(F("done") - F("flagged"), filter=counts, default=0),
        answers=Sum("done", default=0),
        time=Sum("seconds", default=0),
    )
    filled = totals["ratings"]
    flags = Assignment.objects.filter(campaign=campaign, flagged=True, is_replaced=False)
    flagged = flags.filter(participant__excluded=False).count()
    for _, seats, ratings, flags_of_item in _overfull(row):
        filled -= max(ratings - seats, 0)
        flagged -= flags_of_item - max(seats - ratings, 0)
    missing = max(planned - filled - flagged, 0)
    stranded = min(_stranded(campaign, missing), missing) if missing else 0
    seconds_left = totals["time"] / totals["answers"] * missing if totals["time"] else None
    return Progress(planned, filled, flagged, missing, stranded, seconds_left)


def _overfull(campaigns: QuerySet[Campaign]) -> list[tuple[int, int, int, int]]:
    """The campaign, seats, ratings and flags of each item with more answers than seats."""
    items = Item.objects.filter(campaign__in=campaigns.values("pk"), is_dealt_again=True)
    counted = items.values("pk").annotate(ratings=_RATINGS, flags=_FLAGS)
    overfull = counted.filter(seats__lt=F("ratings") + F("flags"))
    return list(overfull.values_list("campaign", "seats", "ratings", "flags"))


def _stranded(campaign: Campaign, missing: int) -> int:
    if campaign.is_imported or campaign.is_unsettled or has_room(campaign):
        return 0
    if campaign.dealing == Campaign.Dealing.SHARES:
        return free_seats(campaign).filter(reserved__lte=0).count()
    working = campaign.participants.filter(revoked=False, excluded=False)
    able = working.filter(Q(cap=None) | Q(done__lt=F("cap")), is_crowd=False)
    rooms = [
        math.inf if cap is None else cap - done for cap, done in able.values_list("cap", "done")
    ]
    of_crowd = working.aggregate(left=Sum("screens_left", default=0))["left"]
    if campaign.crowd_size:
        of_crowd += _left_of_quotas(working)
    if not rooms:
        return missing - min(missing, of_crowd)
    beyond_caps = max(missing - of_crowd - sum(rooms), 0)
    return max(int(beyond_caps), _known_to_all(campaign, able, len(rooms)))


def _left_of_quotas(raters: QuerySet[Participant]) -> int:
    """A worker under a goal also finishes what they hold beyond their quota."""
    held = Count("assignments", filter=Q(assignments__pending=True))
    rows = raters.filter(quota__isnull=False, code="").annotate(held=held)
    return sum(max(each) for each in rows.values_list(F("quota") - F("done"), "held"))


def _known_to_all(campaign: Campaign, able: QuerySet[Participant], raters: int) -> int:
    """The free seats of items that too many of the raters at hand have rated already."""
    items = campaign.items.all()
    if raters >= campaign.raters_per_item + bool(campaign.double_share):
        items = items.filter(is_dealt_again=True)
    workers = campaign.participants.filter(is_crowd=True).values("pk")
    is_free = Q(assignments__participant=None, assignments__isnull=False)
    has_it = Q(assignments__pending=True) | Q(assignments__number__isnull=False)
    wanted = items.values("pk").annotate(
        raters=Count("assignments", filter=has_it & Q(assignments__participant__in=able))
        + Count("assignments", filter=is_free)
        - Count("assignments", filter=is_free & Q(assignments__reserved__in=workers))
    )
    short = wanted.filter(raters__gt=raters)
    return short.aggregate(seats=Sum(F("raters") - raters, default=0))["seats"]
