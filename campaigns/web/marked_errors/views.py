from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, QueryDict

from campaigns.models import Campaign
from campaigns.results.cache import computed_for
from campaigns.results.marked_outputs import marked_outputs
from campaigns.web.marked_errors.forms import ErrorFilter, menus_for
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show

_OUTPUTS_ON_A_PAGE = 20


def marked_errors(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk)
    context = computed_for(campaign, _one_page, request.GET.urlencode())
    context["form"] = ErrorFilter(request.GET, context["menus"])
    return show(request, "campaigns/marked_errors/marked_errors.html", campaign, **context)


def _one_page(campaign: Campaign, query: str) -> dict[str, Any]:
    """This runs in the pool, and sends back only the outputs that are shown."""
    outputs = marked_outputs(campaign)
    menus = menus_for(outputs)
    form = ErrorFilter(QueryDict(query), menus)
    chosen = form.chosen(outputs, higher_is_better=campaign.protocol.higher_is_better)
    page = Paginator(range(len(chosen)), _OUTPUTS_ON_A_PAGE).get_page(form.data.get("page"))
    return {"menus": menus, "page": page, "outputs": [chosen[index] for index in page]}
