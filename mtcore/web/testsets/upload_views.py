"""Uploading, with a preview.

htmx sends the form and swaps in only the preview or the error. The chosen files stay in the page,
so nothing is kept on the server until the user saves.
"""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django_htmx.http import HttpResponseClientRedirect

from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.testsets.formats.roles import ROLES
from mtcore.web.testsets.forms import OutputsForm, TestSetForm
from mtcore.web.testsets.uploads import receive


def new_testset(request: HttpRequest, pk: int) -> HttpResponse:
    return _upload(request, fetch(request.user, Project, pk, edit=True), None)


def new_outputs(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    return _upload(request, testset.project, testset)


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponseClientRedirect(url)
    return redirect(url)


def _upload(request: HttpRequest, project: Project, testset: TestSet | None) -> HttpResponse:
    form_class = OutputsForm if testset else TestSetForm
    form = form_class(request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form, "testset": testset, "roles": ROLES}
    if form.is_valid():
        with errors_on(form):
            outcome = receive(form.upload(testset or project), save="save" in request.POST)
            if outcome.saved:
                return go_to(request, outcome.saved.get_absolute_url())
            context |= vars(outcome)
            if outcome.error:
                raise outcome.error
    return show(request, "mtcore/testsets/upload.html#preview", project, **context)
