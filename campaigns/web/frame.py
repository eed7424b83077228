from typing import Any

from django.http import HttpRequest

from campaigns.models import Campaign
from evalsite.accounts.access import project_context


def campaign_context(request: HttpRequest, campaign: Campaign) -> dict[str, Any]:
    """What the frame around a campaign's pages needs."""
    return project_context(request, campaign.project) | {"campaign": campaign}
