"""Finding a few of a campaign's raters among thousands."""

from collections.abc import Iterable

from django.core.paginator import Page, Paginator
from django.db.models import F, Q
from django.http import HttpRequest

from campaigns.models import Campaign, Participant
from campaigns.people.names import name_key

PAGE = 50
FEWEST_FOR_SEARCH = 16

_AT_WORK = Q(revoked=False, excluded=False)
_HAS_SCREENS = Q(screens_left__gt=0) | Q(quota__gt=F("done"), code="")
_GROUPS = {
    "unstarted": ("Not started", _AT_WORK & Q(done=0)),
    "unfinished": ("With screens left", _AT_WORK & _HAS_SCREENS),
    "stopped": ("Revoked or excluded", ~_AT_WORK),
}


def searched(request: HttpRequest, names: Iterable[tuple[int, str]]) -> list[int]:
    """The ids whose names hold what was typed. SQLite would ignore the case of ASCII alone."""
    wanted = name_key(request.GET.get("q", ""))
    return [pk for pk, name in names if not wanted or wanted in name_key(name)]


def groups_of(campaign: Campaign) -> dict[str, str]:
    """In a pool nobody has screens of their own left."""
    has_shares = campaign.dealing == Campaign.Dealing.SHARES or campaign.crowd_size
    return {key: label for key, (label, _) in _GROUPS.items() if has_shares or key != "unfinished"}


def page_of_raters(request: HttpRequest, campaign: Campaign) -> Page[Participant]:
    """Only the names of the other raters are read."""
    _, group = _GROUPS.get(request.GET.get("show", ""), ("", Q()))
    ids = searched(request, campaign.participants.filter(group).values_list("pk", "name"))
    page = Paginator(ids, PAGE).get_page(request.GET.get("page"))
    raters = list(campaign.participants.filter(pk__in=page.object_list))
    return Page(raters, page.number, page.paginator)  # type: ignore[arg-type]
