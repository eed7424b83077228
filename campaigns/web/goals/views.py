"""A goal's page: what is decided, what is still open, and the planner's log."""

from datetime import timedelta
from itertools import pairwise
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect
from django.utils import timezone

from campaigns.collecting.progress import filled_in
from campaigns.goals import steering
from campaigns.goals.spending import hours_worked
from campaigns.models import Campaign, Decision, Goal, Judgement
from campaigns.web.goals.api import GoalStateSerializer
from campaigns.web.goals.forms import ChangeGoalForm
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on

_LATEST_DECISIONS = 12
_PATIENCE = timedelta(minutes=1)


def goal_page(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=request.method == "POST")
    goal = get_object_or_404(Goal, campaign=campaign)
    if campaign.state == Campaign.State.DRAFT:
        return redirect(campaign)

    current = {"budget": goal.budget, "hours": goal.hours, "stops": goal.stops}
    form = ChangeGoalForm(request.POST or None, initial=current)
    if form.is_valid():
        with errors_on(form):
            steering.change_goal(goal, **form.cleaned_data)
            messages.success(request, "The plan follows the new settings.")
            return redirect("goal", pk)
    context = _standing(goal)
    context["is_behind"] = steering.has_news(goal) and _has_waited(goal)
    return show(request, "campaigns/goals/goal.html#live", campaign, form=form, **context)


def log(request: HttpRequest, pk: int) -> HttpResponse:
    goal = get_object_or_404(Goal, campaign=fetch(request.user, Campaign, pk))
    return JsonResponse(
        GoalStateSerializer(goal).data,
        json_dumps_params={"indent": 1, "ensure_ascii": False},
        headers={"Content-Disposition": 'attachment; filename="decisions.json"'},
    )


def _standing(goal: Goal) -> dict[str, Any]:
    standing, campaign = goal.standing, goal.campaign
    plan = goal.decisions.filter(kind=Decision.Kind.PLAN).last()
    planned = plan.evidence.get("plan", ()) if plan else ()
    resting = {system["name"] for system in planned if not system["segments"]}
    systems = [s | {"resting": s["name"] in resting} for s in standing.get("systems", ())]
    names = [system["name"] for system in systems]
    pairs = {(pair["a"], pair["b"]): pair for pair in standing.get("pairs", ())}
    main = pairwise(names) if goal.kind == Goal.Kind.RANKING else ((names[0], b) for b in names[1:])
    for system in systems:
        own = system["name"]
        system["against"] = [pairs.get((own, other)) or pairs.get((other, own)) for other in names]
    return {
        "goal": goal,
        "standing": standing,
        "collected": _collected(campaign),
        "worked": hours_worked(campaign),
        "metrics": plan.evidence.get("metrics") if plan else None,
        "systems": systems,
        "main_pairs": [pairs[key] for key in main],
        "decided_pairs": sum(bool(pair["winner"]) for pair in pairs.values()),
        "pairs_on_test_set": sum(pair.get("on_this_test_set", 0) for pair in pairs.values()),
        "is_dealt": not (goal.unwritten or campaign.assignments.filter(participant=None).exists()),
        "decisions": goal.decisions.defer("evidence").order_by("-pk")[:_LATEST_DECISIONS],
    }


def _collected(campaign: Campaign) -> int:
    """The ratings that Progress counts, but for the controls, which come on top of a budget."""
    answered = campaign.assignments.filter(number__isnull=False, flagged=False)
    controls = answered.filter(participant__excluded=False).exclude(item__kind="system")
    return filled_in(campaign) - (controls.count() if campaign.controls else 0)


def _has_waited(goal: Goal) -> bool:
    """Whether the oldest answer that the planner has not seen is more than a moment old."""
    answers = Judgement.objects.filter(assignment__campaign=goal.campaign, revision__isnull=False)
    unseen = answers.filter(created__gt=goal.looked) if goal.looked else answers
    return unseen.filter(created__lt=timezone.now() - _PATIENCE).exists()
