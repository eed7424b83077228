from functools import partial
from itertools import islice
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse

from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import action_view, show, show_form, to_list
from mtcore.display.sections import parts_of
from mtcore.models import Corpus
from mtcore.nmt.data.cleaning import REASONS
from mtcore.systems.corpora import saving
from mtcore.systems.corpora.downloads import corpus_file, side_names
from mtcore.systems.corpora.overlaps import warnings_of
from mtcore.systems.corpora.synthetic import back_translations
from mtcore.web.corpora.forms import CorpusForm, DerivingForm, add_posted_corpus
from mtcore.web.corpora.origins import sections
from mtcore.web.downloads import download

_PREVIEW_LINES = 5


def corpora(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    listed = project.corpora.select_related("job")
    return show(request, "mtcore/corpora/corpora.html", project, corpora=listed)


def new_corpus(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    form = CorpusForm(request.POST or None, request.FILES or None)
    add = partial(add_posted_corpus, request.user, project)
    return show_form(request, "mtcore/corpora/new_corpus.html", project, form, add)


def corpus(request: HttpRequest, pk: int) -> HttpResponse:
    corpus = fetch(request.user, Corpus, pk, related="job")
    context: dict[str, Any] = {"job": corpus.job}
    if corpus.is_ready:
        dropped = corpus.cleaning.get("dropped", {})
        context |= {
            "dropped": [(text, dropped.get(key)) for key, text in REASONS.items()],
            "warnings": warnings_of(corpus),
            "sections": sections(corpus),
            "files": f"{corpus.get_absolute_url()}figures/",
            "downloads": zip(side_names(corpus), corpus.language_names, strict=True),
            "is_back_translation": bool(back_translations(corpus)),
            "other_threshold": _address_to_select_again(corpus),
            "preview": [
                (zip(texts, corpus.languages, strict=True), corpus.origins[origin], line)
                for texts, origin, line in islice(corpus.sentences(), _PREVIEW_LINES)
            ],
        }
    return show(request, "mtcore/corpora/corpus.html#live", corpus, **context)


def _address_to_select_again(corpus: Corpus) -> str:
    how = corpus.derivation
    inputs = corpus.project.corpora.filter(pk__in=how.get("inputs", ()))
    if how.get("kind") != "selection" or inputs.count() < 2:
        return ""
    first, second = how["inputs"]
    return reverse("select-corpus", args=[first], query={"second": second, "scorer": how["model"]})


def derive(request: HttpRequest, pk: int, kind: type[DerivingForm]) -> HttpResponse:
    corpus = fetch(request.user, Corpus, pk, edit=True)
    form = kind(request.POST or None, corpus, request.GET.dict())
    return show_form(request, "mtcore/corpora/derive_corpus.html", corpus, form, form.derive)


def figure(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    return download(request, parts_of(sections(fetch(request.user, Corpus, pk))), name)


def corpus_download(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return corpus_file(fetch(request.user, Corpus, pk), name)


delete_corpus = action_view(Corpus, saving.delete_corpus, to_list("corpora"))
