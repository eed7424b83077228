"""Whom to trust: every rater's checks, their profile, and excluding them from the results."""

from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns.collecting import raters
from campaigns.models import Campaign, Participant
from campaigns.results.cache import ResultsQuery
from campaigns.results.figures import Results
from campaigns.results.sections.exclusions import changes
from campaigns.results.stats.effort import Translator
from campaigns.results.stats.quality import Rater
from campaigns.results.wording import count
from campaigns.web import rater_lists
from campaigns.web.quality.forms import ExclusionForm, ProfileForm
from campaigns.web.results.views import polls_in_vain, with_results
from campaigns.web.share_changes import on_share
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on


def all_raters(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=request.method == "POST")
    if request.method == "POST":
        given = request.POST.get("failed", "").split()
        ids = [int(text) for text in given if text.isdecimal() and len(text) < 10]
        excluded = raters.exclude_failed(campaign, ids)
        messages.success(request, f"Excluded {count(excluded, 'rater')}.")
        return redirect("rater-quality", pk)
    context = with_results(request, ResultsQuery(campaign))
    if polls_in_vain(request, context):
        return HttpResponse(status=204)
    checks = _checks(context["found"])
    failing = {name for name, own in checks.items() if own.passed is False}
    flagged = {name for name, own in checks.items() if isinstance(own, Rater) and own.flags}
    rows = [(rater, checks.get(rater.name)) for rater in campaign.participants.all()]
    rows.sort(key=lambda row: (row[0].name not in failing, row[0].name not in flagged))
    failed = [rater.pk for rater, _ in rows if rater.name in failing and not rater.excluded]
    wanted = set(rater_lists.searched(request, ((rater.pk, rater.name) for rater, _ in rows)))
    pages = Paginator([row for row in rows if row[0].pk in wanted], rater_lists.PAGE)
    context |= {"page": pages.get_page(request.GET.get("page")), "failed": failed}
    context["has_excluded_failures"] = len(failed) < len(failing)
    context["has_search"] = len(rows) >= rater_lists.FEWEST_FOR_SEARCH
    return show(request, "campaigns/quality/raters.html", campaign, **context)


def one_rater(request: HttpRequest, pk: int) -> HttpResponse:
    rater = fetch(request.user, Participant, pk, edit=request.method == "POST")
    action = request.POST.get("action")
    known = raters.profile_of(rater)
    profile = ProfileForm(request.POST if action == "profile" else None, initial=known)
    reason = ExclusionForm(request.POST if action == "exclude" else None)
    if done := _act(rater, action, profile, reason):
        messages.success(request, done)
        return redirect("rater-quality", rater.campaign_id)
    campaign = rater.campaign
    context = with_results(request, ResultsQuery(campaign), ResultsQuery(campaign, toggled=pk))
    if polls_in_vain(request, context):
        return HttpResponse(status=204)
    own = _checks(context["found"]).get(rater.name)
    context |= {"rater": rater, "own": own, "profile": profile, "reason": reason}
    if len(context["found"]) == 2 and (own or rater.excluded):
        now, then = context["found"]
        context["effect"], context["part"] = changes(now.figures, then.figures, ("now", "then"))
    return show(request, "campaigns/quality/rater.html", campaign, **context)


def _act(
    rater: Participant, action: str | None, profile: ProfileForm, reason: ExclusionForm
) -> str:
    if action == "include":
        left = rater.screens_left
        raters.include(rater)
        return f"The ratings of {rater} count again.{on_share(rater, left)}"
    if reason.is_valid():
        if rater.excluded:
            return f"{rater} was excluded meanwhile, with the reason “{rater.exclusion_reason}”."
        raters.exclude(rater, reason.cleaned_data["reason"])
        return f"{rater} is excluded from the results. The ratings are kept."
    if profile.is_valid():
        with errors_on(profile):
            raters.set_profile(rater, **profile.cleaned_data)
            return f"Saved the profile of {rater}."
    return ""


def _checks(found: list[Results]) -> dict[str, Rater | Translator]:
    return {own.name: own for own in found[0].figures.raters} if found else {}
