"""Uploading texts or ratings for all language pairs, with one preview."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse

from campaigns.evaluations.glossaries import set_for_all
from campaigns.evaluations.imports import import_all
from campaigns.evaluations.uploads import receive
from campaigns.models import Evaluation
from campaigns.results.wording import abridged
from campaigns.web.evaluations.upload_forms import EvaluationForm, OutputsForm, RatingsForm
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show, show_form
from evalsite.common.forms import errors_on
from mtcore.testsets.saving import input_file
from mtcore.web.glossaries.views import GlossaryForm
from mtcore.web.media.adding import adding_page
from mtcore.web.testsets.upload_views import go_to


def upload(request: HttpRequest, pk: int, into: type[Project | Evaluation]) -> HttpResponse:
    """A project gets a new evaluation, and an evaluation gets more systems."""
    row: Any = fetch(request.user, into, pk, edit=True)
    form_class = OutputsForm if into is Evaluation else EvaluationForm
    form = form_class(row, request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form):
            outcome = context["outcome"] = receive(form.upload(), save=form.saves)
            if outcome.saved:
                return go_to(request, outcome.saved.get_absolute_url())
    return show(request, "campaigns/evaluations/upload.html#preview", row, **context)


def add_media(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk, edit=True)
    return adding_page(request, evaluation, list(evaluation.testsets()))


def add_glossary(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk, edit=True)
    form = GlossaryForm(request.POST or None, request.FILES or None)

    def save(file: Any, encoding: str) -> Evaluation:
        testsets, warnings = set_for_all(evaluation, input_file(file, encoding))
        messages.success(request, f"The glossary is saved for {abridged(testsets)}.")
        for warning in warnings:
            messages.warning(request, warning)
        return evaluation

    return show_form(request, "campaigns/evaluations/glossary.html", evaluation, form, save)


def import_ratings(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk, edit=True)
    form = RatingsForm(request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form}
    if form.is_valid():
        with errors_on(form):
            files, data = form.files_in("ratings"), form.cleaned_data
            found = import_all(evaluation, files, data["protocol"], data["scale"], save=form.saves)
            if form.saves:
                return go_to(request, evaluation.get_absolute_url())
            context["imported"] = found
    return show(request, "campaigns/evaluations/import.html#preview", evaluation, **context)
