"""A campaign's own page: the plan before launch, the raters and their progress after it."""

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse

from campaigns.collecting import crowd, raters
from campaigns.collecting.progress import progress
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Participant
from campaigns.planning import launch
from campaigns.planning.drafts import workload_of
from campaigns.planning.workload import shares_of
from campaigns.web.people.forms import AddRatersForm
from campaigns.web.progress.forms import CapForm
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.files.spreadsheet import CSV_TYPE, write_csv
from mtcore.testsets.downloads import attachment

_SHARES_ON_A_PAGE = 50


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=request.method == "POST")
    if campaign.is_imported:
        by_name = campaign.participants.order_by("name")
        return show(request, "campaigns/imports/imported.html", campaign, raters=by_name)
    if campaign.state == Campaign.State.DRAFT:
        return _plan(request, campaign)
    form = AddRatersForm(request.POST or None, campaign)
    if form.is_valid():
        with errors_on(form):
            raters.add(campaign, form.cleaned_data["raters"], form.cleaned_data["people"])
            return redirect(campaign)
    context: dict[str, object] = {"progress": progress(campaign), "form": form}
    context["raters"] = campaign.participants.all()
    if campaign.crowd_size:
        context["crowd"] = _crowd(request, campaign)
    return show(request, "campaigns/progress/overview.html#live", campaign, **context)


def _crowd(request: HttpRequest, campaign: Campaign) -> dict[str, object]:
    workers = crowd.workers(campaign)
    return {
        "url": request.build_absolute_uri(reverse("crowd-door", args=[campaign.crowd_token])),
        "joined": workers.count(),
        "finished": workers.exclude(code="").count(),
    }


def _plan(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    load = workload_of(campaign)
    problem = load.problem
    try:
        launch.count_practice_items(campaign)
    except InputError as error:
        problem = problem or str(error)
    shares = shares_of(campaign, load)
    page = Paginator(shares.named, _SHARES_ON_A_PAGE).get_page(request.GET.get("page"))
    context = {"load": load, "problem": problem, "shares": shares, "page": page}
    return show(request, "campaigns/planning/plan.html", campaign, **context)


@acts_on(Campaign)
def change_state(request: HttpRequest, campaign: Campaign) -> None:
    state = request.POST.get("state", "")
    # Only an older tab offers Pause on a closed campaign. The API may ask for it on purpose.
    if state == Campaign.State.PAUSED and campaign.state == Campaign.State.CLOSED:
        raise InputError("This campaign was closed meanwhile, and stays closed.")
    set_state(campaign, state)


def links(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """Every link at once, for a mail merge."""
    campaign = fetch(request.user, Campaign, pk, edit=True)
    active = campaign.participants.filter(revoked=False)
    rows = [(rater.name, request.build_absolute_uri(rater.get_absolute_url())) for rater in active]
    return attachment("links.csv", CSV_TYPE, write_csv(["rater", "link"], rows))


def rater(request: HttpRequest, pk: int) -> HttpResponse:
    rater = fetch(request.user, Participant, pk, edit=True)
    campaign = rater.campaign
    action = None if campaign.is_imported else request.POST.get("action")
    form = CapForm(request.POST if action == "cap" else None, initial={"cap": rater.cap})
    if action == "revoke":
        raters.revoke(rater)
    elif action == "renew":
        raters.renew_link(rater)
    elif form.is_valid():
        raters.set_cap(rater, form.cleaned_data["cap"])
    else:
        return show(request, "campaigns/progress/rater.html", campaign, rater=rater, form=form)
    return redirect(campaign)
