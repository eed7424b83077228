"""Adding raters, and dividing a campaign's work among them."""

import math
from collections.abc import Iterable

from django.db import transaction

from campaigns.models import Campaign, Participant
from evalsite.common.errors import InputError

MOST_RATERS = 5000
_LONGEST_NAME = 120


def checked_names(names: list[str], existing: Iterable[str] = ()) -> list[str]:
    names = [" ".join(name.split()) for name in names if name.strip()]
    taken = {name.casefold() for name in existing}
    if not names or len(taken) + len(names) > MOST_RATERS:
        raise InputError(f"A campaign has 1 to {MOST_RATERS:,} raters.", "raters")
    for name in names:
        if len(name) > _LONGEST_NAME:
            raise InputError(f"A rater's name has at most {_LONGEST_NAME} characters.", "raters")
        if name.casefold() in taken:
            raise InputError(f"Two raters are named {name}.", "raters")
        taken.add(name.casefold())
    return names


def add_raters(campaign: Campaign, names: list[str]) -> list[Participant]:
    campaign.check_rated_here()
    with transaction.atomic():
        names = checked_names(names, campaign.participants.values_list("name", flat=True))
        added = Participant.objects.bulk_create(
            Participant(campaign=campaign, name=name, cap=campaign.cap) for name in names
        )
    update_share(campaign)
    return added


def update_share(campaign: Campaign, seats: list[int] | None = None) -> None:
    """`seats` is from `crowd_seats`, for a caller who has read it before taking the lock."""
    campaign.refresh_from_db(fields=["planned"])
    places = max(campaign.places, campaign.raters_per_item)
    campaign.share = math.ceil(campaign.planned / places)
    if seats := seats or crowd_seats(campaign):
        campaign.batches = len(seats)
        campaign.crowd_batches = math.ceil(sum(seats) / places)
        campaign.share = math.ceil(campaign.planned * campaign.crowd_batches / sum(seats))
    campaign.save(update_fields=["share", "batches", "crowd_batches"])


def crowd_seats(campaign: Campaign) -> list[int]:
    """The number of seats in each batch, if the work is divided among a crowd."""
    batches = campaign.items.filter(page=0).values_list("batch", "seats").distinct()
    return [seats for _, seats in batches] if campaign.crowd_size else []
