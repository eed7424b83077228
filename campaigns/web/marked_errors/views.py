from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from campaigns.models import Campaign
from campaigns.results.marked_outputs import marked_outputs
from campaigns.web.frame import campaign_context
from campaigns.web.marked_errors.forms import ErrorFilter
from evalsite.accounts.access import fetch

_OUTPUTS_ON_A_PAGE = 20


def marked_errors(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk)
    outputs = marked_outputs(campaign)
    form = ErrorFilter(request.GET, outputs)
    chosen = form.chosen(higher_is_better=campaign.protocol.measure.higher_is_better)
    page = Paginator(chosen, _OUTPUTS_ON_A_PAGE).get_page(request.GET.get("page"))
    context = campaign_context(request, campaign)
    context |= {"form": form, "page": page, "has_ratings": bool(outputs)}
    return render(request, "campaigns/marked_errors/marked_errors.html", context)
