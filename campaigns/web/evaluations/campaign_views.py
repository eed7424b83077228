"""Drafting, launching and following the campaigns of all of an evaluation's test sets."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from django.contrib import messages
from django.db.models import QuerySet
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns import deleting
from campaigns.collecting.progress import Progress, filled_seats, progress
from campaigns.evaluations.planning import launch_all, save_drafts
from campaigns.models import Campaign, Evaluation, Participant
from campaigns.planning.drafts import workload_of
from campaigns.planning.workload import Workload
from campaigns.protocols import protocols
from campaigns.results.wording import abridged, count
from campaigns.web.evaluations.campaign_form import CampaignsForm
from campaigns.web.planning import review
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.web.previews import prefixed

_RUNNING = (Campaign.State.OPEN, Campaign.State.PAUSED)


@dataclass(frozen=True)
class _Plan:
    campaign: Campaign
    seen: str  # So that nothing is launched but what the page showed.
    load: Workload


@dataclass
class _Work:
    """One rater's, in the running campaigns."""

    rater: Participant
    campaigns: int = 0
    done: int = 0
    left: int = 0


def campaigns_of(evaluation: Evaluation) -> QuerySet[Campaign]:
    campaigns = Campaign.objects.filter(testset__inclusions__evaluation=evaluation)
    return campaigns.select_related("testset").order_by("testset__inclusions__pk", "-pk")


def overview(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk)
    campaigns = campaigns_of(evaluation)
    running: list[tuple[Campaign, Progress]] = [
        (campaign, progress(campaign)) for campaign in campaigns.filter(state__in=_RUNNING)
    ]
    context: dict[str, object] = {
        "running": running,
        "filled": sum(own.filled for _, own in running),
        "planned": sum(own.planned for _, own in running),
        "raters": _by_rater(campaigns.filter(state__in=_RUNNING)),
    }
    if "HX-Request" not in request.headers:
        closed = campaigns.filter(state=Campaign.State.CLOSED)
        filled = filled_seats(closed)
        plans = list(_plans(campaigns))
        context |= {
            "closed": [(campaign, filled[campaign.pk]) for campaign in closed],
            "plans": plans,
            "total": Workload([], 0, 0, **_totals(plans)),
        }
    return show(request, "campaigns/evaluations/campaigns.html#live", evaluation, **context)


def _plans(campaigns: QuerySet[Campaign]) -> Iterator[_Plan]:
    for draft in campaigns.filter(state=Campaign.State.DRAFT):
        yield _Plan(draft, review.plan_fingerprint(draft), workload_of(draft))


def _totals(plans: list[_Plan]) -> dict[str, Any]:
    names = ("items", "assignments", "seconds", "spared", "anchors")
    return {name: sum(getattr(plan.load, name) for plan in plans) for name in names}


def _by_rater(campaigns: QuerySet[Campaign]) -> list[_Work]:
    """Only the project's raters are known to be the same in two campaigns."""
    work: dict[int, _Work] = {}
    raters = Participant.objects.filter(campaign__in=campaigns, person__isnull=False)
    for rater in raters.filter(revoked=False, excluded=False).select_related("person"):
        own = work.setdefault(rater.person_id or 0, _Work(rater))
        own.campaigns += 1
        own.done += rater.done
        own.left += rater.screens_left
        if rater.last_seen and (not own.rater.last_seen or rater.last_seen > own.rater.last_seen):
            own.rater = rater
    return sorted(work.values(), key=lambda own: -own.left)


def new_campaigns(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk, edit=True)
    if not evaluation.inclusions.exists():
        raise InputError("This evaluation has no test sets left. Choose some in its settings.")
    if not (protocol := protocols().get(request.GET.get("protocol", ""))):
        template, offered = "campaigns/planning/choose_protocol.html", protocols().values()
        return show(request, template, evaluation, protocols=offered)
    form = CampaignsForm(request.POST or None, evaluation, protocol)
    if form.is_valid():
        with errors_on(form):
            drafts = form.drafts()
            saved = save_drafts(drafts, reuse=form.cleaned_data.get("reuses", False))
            changed = {campaign.testset_id for campaign in saved}
            if same := abridged(d.testset for d in drafts if d.testset.pk not in changed):
                messages.info(request, f"The systems have the same texts on {same}: no campaign.")
            return redirect("evaluation-campaigns", pk)
    return show(request, "campaigns/evaluations/new_campaigns.html", evaluation, form=form)


@acts_on(Evaluation, lambda evaluation: redirect("evaluation-campaigns", evaluation.pk))
def act_on_drafts(request: HttpRequest, evaluation: Evaluation) -> None:
    """Launch or discard those that the page listed."""
    seen = prefixed(request.POST, "seen-")
    drafts = campaigns_of(evaluation).filter(state=Campaign.State.DRAFT)
    listed = [draft for draft in drafts if str(draft.pk) in seen]
    if not listed:
        raise InputError("These drafts were launched or discarded meanwhile.")
    for draft in listed:
        if review.changes_since(seen[str(draft.pk)], draft):
            raise InputError(f"“{draft}” changed after you opened this page. Check it again.")
    if "discard" in request.POST:
        for draft in listed:
            deleting.delete_draft(draft)
        messages.success(request, f"Discarded {count(len(listed), 'draft')}.")
        return
    launch_all(listed)
    then = "The project’s raters find them under their personal links."
    messages.success(request, f"Launched {count(len(listed), 'campaign')}. {then}")
