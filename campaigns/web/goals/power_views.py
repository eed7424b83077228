"""The power planner: a part of the campaign form that answers as its fields change."""

from typing import Any
from urllib.parse import urlencode

from django.http import Http404, HttpRequest, HttpResponse, QueryDict
from django.shortcuts import render

from campaigns.goals import power_planner
from campaigns.planning.budget import screens_for
from campaigns.planning.prices import MOST_SYSTEMS
from campaigns.protocols import protocols
from campaigns.protocols.base import Protocol
from campaigns.protocols.screen_settings import Scale
from campaigns.results.cache import computed_for
from campaigns.results.stats import power
from campaigns.web.goals.power_forms import CurveForm, PowerForm
from evalsite.accounts.access import fetch
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.web.downloads import download


def planner(request: HttpRequest, pk: int) -> HttpResponse:
    """Beside its own fields it gets the campaign form's `outputs` and `scale`."""
    testset = fetch(request.user, TestSet, pk)
    protocol = protocols().get(request.GET.get("protocol", ""))
    if not (protocol and protocol.gives_one_score):
        raise Http404("There is no power planner for this protocol.")
    context: dict[str, Any] = {"testset": testset, "protocol": protocol}
    form = PowerForm(_with_defaults(request.GET, protocol), testset=testset, protocol=protocol)
    if form.is_valid():
        with errors_on(form):
            context |= _answer(request.GET, form.cleaned_data, testset, protocol)
    part = "#answer" if "power-chance" in request.GET else ""
    return render(request, f"campaigns/goals/power.html{part}", context | {"form": form})


def chart(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    fetch(request.user, TestSet, pk)
    form = CurveForm(request.GET)
    charts = [power_planner.curve(**form.cleaned_data)] if form.is_valid() else []
    return download(request, charts, name)


def _with_defaults(given: QueryDict, protocol: Protocol) -> dict[str, Any]:
    difference = protocol.scale.span / (20 if protocol.has_scale else 50)
    return {"power-difference": f"{difference:g}", "power-chance": "0.8"} | given.dict()


def _answer(
    given: QueryDict, data: dict[str, Any], testset: TestSet, protocol: Protocol
) -> dict[str, Any]:
    scale = Scale.parse(given["scale"]) if given.get("scale") else protocol.scale  # type: ignore[arg-type]
    systems = min(max(len(given.getlist("outputs")), 2), MOST_SYSTEMS)
    spread, seconds = protocol.usual_spread * scale.span, None
    if pilot := data["basis"]:
        spread, seconds = computed_for(pilot, power_planner.observed_in)
        spread = spread * scale.span / pilot.settings.scale.span
    spread = data["spread"] or spread
    seconds = data["seconds"] or seconds or power_planner.usual_seconds(testset, protocol)
    question = (data["difference"], spread, power.level(systems), data["chance"])
    if (segments := power.segments_needed(*question)) is None:
        problem = f"So small a difference takes more than {power.MOST_SEGMENTS:,} segments."
        raise InputError(problem, "difference")
    ratings = segments * screens_for(protocol, systems)
    curve = {"difference": data["difference"], "spread": spread, "chance": data["chance"]}
    curve["systems"] = systems
    return curve | {
        "segments": segments,
        "ratings": ratings,
        "seconds": seconds,
        "total_seconds": ratings * seconds,
        "money": None if data["rate"] is None else ratings * seconds / 3600 * data["rate"],
        "with_goal": power.segments_with_goal(*question, scale.span),
        "part": power_planner.curve(**curve),
        "query": urlencode(curve),
    }
