"""The goal's part of the campaign form, and what can be changed about it after the launch."""

from typing import Any

from django import forms

from campaigns.models import Campaign, Goal
from campaigns.planning.budget import goal_of
from campaigns.protocols.base import Protocol
from campaigns.web.progress.forms import LARGEST
from evalsite.common.errors import InputError

_STOPS = "Stop once the question is decided"


class ChangeGoalForm(forms.Form):
    budget = forms.IntegerField(label="Budget, in ratings", min_value=1, max_value=LARGEST)
    stops = forms.BooleanField(label=_STOPS, required=False)


def goal_fields(protocol: Protocol) -> dict[str, forms.Field]:
    if not protocol.gives_one_score:
        return {}
    return {
        "goal_kind": forms.ChoiceField(
            label="Goal",
            choices=[("", "None: rate every system on every segment"), *Goal.Kind.choices],
            initial="",
            required=False,
            widget=forms.RadioSelect,
            help_text="A goal sends raters where its answer is still open, and its intervals "
            "hold however often you look.",
        ),
        "goal_budget": forms.IntegerField(
            label="Budget, in ratings",
            required=False,
            min_value=1,
            max_value=LARGEST,
            help_text="One rating is one screen. Controls come on top.",
        ),
        "goal_stops": forms.BooleanField(label=_STOPS, required=False, initial=True),
    }


def read_goal(data: dict[str, Any]) -> dict[str, Any] | None:
    if not data.get("goal_kind"):
        return None
    if data["goal_budget"] is None:
        raise InputError("A goal needs a budget.", "goal_budget")
    return {name: data[f"goal_{name}"] for name in ("kind", "budget", "stops")}


def goal_values(campaign: Campaign) -> dict[str, Any]:
    if not (goal := goal_of(campaign)):
        return {}
    return {"goal_kind": goal.kind, "goal_budget": goal.budget, "goal_stops": goal.stops}
