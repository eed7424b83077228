"""A campaign's own page: the plan before launch, the raters and their progress after it."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect

from campaigns.collecting import raters, redealing
from campaigns.collecting.progress import progress
from campaigns.collecting.states import meanwhile, set_state
from campaigns.models import Campaign, Participant
from campaigns.planning import launch
from campaigns.planning.drafts import workload_of
from campaigns.planning.workload import shares_of
from campaigns.results.wording import abridged, count
from campaigns.web import rater_lists
from campaigns.web.crowd.views import crowd_facts
from campaigns.web.people.forms import AddRatersForm
from campaigns.web.planning.review import plan_fingerprint
from evalsite.accounts.access import fetch, rights
from evalsite.accounts.pages import acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.files.spreadsheet import CSV_TYPE, write_csv
from mtcore.testsets.downloads import attachment
from mtcore.testsets.media.storing import count_missing


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=request.method == "POST", coordinators=True)
    if campaign.is_imported or campaign.state == Campaign.State.DRAFT:
        return _without_progress(request, campaign)
    form = AddRatersForm(request.POST or None, campaign)
    if form.is_valid():
        with errors_on(form):
            added = raters.add(campaign, form.cleaned_data["raters"], form.cleaned_data["people"])
            messages.success(request, _on_newcomers(campaign, added))
            return redirect(campaign)
    context = {
        "form": form,
        "progress": progress(campaign),
        "excluded": campaign.participants.filter(excluded=True, done__gt=0).count(),
        "page": rater_lists.page_of_raters(request, campaign),
        "groups": rater_lists.groups_of(campaign),
        "has_search": campaign.participants.count() >= rater_lists.FEWEST_FOR_SEARCH,
        "crowd": crowd_facts(request, campaign) if campaign.crowd_size else None,
    }
    return show(request, "campaigns/progress/overview.html#live", campaign, **context)


def _on_newcomers(campaign: Campaign, added: list[Participant]) -> str:
    text = f"Added {abridged(added)}."
    if campaign.state == Campaign.State.CLOSED:
        return f"{text} The campaign is closed, so they get no work unless it is reopened."
    idle = campaign.participants.filter(pk__in=[rater.pk for rater in added], screens_left=0)
    if campaign.dealing == Campaign.Dealing.SHARES and idle.exists():
        text += (
            f" No screens were free for {abridged(idle)}. To give them some, choose Manage beside"
            " another rater, and move a part of that share."
        )
    return text


def _without_progress(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    if not rights(request.user, campaign.project)["can_see_results"]:
        return show(request, "campaigns/progress/no_progress.html", campaign)
    if campaign.is_imported:
        by_name = campaign.participants.order_by("name")
        return show(request, "campaigns/imports/imported.html", campaign, raters=by_name)
    seen = plan_fingerprint(campaign)  # First, so that it is never newer than the page.
    load = workload_of(campaign)
    problem = load.problem
    try:
        launch.check_ready(campaign)
    except InputError as error:
        problem = problem or str(error)
    shares = shares_of(campaign, load)
    page = Paginator(shares.named, rater_lists.PAGE).get_page(request.GET.get("page"))
    context = {"load": load, "problem": problem, "shares": shares, "page": page, "seen": seen}
    if campaign.settings.against == "source":
        context["missing_media"] = count_missing(campaign.rated_testset)
    return show(request, "campaigns/planning/plan.html", campaign, **context)


@acts_on(Campaign)
def change_state(request: HttpRequest, campaign: Campaign) -> None:
    """An older page can close a campaign, but cannot undo what a colleague has done since."""
    wanted, found = request.POST.get("state", ""), campaign.state
    # Only an open campaign offers Pause. The API may ask for it on a closed one on purpose.
    seen = request.POST.get("seen", Campaign.State.OPEN if wanted == Campaign.State.PAUSED else "")
    set_state(campaign, wanted, seen="" if wanted == Campaign.State.CLOSED else seen)
    if seen and seen != found:
        then = ", so there was nothing to do." if found == wanted else f". It is {wanted} now."
        messages.info(request, meanwhile(found) + then)


@acts_on(Campaign)
def deal_flagged(request: HttpRequest, campaign: Campaign) -> None:
    if dealt := redealing.deal_flagged(campaign):
        messages.success(request, f"Dealt {count(dealt, 'flagged screen')} again.")
    else:
        messages.info(request, "No flagged screen is left: they were revised or dealt meanwhile.")


def links(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """Every link at once, for a mail merge."""
    campaign = fetch(request.user, Campaign, pk, edit=True, coordinators=True)
    active = campaign.participants.filter(revoked=False)
    rows = [(rater.name, request.build_absolute_uri(rater.get_absolute_url())) for rater in active]
    return attachment("links.csv", CSV_TYPE, write_csv(["rater", "link"], rows))
