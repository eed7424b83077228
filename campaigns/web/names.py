"""A campaign's name as the member who asks may see it, for templates and for the API."""

from typing import Any

from django import template

from campaigns.collecting.blind_names import BlindNames
from campaigns.models import Campaign
from evalsite.accounts.access import project_of, rights
from evalsite.accounts.models import Project

register = template.Library()


@register.filter
def name_for(campaign: Campaign, request: Any) -> str:
    """`{{ campaign|name_for:request }}`, on every page that a coordinator can open."""
    names = blind_names(campaign, request)
    return names.of(campaign) if names else campaign.name


def blind_names(holder: Campaign | Project, request: Any) -> BlindNames | None:
    """None for those who may see the systems. A list of campaigns asks once for each project."""
    known = vars(request).setdefault("blind_names", {})
    pk = holder.pk if isinstance(holder, Project) else holder.project_id
    if pk not in known:
        sees_systems = rights(request.user, project_of(holder))["can_see_results"]
        known[pk] = None if sees_systems else BlindNames(pk)
    return known[pk]
