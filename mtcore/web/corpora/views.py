from itertools import islice

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.urls import reverse
from django.views.decorators.http import require_POST

from evalsite.accounts.access import fetch, project_context
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models.training import Corpus
from mtcore.nmt.data.cleaning import REASONS
from mtcore.nmt.settings import CleaningRules, settings_from
from mtcore.systems.corpora import saving as service
from mtcore.systems.corpora.downloads import side_names
from mtcore.systems.corpora.synthetic import back_translations
from mtcore.web.corpora.origins import sections
from mtcore.web.systems.forms import CorpusForm

_PREVIEW_LINES = 5


def corpora(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    rows = project.corpora.select_related("job")
    context = project_context(request, project) | {"corpora": rows}
    return render(request, "mtcore/corpora/corpora.html", context)


def new_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    form = CorpusForm(request.POST or None, request.FILES or None)
    if form.is_valid():
        with errors_on(form):
            data = form.cleaned_data
            given = data["name"], service.Side.given(data), settings_from(CleaningRules, data)
            return redirect(service.add_corpus(request.user, project, *given, data["encoding"]))
    context = project_context(request, project) | {"form": form}
    status = 422 if form.errors else 200
    return render(request, "mtcore/corpora/new_corpus.html", context, status=status)


def corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = fetch(request.user, Corpus, pk)
    context = project_context(request, corpus.project) | {"corpus": corpus, "job": corpus.job}
    if corpus.is_ready:
        overlaps = service.overlap_warnings([corpus], list(corpus.project.testsets.all()))
        dropped = corpus.cleaning.get("dropped", {})
        context |= {
            "dropped": [(text, dropped.get(key)) for key, text in REASONS.items()],
            "warnings": corpus.cleaning.get("warnings", []) + overlaps,
            "sections": sections(corpus),
            "files": f"{corpus.get_absolute_url()}figures/",
            "downloads": zip(side_names(corpus), corpus.language_names, strict=True),
            "is_back_translation": bool(back_translations(corpus)),
            "recut": _address_of_another_cut(corpus),
            "preview": [
                (zip(texts, corpus.languages, strict=True), corpus.origins[origin], line)
                for texts, origin, line in islice(corpus.sentences(), _PREVIEW_LINES)
            ],
        }
    part = "#live" if request.headers.get("HX-Request") else ""
    return render(request, f"mtcore/corpora/corpus.html{part}", context)


def _address_of_another_cut(corpus: Corpus) -> str:
    how = corpus.derivation
    if how.get("kind") != "selection":
        return ""
    first, second = how["inputs"]
    if corpus.project.corpora.filter(pk__in=how["inputs"]).count() < 2:
        return ""
    return reverse("select-corpus", args=[first], query={"second": second, "scorer": how["model"]})


@require_POST
def delete_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = fetch(request.user, Corpus, pk, edit=True)
    try:
        service.delete_corpus(corpus)
    except InputError as error:
        messages.error(request, str(error))
        return redirect(corpus)
    return redirect("corpora", corpus.project_id)
