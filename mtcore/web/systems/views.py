from itertools import combinations
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalsite.accounts.access import fetch, project_context
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models import TrainedModel
from mtcore.nmt.folder import Description
from mtcore.nmt.progress import RunProgress
from mtcore.systems import training
from mtcore.systems.translating import LONGEST_TRIAL, directions_of, outputs_of, suits
from mtcore.web.forms import show_form
from mtcore.web.systems.curves import panel
from mtcore.web.systems.forms import PretrainedForm, TrialForm, arrowed
from mtcore.web.systems.train_form import UNUSED_SETTINGS, TrainForm


def models(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    rows = [
        (model, RunProgress.load(model.folder), len(directions_of(model)) - 1)
        for model in project.trained_models.select_related("job")
    ]
    return show_form(request, "systems/models", project, None, rows=rows)


def new_model(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    kinds = _what_can_be_trained(project)
    source, target = request.GET.get("source", ""), request.GET.get("target", "")
    method = request.GET.get("method", "supervised" if source else "language-model")
    if (source, target) not in kinds.get(method, ()):
        offers = {name.replace("-", "_"): pairs for name, pairs in kinds.items()}
        return show_form(request, "systems/choose_languages", project, None, **offers)
    form = TrainForm(request.POST or None, project, method, source, target)
    form.prefer(request.GET.get("corpus", ""))
    if form.is_valid():
        with errors_on(form):
            return redirect(training.start_training(project, form.as_training()).job or project)
    return show_form(request, "systems/new_model", project, form)


def _what_can_be_trained(project: Project) -> dict[str, list[tuple[str, ...]]]:
    """Each method's source and target languages. A language model has no source."""
    corpora = [corpus.languages for corpus in project.corpora.filter(is_ready=True)]
    pairs = [way for tags in corpora if len(tags) == 2 for way in (tags, tags[::-1])]
    alone = dict.fromkeys(tags[0] for tags in corpora if len(tags) == 1)
    return {
        "supervised": list(dict.fromkeys(pairs)),
        "unsupervised": list(combinations(alone, 2)),
        "language-model": list(dict.fromkeys(("", tag) for tags in corpora for tag in tags[::-1])),
    }


def new_pretrained(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    form = PretrainedForm(request.POST or None)
    if form.is_valid():
        with errors_on(form):
            return redirect(training.add_pretrained(request.user, project, **form.cleaned_data))
    return show_form(request, "systems/new_pretrained", project, form)


def model(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk)
    outputs = outputs_of(model).select_related("system", "testset").defer("texts")
    described = model.folder.read() if model.folder.description.exists() else {}
    context = project_context(request, model.project) | panel(model)
    context |= {
        "job": model.job,
        "outputs": outputs,
        "testsets": [t for t in model.project.testsets.order_by("pk") if suits(model, t)],
        "settings": labelled(_that_applied(described)),
        "longest": LONGEST_TRIAL,
        "trial": TrialForm(None, model),
        "other_ways": [
            (arrowed(way), list(way) not in described["directions"])
            for way in directions_of(model)[1:]
        ],
    }
    part = "#live" if request.headers.get("HX-Request") else ""
    return render(request, f"mtcore/systems/model.html{part}", context)


def _that_applied(described: Description) -> dict[str, Any]:
    settings = described.get("settings", {})
    unused = UNUSED_SETTINGS.get(settings.get("method", ""), ())
    chosen = settings | {"attention": described.get("shape", {}).get("attention")}
    return {name: value for name, value in chosen.items() if name not in unused}


def labelled(settings: dict[str, Any]) -> list[tuple[str, Any]]:
    shown = {name: value for name, value in settings.items() if value not in (None, "")}
    return [(name.replace("_", " ").capitalize(), value) for name, value in shown.items()]


@require_POST
def delete_model(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk, edit=True)
    try:
        training.delete_model(model)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(model)
    return redirect("models", model.project_id)
