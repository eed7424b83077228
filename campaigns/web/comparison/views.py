"""A test set's pages Compare, Style, Side by side, and Meta-evaluation."""

from collections.abc import Callable, Sequence
from itertools import groupby
from typing import Any

from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import render

from campaigns.comparison import findings
from campaigns.comparison.cache import find
from campaigns.comparison.queries import (
    BrowserForm,
    ComparisonForm,
    QualityForm,
    StyleForm,
    TrustForm,
)
from evalsite.accounts.access import fetch, project_context
from evalsite.common.errors import InputError
from evalsite.common.pool import Busy
from mtcore.models import TestSet
from mtcore.scoring.scores import active_scoring, scoring_jobs
from mtcore.web.downloads import file_response

_SEGMENTS_ON_A_PAGE = 20

Context = dict[str, Any]


def compare(request: HttpRequest, pk: int, name: str = "", *, style: bool = False) -> HttpResponse:
    """With a `name`, one of the page's tables or charts as a file."""
    context = _context(
        request, pk, StyleForm if style else QualityForm, findings.compare, style, name
    )
    return _respond(request, "compare", context | {"style": style}, name)


def trust(request: HttpRequest, pk: int, name: str = "") -> HttpResponse:
    return _respond(request, "trust", _context(request, pk, TrustForm, findings.trust, name), name)


def side_by_side(request: HttpRequest, pk: int) -> HttpResponse:
    context = _context(request, pk, BrowserForm, findings.side_by_side, _SEGMENTS_ON_A_PAGE)
    if "selection" in context:
        context |= {
            "page": Paginator(context["selection"], _SEGMENTS_ON_A_PAGE).page(context["page"]),
            "ranges": _ranges(context["selection"]),
            "gap": next((s for s in context["scores"] if s["key"] == context["gap_in"]), None),
        }
    return _respond(request, "side_by_side", context)


def ngrams(request: HttpRequest, pk: int) -> HttpResponse:
    return _respond(request, "ngrams", _context(request, pk, BrowserForm, findings.ngrams))


def _context(
    request: HttpRequest,
    pk: int,
    kind: type[ComparisonForm],
    finding: Callable[..., Context],
    *arguments: Any,
) -> Context:
    testset, query = fetch(request.user, TestSet, pk), request.GET.urlencode()
    form = kind(testset, request.GET)
    context = project_context(request, testset.project) | {
        "testset": testset,
        "form": form,
        "job": active_scoring(testset) or scoring_jobs(testset).first(),
        "files": request.path,
        "query": query,
    }
    if not (form.is_valid() and form.cleaned_data["outputs"]):
        return context
    try:
        return context | find(finding, form, query, *arguments)
    except Busy:
        return context | {"is_busy": True}
    except InputError as error:
        return context | {"problem": str(error)}


def _respond(request: HttpRequest, page: str, context: Context, name: str = "") -> HttpResponse:
    template = f"campaigns/comparison/{page}.html"
    if "is_busy" in context:
        response = render(request, template, context, status=503)
        response["Retry-After"] = response["Refresh"] = "5"
        return response
    if name and "problem" not in context:
        return file_response(context.get("file"), name)
    status = 422 if context["form"].errors or "problem" in context else 200
    return render(request, template, context, status=status)


def _ranges(numbers: Sequence[int]) -> str:
    """Like `1,5,9-12`."""
    places = enumerate(sorted(numbers))
    runs = ([n for _, n in run] for _, run in groupby(places, lambda pair: pair[1] - pair[0]))
    return ",".join(f"{run[0]}-{run[-1]}" if run[1:] else str(run[0]) for run in runs)
