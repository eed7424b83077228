"""Writing a tutorial. The researcher gives each expected answer on the rater's own screen."""

import json

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.middleware.csrf import get_token
from django.shortcuts import redirect
from django.urls import reverse

from campaigns.collecting import blinding, tutorial
from campaigns.models import Campaign, Practice
from campaigns.web.rating.views import rater_page
from campaigns.web.tutorial.forms import PracticeForm
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import action_view, acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on


def items(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=request.method == "POST")
    form = PracticeForm(request.POST or None, campaign=campaign)
    if form.is_valid():
        with errors_on(form):
            return redirect("practice", tutorial.add_practice(campaign, form.practice()).pk)
    return show(request, "campaigns/tutorial/tutorial.html", campaign, form=form)


@acts_on(Campaign, lambda campaign: redirect("tutorial", campaign.pk))
def require(request: HttpRequest, campaign: Campaign) -> None:
    tutorial.set_required(campaign, request.POST.get("required") == "yes")


def expected_answer(request: HttpRequest, pk: int) -> HttpResponse:
    practice = fetch(request.user, Practice, pk, edit=request.method == "POST")
    if request.method == "POST":
        return _save_answer(request, practice)
    back = reverse("tutorial", args=[practice.campaign_id])
    item = blinding.practice_for_rater(practice, 1) | {"answer": practice.expected}
    author = {"url": request.path, "csrf": get_token(request), "back": back}
    config = {"preview": [item], "author": author, "byDocument": False}
    return rater_page(request, practice.campaign, config, back=back)


remove = action_view(
    Practice, tutorial.remove_practice, lambda item: redirect("tutorial", item.campaign_id)
)


def _save_answer(request: HttpRequest, practice: Practice) -> HttpResponse:
    try:
        answer = json.loads(request.POST.get("answer", ""))
        tutorial.set_expected(practice, answer if isinstance(answer, dict) else {})
    except (InputError, ValueError, RecursionError) as error:
        return JsonResponse({"detail": str(error)}, status=400)
    return HttpResponse(status=204)
