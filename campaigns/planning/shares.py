"""Adding raters, and dividing a campaign's work among them."""

import math
from collections.abc import Collection, Iterable

from django.db import transaction

from campaigns.models import Campaign, Participant
from campaigns.people.choosing import places_for
from campaigns.people.names import checked_name, name_key
from evalsite.common.errors import InputError

MOST_RATERS = 5000


def checked_names(
    names: Iterable[str], existing: Collection[str] = (), people: Collection[int] = ()
) -> list[str]:
    """The typed names. They are added to the `existing` ones, with some of the project's raters."""
    names = [checked_name(name, "raters") for name in names if name.strip()]
    if not (names or people) or len(existing) + len(names) + len(people) > MOST_RATERS:
        raise InputError(f"A campaign has 1 to {MOST_RATERS:,} raters.", "raters")
    taken = set(map(name_key, existing))
    for name in names:
        if name_key(name) in taken:
            raise InputError(f"Two raters are named {name}.", "raters")
        taken.add(name_key(name))
    return names


def add_raters(
    campaign: Campaign, names: list[str], people: Collection[int] = ()
) -> list[Participant]:
    """`people` are ids of the project's raters. A name is never taken for one of them."""
    campaign.check_rated_here()
    with transaction.atomic():
        Campaign.objects.select_for_update(no_key=True).filter(pk=campaign.pk).first()
        existing = list(campaign.participants.only("name", "person", "campaign"))
        names = checked_names(names, [rater.name for rater in existing], people)
        typed = [Participant(campaign=campaign, name=name) for name in names]
        added = [*places_for(campaign, people, [*existing, *typed]), *typed]
        for rater in added:
            rater.cap = campaign.cap
        Participant.objects.bulk_create(added)
    update_share(campaign)
    return added


def update_share(campaign: Campaign) -> None:
    campaign.refresh_from_db(fields=["planned"])
    campaign.share = math.ceil(campaign.planned / max(campaign.places, campaign.raters_per_item))
    campaign.save(update_fields=["share"])
