"""What a campaign's or a project's raters have done, for paying them."""

from django.conf import settings
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect
from django.views.decorators.http import require_safe

from campaigns.collecting.workload import sheet
from campaigns.models import Campaign
from campaigns.web.workload import files
from campaigns.web.workload.forms import SheetForm
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show
from evalsite.common import pool

_PAGE = 100


@require_safe
def of_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, coordinators=True)
    if campaign.is_imported or campaign.state == Campaign.State.DRAFT:
        return redirect(campaign)
    return _page(request, campaign)


@require_safe
def of_project(request: HttpRequest, pk: int) -> HttpResponse:
    return _page(request, fetch(request.user, Project, pk, coordinators=True))


@require_safe
def download(request: HttpRequest, pk: int, file: files.SheetFile) -> HttpResponseBase:
    holder = file.fetch_holder(request.user, pk)
    form = SheetForm(request.GET)
    if not form.is_valid():
        return _page(request, holder)
    return files.download(file, form.query_for(holder, request))


def _page(request: HttpRequest, holder: Campaign | Project) -> HttpResponse:
    form = SheetForm(request.GET)
    context = {"form": form, "time_zone": settings.TIME_ZONE}
    if form.is_valid():
        query = form.query_for(holder, request)
        found = pool.run(sheet, query, size=query.size())
        page = Paginator(found.payees, _PAGE).get_page(request.GET.get("page"))
        context |= {"query": query, "total": found.work, "page": page}
    template = f"campaigns/workload/{holder._meta.model_name}.html"
    return show(request, template, holder, **context)
