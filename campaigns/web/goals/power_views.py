"""The power planner: a part of the campaign form that answers as its fields change."""

from dataclasses import replace
from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from campaigns.goals import power_planner
from campaigns.planning.prices import MOST_SYSTEMS
from campaigns.protocols import protocols
from campaigns.results.cache import computed_for
from campaigns.results.stats.power import MOST_SEGMENTS, Outlook
from campaigns.web.goals.power_forms import CurveForm, PlanForm, PowerForm, written_sizes
from evalsite.accounts.access import fetch
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.web.downloads import download

_SHORT_DOCUMENT = 10


def planner(request: HttpRequest, pk: int) -> HttpResponse:
    """Beside its own fields it gets the campaign form's. They are posted, as they can be long.

    `kept` is what its fields held when that form was sent, and then refused.
    """
    testset = fetch(request.user, TestSet, pk)
    protocol = protocols().get(request.GET.get("protocol", ""))
    if not (protocol and protocol.gives_one_score):
        raise Http404("There is no power planner for this protocol.")
    given = request.POST or request.GET
    typed = QueryDict(request.GET.get("kept", "")).dict() | given.dict()
    form = PowerForm({"power-chance": "0.8"} | typed, testset=testset, protocol=protocol)
    plan = PlanForm(given, testset, protocol)
    kept = urlencode({name: value for name, value in typed.items() if name.startswith("power-")})
    context: dict[str, Any] = {"testset": testset, "protocol": protocol, "kept": kept}
    context |= {"form": form, "plan": plan, "fields": [*form, *plan]}
    context["has_documents"] = testset.segments.exclude(document="").exists()
    if form.is_valid() and plan.is_valid():
        with errors_on(form):
            context |= _answer(form, plan)
    part = "#answer" if "power-chance" in given else ""
    return render(request, f"campaigns/goals/power.html{part}", context)


def chart(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    fetch(request.user, TestSet, pk)
    form, charts = CurveForm(request.GET), []
    if form.is_valid():
        with errors_on(form):
            data = dict(form.cleaned_data)
            question = data.pop("difference"), data.pop("chance")
            charts.append(power_planner.curve(Outlook(**data), *question))
    return download(request, charts, name)


def _answer(form: PowerForm, plan: PlanForm) -> dict[str, Any]:
    data, campaign = form.cleaned_data, plan.campaign()
    protocol, scale = campaign.protocol, campaign.settings.scale
    eligible = pool.run(
        power_planner.eligible_for, campaign, plan.outputs, plan.selection(), size=plan.testset.size
    )
    systems = min(max(len(plan.outputs), 2), MOST_SYSTEMS)
    spread, luck_share, seconds = protocol.usual_spread * scale.span, power_planner.USUAL_LUCK, None
    if pilot := data["basis"]:
        seen = computed_for(pilot, power_planner.observed_in)
        spread, seconds = seen.spread * scale.span / pilot.settings.scale.span, seen.seconds
        if seen.luck is not None:
            luck_share = seen.luck / seen.spread
    spread = data["spread"] or spread
    luck = luck_share * spread if data["luck"] is None else data["luck"]
    seconds = data["seconds"] or seconds or eligible.seconds
    sizes, stretch = eligible.sizes, campaign.longest_stretch
    outlook = Outlook(spread, luck, systems, sizes, campaign.by_document, stretch)
    difference, chance = form.difference_on(campaign), data["chance"]
    if (segments := outlook.segments_needed(difference, chance)) is None:
        problem = f"So small a difference takes more than {MOST_SEGMENTS:,} segments."
        raise InputError(problem, "difference")
    ratings = power_planner.ratings_for(campaign, segments, systems)
    curve = {"difference": difference, "chance": chance, "spread": spread, "luck": luck}
    curve |= {"systems": systems, "by_document": outlook.by_document, "stretch": stretch}
    answer = curve | {
        "draft": campaign,
        "eligible": eligible.segments,
        "documents": len(sizes),
        "segments": segments,
        "ratings": ratings,
        "seconds": seconds,
        "total_seconds": ratings * seconds,
        "money": None if data["rate"] is None else ratings * seconds / 3600 * data["rate"],
        "part": power_planner.curve(outlook, difference, chance),
        "query": urlencode(curve | {"sizes": written_sizes(sizes)}),
    }
    if not campaign.by_document:  # The figure is that of the test on single segments.
        answer["with_goal"] = outlook.segments_with_goal(difference, chance, scale.span)
    if sizes:
        short = replace(outlook, sizes=(_SHORT_DOCUMENT,))
        answer |= {
            "short_document": _SHORT_DOCUMENT,
            "in_short_documents": short.segments_needed(difference, chance),
            "documents_needed": outlook.documents(segments),
            "for_test_set": outlook.segments_for_test_set(difference, chance),
            "power_of_all": outlook.power(eligible.segments, difference),
            "lacks_documents": outlook.ceiling(difference) < chance,
        }
    return answer
