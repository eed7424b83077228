"""The administrator's pages for registering endpoints."""

import re
from typing import Any

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.debug import sensitive_post_parameters, sensitive_variables
from django.views.decorators.http import require_POST

from evalsite.accounts.access import require_administrator
from evalsite.accounts.models import Project, Role
from evalsite.common.forms import errors_as_messages, errors_on
from evalsite.common.stale_forms import EditForm
from mtcore.llm.messages import MOST_CONCURRENCY, MOST_SECONDS, Server
from mtcore.models import Endpoint
from mtcore.systems.endpoints import registering

_MODELS_SHOWN = 20


class _ProjectsField(forms.ModelMultipleChoiceField):
    widget = forms.CheckboxSelectMultiple

    def label_from_instance(self, project: Any) -> str:
        """With its editors, as anyone can give a project the name of another."""
        editors = (m.user.username for m in project.memberships.all() if m.role == Role.EDITOR)
        return f"{project} ({', '.join(editors)})"


class EndpointForm(EditForm):
    name = forms.CharField(max_length=120, help_text="What researchers see.")
    url = forms.CharField(
        label="Address",
        max_length=500,
        help_text="The base of an OpenAI-compatible API, such as http://127.0.0.1:8080/v1.",
    )
    key = forms.CharField(
        label="API key",
        required=False,
        max_length=4000,
        widget=forms.PasswordInput({"autocomplete": "new-password"}),
        help_text="It is never shown again, and backups leave it out.",
    )
    removes_key = forms.BooleanField(label="Remove the stored key", required=False)
    allowed_models = forms.CharField(
        label="Models",
        required=False,
        max_length=10_000,
        widget=forms.Textarea({"rows": 3}),
        help_text="One on each line. If there are none, researchers may name any model.",
    )
    concurrency = forms.IntegerField(
        label="Requests at a time",
        min_value=1,
        max_value=MOST_CONCURRENCY,
        help_text="For each job.",
    )
    timeout = forms.IntegerField(
        label="Time-out", min_value=1, max_value=MOST_SECONDS, help_text="Seconds for one answer."
    )
    projects = _ProjectsField(
        Project.objects.filter(hidden=None, is_demo=False)
        .order_by("name")
        .prefetch_related("memberships__user"),
        label="Projects that may use it",
        required=False,
        help_text="Their editors can send their texts to it, at your cost.",
    )

    def __init__(self, data: Any, endpoint: Endpoint) -> None:
        initial = {
            name: getattr(endpoint, name) for name in ("name", "url", "concurrency", "timeout")
        }
        initial["allowed_models"] = "\n".join(endpoint.allowed_models)
        initial["projects"] = list(endpoint.projects.all()) if endpoint.pk else []
        super().__init__(data, initial=initial)
        self._endpoint = endpoint
        if not endpoint.has_key:
            del self.fields["removes_key"]
        elif not registering.lacks_key(endpoint):
            self.fields["key"].help_text = "One is stored. Leave this empty to keep it."

    def save(self) -> Endpoint:
        data = self.cleaned_data
        server = Server(data["url"], data["key"], data["concurrency"], data["timeout"])
        typed = re.split(r"[\n,;]", data["allowed_models"])
        models = list(dict.fromkeys(filter(None, map(str.strip, typed))))
        return registering.save_endpoint(
            self._endpoint,
            data["name"],
            server,
            list(data["projects"]),
            models,
            removes_key=data.get("removes_key", False),
        )


@sensitive_post_parameters("key")
@sensitive_variables()
def endpoint(request: HttpRequest, pk: int | None = None) -> HttpResponse:
    require_administrator(request.user)
    stored = None if pk is None else get_object_or_404(Endpoint, pk=pk)
    lacks_key = stored and registering.lacks_key(stored)
    context = {"title": str(stored or "New endpoint"), "endpoint": stored, "lacks_key": lacks_key}
    form = EndpointForm(request.POST or None, stored or Endpoint())
    if form.is_valid():
        with errors_on(form):
            saved = form.save()
            messages.success(request, f"{saved} is saved.")
            return redirect(saved)
    page = "mtcore/endpoints/endpoint.html"
    return render(request, page, context | {"form": form}, status=422 if form.errors else 200)


@require_POST
@sensitive_variables()
def check_endpoint(request: HttpRequest, pk: int) -> HttpResponse:
    require_administrator(request.user)
    stored = get_object_or_404(Endpoint, pk=pk)
    with errors_as_messages(request):
        models = registering.served_models(stored)
        named = ", ".join(models[:_MODELS_SHOWN]) + (", …" if len(models) > _MODELS_SHOWN else "")
        count = f"{stored} answers, and lists {len(models):,} model{pluralize(len(models))}"
        messages.success(request, f"{count}: {named}." if models else f"{count}.")
        if unlisted := [model for model in stored.allowed_models if model not in models]:
            messages.warning(request, f"It does not list {', '.join(unlisted)}.")
    return redirect(stored)


@require_POST
def delete_endpoint(request: HttpRequest, pk: int) -> HttpResponse:
    require_administrator(request.user)
    registering.delete_endpoint(get_object_or_404(Endpoint, pk=pk))
    return redirect("site")
