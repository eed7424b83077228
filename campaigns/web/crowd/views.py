"""The link that crowd workers come in by, and the researcher's control of it."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from campaigns.collecting import crowd
from campaigns.models import Campaign
from campaigns.web.crowd.forms import LimitForm, WorkerForm, worker_id_in
from campaigns.web.rating.languages import raters_language, render_for_rater
from campaigns.web.rating.views import gone
from evalsite.accounts.access import fetch
from evalsite.common.forms import errors_as_messages
from mtcore.files.spreadsheet import write_csv


@login_not_required
@never_cache
def door(request: HttpRequest, token: str) -> HttpResponse:
    """Only a click takes a place, so that a platform's preview of the link does not."""
    campaign = Campaign.objects.filter(crowd_token=token, crowd_size__gt=0).first()
    if campaign is None:
        return gone(request)
    form, refusal = WorkerForm(request.POST or None), ""
    if form.is_valid():
        try:
            return redirect(crowd.join(campaign, form.cleaned_data["worker"]))
        except crowd.Full:
            refusal = "full"
        except crowd.IdTaken:
            refusal = "taken"
    worker = request.POST.get("worker") or worker_id_in(request.GET)
    context = {"worker": worker, "refusal": refusal or ("malformed" if form.errors else "")}
    with raters_language(request, campaign):
        return render_for_rater(request, "campaigns/rating/door.html", context)


@require_POST
def manage(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=True)
    form = LimitForm(request.POST)
    with errors_as_messages(request):
        if request.POST.get("action") == "replace":
            crowd.replace_link(campaign)
        else:
            crowd.set_limit(campaign, form.cleaned_data["limit"] if form.is_valid() else -1)
    return redirect(campaign)


def codes(request: HttpRequest, pk: int) -> HttpResponse:
    """Who finished, for approving the workers' claims on the platform."""
    campaign = fetch(request.user, Campaign, pk, edit=True)
    workers = campaign.participants.filter(is_crowd=True)
    rows = [(w.name, w.code, w.done, round(w.seconds), w.practice_misses) for w in workers]
    return HttpResponse(
        write_csv(["worker", "code", "items", "seconds", "practice_misses"], rows),
        content_type="text/csv; charset=utf-8",
        headers={"Content-Disposition": 'attachment; filename="workers.csv"'},
    )
