"""The link that crowd workers come in by, and the researcher's control of it."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse, StreamingHttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from campaigns.collecting import crowd
from campaigns.models import Campaign
from campaigns.web.crowd.forms import LimitForm, WorkerForm, worker_id_in
from campaigns.web.rating.languages import raters_language, render_for_rater
from campaigns.web.rating.views import gone
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on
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
    context = {"worker": worker, "refusal": refusal}
    with raters_language(request, campaign):
        return render_for_rater(request, "campaigns/rating/door.html", context)


@acts_on(Campaign)
def manage(request: HttpRequest, campaign: Campaign) -> None:
    form = LimitForm(request.POST)
    if request.POST.get("action") == "replace":
        crowd.replace_link(campaign)
    else:
        crowd.set_limit(campaign, form.cleaned_data["limit"] if form.is_valid() else -1)


def codes(request: HttpRequest, pk: int) -> StreamingHttpResponse:
    """Who finished, for approving the workers' claims on the platform."""
    campaign = fetch(request.user, Campaign, pk, edit=True)
    workers = campaign.participants.filter(is_crowd=True)
    rows = [(w.name, w.code, w.done, round(w.seconds), w.practice_misses) for w in workers]
    header = ["worker", "code", "items", "seconds", "practice_misses"]
    return attachment("workers.csv", CSV_TYPE, write_csv(header, rows))
