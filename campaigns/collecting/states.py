"""Pausing, closing and reopening a launched campaign."""

from campaigns.collecting.redealing import settle
from campaigns.models import Campaign
from evalsite.common.errors import InputError


def set_state(campaign: Campaign, state: str, seen: str = "") -> None:
    """With `seen`, it is refused if the campaign has gone into a third state since."""
    campaign.check_rated_here()
    if campaign.is_partly_deleted:
        raise InputError("This campaign is partly deleted, so it stays closed. Delete it again.")
    launched = Campaign.objects.filter(pk=campaign.pk).exclude(state=Campaign.State.DRAFT)
    allowed = (Campaign.State.OPEN, Campaign.State.PAUSED, Campaign.State.CLOSED)
    if state not in allowed or not (found := launched.first()):
        raise InputError("Only a launched campaign can be paused, resumed or closed.")
    if not launched.filter(state__in=(seen, state) if seen else allowed).update(state=state):
        found.refresh_from_db(fields=["state"])
        raise InputError(f"{meanwhile(found.state)}, and stays {found.state}.")
    campaign.state = state
    if state == Campaign.State.OPEN:
        settle(campaign)  # Raters may have been excluded while it was closed.


def meanwhile(state: str) -> str:
    change = "opened again" if state == Campaign.State.OPEN else state
    return f"This campaign was {change} meanwhile"
