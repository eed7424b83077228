from bisect import bisect
from functools import partial
from itertools import combinations
from typing import Any

from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import action_view, show, show_form, to_list
from evalsite.common.errors import InputError
from mtcore.llm.translating import FLAGS
from mtcore.models import Job, Output, TestSet, TrainedModel
from mtcore.nmt import missing_extra
from mtcore.nmt.folder import Description
from mtcore.nmt.progress import RunProgress
from mtcore.systems import training, translating
from mtcore.systems.translating import LONGEST_TRIAL, directions_of, outputs_of, suits
from mtcore.web.downloads import download
from mtcore.web.systems import forms
from mtcore.web.systems.curves import charts_of, panel
from mtcore.web.systems.train_form import UNUSED_SETTINGS, TrainForm

_SHADES = (0.04, 0.1, 0.22, 0.4, 0.7)  # The attention from which a cell is one shade darker.
_MOST_FLAGGED = 200


def missing_libraries(request: HttpRequest) -> dict[str, Any]:
    """A context processor. The check runs only if a template shows its notice."""
    return {"missing": missing_extra}


def models(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    rows = [
        (model, RunProgress.load(model.folder), len(directions_of(model)) - 1)
        for model in project.trained_models.select_related("job")
    ]
    return show(request, "mtcore/systems/models.html", project, rows=rows)


def new_model(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    kinds = _what_can_be_trained(project)
    source, target = request.GET.get("source", ""), request.GET.get("target", "")
    method = request.GET.get("method", "supervised" if source else "language-model")
    if (source, target) not in kinds.get(method, ()):
        offers: dict[str, Any] = {name.replace("-", "_"): pairs for name, pairs in kinds.items()}
        return show(request, "mtcore/systems/choose_languages.html", project, **offers)
    corpus = request.GET.get("corpus", "")
    form = TrainForm(request.POST or None, project, method, source, target, corpus)
    return show_form(request, "mtcore/systems/new_model.html", project, form, form.start_training)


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
    form = forms.PretrainedForm(request.POST or None)
    add = partial(training.add_pretrained, request.user, project)
    return show_form(request, "mtcore/systems/new_pretrained.html", project, form, add)


def model(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk, related="job")
    outputs = outputs_of(model).select_related("system", "testset").defer("texts")
    described = model.folder.read() if model.folder.description.exists() else {}
    context = panel(model) | {
        "job": model.job,
        "outputs": outputs,
        "testsets": [t for t in model.project.testsets.order_by("pk") if suits(model, t)],
        "settings": _labelled(_that_applied(described)),
        "longest": LONGEST_TRIAL,
        "trial": forms.TrialForm(None, model),
        "other_ways": [
            (translating.direction_name(way, " → "), list(way) not in described["directions"])
            for way in directions_of(model)[1:]
        ],
    }
    return show(request, "mtcore/systems/model.html#live", model, **context)


def curve(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk)
    return download(request, charts_of(RunProgress.load(model.folder)), name)


def _that_applied(described: Description) -> dict[str, Any]:
    settings = described.get("settings", {})
    unused = UNUSED_SETTINGS.get(settings.get("method", ""), ())
    chosen = settings | {"attention": described.get("shape", {}).get("attention")}
    return {name: value for name, value in chosen.items() if name not in unused}


def _labelled(settings: dict[str, Any]) -> list[tuple[str, Any]]:
    shown = {name: value for name, value in settings.items() if value not in (None, "")}
    return [(name.replace("_", " ").capitalize(), value) for name, value in shown.items()]


delete_model = action_view(TrainedModel, training.delete_model, to_list("models"))


def translate(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    form = forms.TranslateForm(request.POST or None, testset, request.GET.get("model"))
    start = partial(forms.translate_posted, testset=testset)
    return show_form(request, "mtcore/systems/translate.html", testset, form, start)


def perplexity(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    form = forms.PerplexityForm(request.POST or None, testset, request.GET.get("model"))
    start = partial(translating.request_perplexity, testset=testset)
    return show_form(request, "mtcore/systems/perplexity.html", testset, form, start)


@require_POST
def try_model(request: HttpRequest, pk: int) -> HttpResponse:
    model = fetch(request.user, TrainedModel, pk, edit=True)
    try:
        job = translating.request_trial(model, **forms.TrialForm(request.POST, model).trial())
    except InputError as error:
        return render(request, "mtcore/systems/trial.html", {"error": str(error)}, status=422)
    return redirect("trial", job.pk)


def trial(request: HttpRequest, pk: int) -> HttpResponse:
    job = fetch(request.user, Job, pk)
    if job.kind != "trial":
        raise Http404("This job tries no sentence.")
    model = fetch(request.user, TrainedModel, job.parameters["model"])
    way = job.parameters["direction"]
    context = {"job": job, "model": model, "error": job.error, "source": way[0], "target": way[-1]}
    if attention := (job.result or {}).get("attention"):
        context["heat"] = [
            (token, [(round(100 * weight), bisect(_SHADES, weight)) for weight in row])
            for token, row in zip(attention["target"], attention["weights"], strict=False)
        ]
    return render(request, "mtcore/systems/trial.html", context)


def provenance(request: HttpRequest, pk: int) -> HttpResponse:
    output = fetch(request.user, Output, pk)
    record = output.provenance
    decoding = sorted(_labelled(record.get("decoding", {})))
    model = output.testset.project.trained_models.filter(key=record.get("model_key")).first()
    context = {"record": record, "decoding": decoding, "model": model}
    context["flags"] = [
        (FLAGS[flag], numbers, record["causes"].get(flag, ""))
        for flag, numbers in record.get("flags", {}).items()
    ]
    context["flagged"] = _flagged_texts(output)
    return show(request, "mtcore/systems/provenance.html", output, **context)


def _flagged_texts(output: Output) -> list[tuple[int, str, str, str]]:
    """The first flagged segments, each with its number, flag, source and translation."""
    flags = {n: flag for flag, own in output.provenance.get("flags", {}).items() for n in own}
    segments = output.testset.segments.filter(number__in=sorted(flags)[:_MOST_FLAGGED])
    return [
        (number, flags[number], source, output.texts[number - 1] or "")
        for number, source in segments.values_list("number", "source")
    ]
