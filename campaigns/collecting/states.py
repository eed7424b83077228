"""Pausing, closing and reopening a launched campaign."""

from campaigns.collecting.redealing import settle
from campaigns.models import Campaign
from evalsite.common.errors import InputError


def set_state(campaign: Campaign, state: str) -> None:
    campaign.check_rated_here()
    if campaign.is_partly_deleted:
        raise InputError("This campaign is partly deleted, so it stays closed. Delete it again.")
    launched = Campaign.objects.filter(pk=campaign.pk).exclude(state=Campaign.State.DRAFT)
    allowed = (Campaign.State.OPEN, Campaign.State.PAUSED, Campaign.State.CLOSED)
    if state not in allowed or not launched.update(state=state):
        raise InputError("Only a launched campaign can be paused, resumed or closed.")
    campaign.state = state
    if state == Campaign.State.OPEN:
        settle(campaign)  # Raters may have been excluded while it was closed.
