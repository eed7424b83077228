"""Uploading, with a preview.

htmx sends the form and swaps in only the preview or the error. The chosen files stay in the page,
so nothing is kept on the server until the user saves.
"""

from collections import Counter
from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django_htmx.http import HttpResponseClientRedirect

from evalsite.accounts.access import fetch, project_context
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.testsets import saving
from mtcore.testsets.formats.base import Texts
from mtcore.web.testsets.forms import OutputsForm, TestSetForm

_PREVIEW_SEGMENTS = 3


def new_testset(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    form = TestSetForm(request.POST or None, request.FILES or None)
    texts = None
    if form.is_valid():
        with errors_on(form):
            texts = form.read()
            if "save" in request.POST:
                name = form.cleaned_data["name"]
                testset = saving.create_testset(project, name, texts)
                return go_to(request, testset.get_absolute_url())
    return _show(request, form, texts, project_context(request, project))


def new_outputs(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    form = OutputsForm(request.POST or None, request.FILES or None)
    texts = None
    if form.is_valid():
        with errors_on(form):
            if not request.FILES:
                raise InputError("Choose at least one file.")
            texts = form.add_to(saving.source_texts(testset))
            if "save" in request.POST:
                saving.add_outputs(testset, texts)
                return go_to(request, testset.get_absolute_url())
    context = project_context(request, testset.project) | {"testset": testset}
    return _show(request, form, texts, context)


def go_to(request: HttpRequest, url: str) -> HttpResponse:
    if request.headers.get("HX-Request"):
        return HttpResponseClientRedirect(url)
    return redirect(url)


def _show(
    request: HttpRequest, form: OutputsForm, texts: Texts | None, context: dict[str, Any]
) -> HttpResponse:
    part = "#preview" if request.headers.get("HX-Request") else ""
    context |= {"form": form, "preview": texts and _preview(texts, form)}
    return render(
        request, f"mtcore/testsets/upload.html{part}", context, status=422 if form.errors else 200
    )


def _preview(texts: Texts, form: OutputsForm) -> dict[str, Any]:
    columns = texts.references | texts.outputs
    last = len(texts.places) - 1
    # A misalignment is easiest to see at the end.
    shown = sorted({0, last // 2, last})[:_PREVIEW_SEGMENTS]
    return {
        "texts": texts,
        "documents": len({place.document for place in texts.places} - {""}),
        "origins": Counter(p.origlang for p in texts.places if p.origlang).most_common(),
        "translations": [
            {"name": name, "input": form.inputs[name], "is_reference": name in texts.references}
            for name in columns
        ],
        "segments": [
            {
                "number": index + 1,
                "source": (texts.source or [])[index],
                "translations": [(name, column[index]) for name, column in columns.items()],
            }
            for index in shown
        ],
    }
