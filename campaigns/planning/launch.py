"""Launching, pausing and closing a campaign."""

from collections.abc import Iterable

from django.db import transaction
from django.db.models import F, Max
from django.utils import timezone

from campaigns.models import Campaign
from campaigns.planning.batches import Batch
from campaigns.planning.planner import Planner
from campaigns.planning.shares import update_share
from campaigns.planning.storing import store_batches
from evalsite.common.errors import InputError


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
    added = store_batches(campaign.pk, batches, first)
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


def count_practice_items(campaign: Campaign) -> int:
    """The number of practice items. Each must have an answer that fits the present settings."""
    items = list(campaign.tutorial.all())
    for number, practice in enumerate(items, 1):
        try:
            practice.read_answer(practice.expected or {})
        except InputError:
            raise InputError(f"Practice item {number} needs its expected answer.") from None
    return len(items)
