from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.shortcuts import redirect

from evalsite.accounts.access import fetch
from evalsite.common.forms import errors_on
from mtcore.display.sections import parts_of
from mtcore.models import Corpus
from mtcore.systems.corpora.downloads import corpus_file
from mtcore.web.corpora.origins import sections
from mtcore.web.corpora.synthetic_forms import DerivingForm
from mtcore.web.downloads import download
from mtcore.web.systems.views import show_form


def derive(request: HttpRequest, pk: int, kind: type[DerivingForm]) -> HttpResponse:
    corpus = fetch(request.user, Corpus, pk, edit=True)
    form = kind(request.POST or None, corpus, request.GET.dict())
    if form.is_valid():
        with errors_on(form):
            return redirect(form.derive())
    return show_form(request, "corpora/derive_corpus", corpus.project, form, corpus=corpus)


def figure(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    return download(request, parts_of(sections(fetch(request.user, Corpus, pk))), name)


def corpus_download(request: HttpRequest, pk: int, name: str) -> HttpResponseBase:
    return corpus_file(fetch(request.user, Corpus, pk), name)
