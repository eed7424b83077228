from bisect import bisect

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalsite.accounts.access import fetch, project_context
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models import Job, Output, TestSet, TrainedModel
from mtcore.nmt.settings import Decoding, settings_from
from mtcore.systems import translating
from mtcore.web.forms import show_form
from mtcore.web.systems.forms import PerplexityForm, TranslateForm, TrialForm
from mtcore.web.systems.views import labelled

_SHADES = (0.04, 0.1, 0.22, 0.4, 0.7)  # The attention from which a cell is one shade darker.


def translate(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    models = translating.models_for(testset, translating=True)
    form = TranslateForm(request.POST or None, models, request.GET.get("model"))
    if form.is_valid():
        with errors_on(form):
            data = form.cleaned_data
            model, name, fused = data["model"], data["name"], data.get("language_model")
            decoding = settings_from(Decoding, data)
            return redirect(translating.request_translation(model, testset, decoding, name, fused))
    shown = {"testset": testset, "models": models}
    return show_form(request, "systems/translate", testset.project, form, **shown)


def perplexity(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    models = translating.models_for(testset, translating=False)
    form = PerplexityForm(request.POST or None, models, request.GET.get("model"))
    if form.is_valid():
        with errors_on(form):
            return redirect(translating.request_perplexity(form.cleaned_data["model"], testset))
    shown = {"testset": testset, "models": models}
    return show_form(request, "systems/perplexity", testset.project, form, **shown)


@require_POST
def try_model(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk, edit=True)
    try:
        job = translating.request_trial(model, **TrialForm(request.POST, model).trial())
    except InputError as error:
        return render(request, "mtcore/systems/trial.html", {"error": str(error)}, status=422)
    return redirect("trial", job.pk)


def trial(request: HttpRequest, pk: int) -> HttpResponse:
    job = fetch(request.user, Job, pk)
    if job.kind != "trial":
        raise Http404("This job tries no sentence.")
    model = fetch(request.user, TrainedModel, job.parameters["model"])
    context = {"job": job, "model": model, "error": job.error}
    context |= dict(zip(("target", "source"), job.parameters["direction"][::-1], strict=False))
    if attention := (job.result or {}).get("attention"):
        context["heat"] = [
            (token, [(round(100 * weight), bisect(_SHADES, weight)) for weight in row])
            for token, row in zip(attention["target"], attention["weights"], strict=False)
        ]
    return render(request, "mtcore/systems/trial.html", context)


def provenance(request: HttpRequest, pk: int) -> HttpResponse:
    output = fetch(request.user, Output, pk)
    record, project = output.provenance, output.testset.project
    context = project_context(request, project) | {
        "output": output,
        "record": record,
        "decoding": labelled(dict(sorted(record.get("decoding", {}).items()))),
        "model": project.trained_models.filter(key=record.get("model_key")).first(),
    }
    return render(request, "mtcore/systems/provenance.html", context)
