"""The pages on which a test set gets more metrics, computed here or imported."""

from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.template.defaultfilters import pluralize
from django.urls import reverse

from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on, show
from evalsite.common.forms import errors_on
from mtcore.metrics import metrics
from mtcore.models import TestSet
from mtcore.scoring import imported_scores
from mtcore.scoring.score_files.table import ROLES
from mtcore.scoring.scores import active_scoring, request_metrics
from mtcore.testsets.saving import input_file
from mtcore.web.scoring.forms import AlignmentsForm, ComputeForm, ImportScoresForm
from mtcore.web.scoring.model_choice import ModelsForm, missing_installations
from mtcore.web.testsets.upload_views import go_to


def add_scores(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    action = request.POST.get("action", "")

    def sent(name: str) -> tuple[Any, ...]:
        return (request.POST, request.FILES) if action == name else ()

    style = _possible_style(testset) if "style" in request.GET else []
    forms = {
        "compute": ComputeForm(testset, *sent("compute"), initial={"style": style}),
        "align": AlignmentsForm(testset, *sent("align")),
    }
    is_administrator = getattr(request.user, "is_superuser", False)
    models = ModelsForm(testset, is_administrator, *sent("compute"))
    if action in forms and forms[action].is_valid() and not models.errors:
        with errors_on(forms[action]):
            data = forms[action].cleaned_data
            if action == "align":
                return _align(request, testset, data)
            keys = data["quality"] + data["style"]
            request_metrics(testset, keys, data["outputs"], models.chosen, is_administrator)
            return redirect("compare" if data["quality"] else "style", testset.pk)
    imported = imported_scores.imported_names(testset)
    context = {"form": forms.get(action), "forms": forms, "imported": imported}
    context |= {"models": models, "missing": missing_installations()}
    return show(request, "mtcore/scoring/add_scores.html", testset, **context)


def _possible_style(testset: TestSet) -> list[str]:
    has_reference = testset.outputs.filter(is_reference=True).exists()
    style = (metric for metric in metrics().values() if metric.is_style and not metric.has_own_form)
    return [metric.key for metric in style if has_reference or metric.against != "reference"]


def _align(request: HttpRequest, testset: TestSet, data: dict[str, Any]) -> HttpResponse:
    _announce(request, imported_scores.import_alignments(data["output"], input_file(data["file"])))
    return redirect("style", testset.pk)


def import_scores(request: HttpRequest, pk: int) -> HttpResponse:
    """The form is sent for a preview, and again to save. Its files stay in the page meanwhile."""
    testset = fetch(request.user, TestSet, pk, edit=True)
    form = ImportScoresForm(testset, request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form, "roles": ROLES}
    if form.is_valid():
        with errors_on(form):
            outcome = form.receive(testset)
            context |= vars(outcome)
            if outcome.error:
                raise outcome.error
            if form.saves:
                _announce(request, outcome.imported)
                return go_to(request, reverse("compare", args=[testset.pk]))
    return show(request, "mtcore/scoring/import_scores.html#preview", testset, **context)


def _announce(request: HttpRequest, imported: imported_scores.Imported) -> None:
    found = imported.metrics.items()
    parts = [f"{name} for {len(systems)} system{pluralize(systems)}" for name, systems in found]
    messages.success(request, f"Imported {', '.join(parts)}.")
    for warning in imported.warnings:
        messages.warning(request, warning)


@acts_on(TestSet, lambda testset: redirect("add-scores", testset.pk))
def delete_scores(request: HttpRequest, testset: TestSet) -> None:
    imported_scores.delete_imported(testset, request.POST.get("name", "").replace("\0", ""))


def progress(request: HttpRequest, pk: int) -> HttpResponse:
    """A page polls this while scores are computed, and reloads when they are."""
    testset = fetch(request.user, TestSet, pk)
    if not (job := active_scoring(testset)):
        return HttpResponse(status=204, headers={"HX-Refresh": "true"})
    return render(request, "mtcore/scoring/progress.html", {"testset": testset, "job": job})
