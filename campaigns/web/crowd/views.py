"""The link that crowd workers come in by, and the researcher's control of it."""

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.cache import never_cache

from campaigns.collecting import crowd
from campaigns.models import Campaign, Participant
from campaigns.results.wording import count
from campaigns.web.crowd.forms import LimitForm, WorkerForm, worker_id_in
from campaigns.web.rating.languages import raters_language, render_for_rater
from campaigns.web.rating.views import gone
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on
from evalsite.common.errors import InputError
from evalsite.common.stale_forms import changed_since, fingerprint
from mtcore.files.spreadsheet import CSV_TYPE, write_csv
from mtcore.testsets.downloads import attachment


@login_not_required
@never_cache
def door(request: HttpRequest, token: str) -> HttpResponse:
    """Only a click takes a place, so that a platform's preview of the link does not."""
    campaign = Campaign.objects.filter(crowd_token=token, crowd_size__gt=0).first()
    if campaign is None:
        return gone(request)
    form = WorkerForm(request.POST or None)
    refusal = "malformed" if form.errors else ""
    if form.is_valid():
        try:
            return redirect(crowd.join(campaign, form.cleaned_data["worker"]))
        except crowd.Full:
            refusal = "full"
        except crowd.IdTaken:
            refusal = "taken"
    worker = request.POST.get("worker") or worker_id_in(request.GET)
    admits = campaign.state == Campaign.State.OPEN and crowd.has_room(campaign)
    context = {"worker": worker, "refusal": refusal, "admits": admits, "state": campaign.state}
    with raters_language(request, campaign):
        return render_for_rater(request, "campaigns/rating/door.html", context)


def crowd_facts(request: HttpRequest, campaign: Campaign) -> dict[str, object]:
    """For the Progress page."""
    workers = crowd.workers(campaign)
    return {
        "url": request.build_absolute_uri(reverse("crowd-door", args=[campaign.crowd_token])),
        "joined": workers.count(),
        "finished": workers.exclude(code="").count(),
        "seen": fingerprint(_on_the_card(campaign)),
    }


def _on_the_card(campaign: Campaign) -> dict[str, object]:
    return {"link": campaign.crowd_token, "limit": campaign.crowd_limit}


@acts_on(Campaign, coordinators=True)
def manage(request: HttpRequest, campaign: Campaign) -> None:
    changed = changed_since(request.POST.get("seen", ""), _on_the_card(campaign))
    if request.POST.get("action") == "replace":
        if "link" in changed:
            raise InputError("The crowd link was replaced meanwhile, and was not replaced again.")
        crowd.replace_link(campaign)
        messages.success(request, "The crowd link is replaced. Put the new one on the platform.")
        return
    form = LimitForm(request.POST)
    limit = form.cleaned_data["limit"] if form.is_valid() else -1
    if "limit" in changed and limit != campaign.crowd_limit:
        raise InputError(f"The maximum was set to {campaign.crowd_limit:,} meanwhile, and stays.")
    crowd.set_limit(campaign, limit)
    messages.success(request, f"The crowd link admits at most {count(limit, 'worker')}.")


def codes(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """Who finished, for approving the workers' claims on the platform."""
    campaign = fetch(request.user, Campaign, pk, edit=True, coordinators=True)
    workers = campaign.participants.filter(is_crowd=True)
    header = ["worker", "code", "items", "seconds", "practice_misses"]  # `items` are screens.
    header += ["source_words", "flagged", "excluded"]
    return attachment("workers.csv", CSV_TYPE, write_csv(header, map(_claim, workers)))


def _claim(worker: Participant) -> list[str | int]:
    work = [worker.done, round(worker.seconds), worker.practice_misses, worker.words]
    return [worker.name, worker.code, *work, worker.flagged, int(worker.excluded)]
