"""The pages that count the requests for a translation or a judgement, and then start it."""

from typing import Any

from django.http import HttpRequest, HttpResponse

from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.web.endpoints.forms import AskingForm, JudgingForm, TranslatingForm
from mtcore.web.testsets.upload_views import go_to


def translate(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    return _ask(request, TranslatingForm(request.POST or None, testset))


def judge(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    return _ask(request, JudgingForm(request.POST or None, testset))


def _ask(request: HttpRequest, form: AskingForm) -> HttpResponse:
    context: dict[str, Any] = {"form": form, "judges": isinstance(form, JudgingForm)}
    if form.is_valid():
        with errors_on(form):
            work, allowed = form.work(), form.cleaned_data["max_requests"]
            if form.saves and allowed is not None:
                return go_to(request, work.start(allowed).get_absolute_url())
            endpoint = next(each for each in form.endpoints if each.pk == work.asking.endpoint)
            context |= {"estimate": work.estimate(), "warnings": work.warnings(), "to": endpoint}
    return show(request, "mtcore/endpoints/ask.html#preview", form.testset, **context)
