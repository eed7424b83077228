"""The comparison pages' figures. Each route takes its page's query."""

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.exceptions import ValidationError
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.comparison import findings
from campaigns.comparison.cache import find, form_for
from campaigns.comparison.contents import LENGTHS
from campaigns.comparison.findings import Finding
from campaigns.comparison.queries import BrowserForm, ComparisonForm, MetaEvaluationForm
from evalsite.accounts.access import fetch
from evalsite.common.errors import InputError
from mtcore.models import TestSet

_CHOICE = [
    OpenApiParameter("outputs", int, many=True, description="Repeat it for each output's id."),
    OpenApiParameter("metric", str, description="A metric's key. By default the first."),
    OpenApiParameter("reference", int, description="An output's id. By default all together."),
    OpenApiParameter("campaign", int, description="By default the newest that has ratings."),
    OpenApiParameter("origlang", str),
    OpenApiParameter("domain", str),
    OpenApiParameter("length", str, enum=list(LENGTHS)),
]
_BROWSING = [
    *_CHOICE,
    OpenApiParameter("sort", str, enum=["number", "gap", "first", "second"]),
    OpenApiParameter("show", str, enum=["different", "disputed", "low", "medium", "high"]),
    OpenApiParameter("findings", str, enum=["checks", "placeholders", "terminology", "judge"]),
    OpenApiParameter("marks", str, enum=["systems", "reference"]),
    *(OpenApiParameter(name, str) for name in ("search", "ngram")),
    *(OpenApiParameter(name, int) for name in ("limit", "page")),
]


def _found(request: Request, pk: int, kind: type[ComparisonForm], finding: Finding) -> Response:
    form = form_for(kind, fetch(request.user, TestSet, pk), request.query_params)
    if not form.is_valid():
        raise ValidationError(form.errors)
    if not form.cleaned_data["outputs"]:
        raise InputError("This test set has no translations yet.")
    return Response(find(finding, form))


class ComparisonView(APIView):
    @extend_schema(
        parameters=[*_CHOICE, OpenApiParameter("test", str, enum=["randomisation", "bootstrap"])],
        responses=dict,
    )
    def get(self, request: Request, pk: int) -> Response:
        """Every score with its interval, and for one metric its paired tests and breakdowns."""
        return _found(request, pk, ComparisonForm, findings.comparison)


class MetaEvaluationView(APIView):
    @extend_schema(
        parameters=[*_CHOICE, OpenApiParameter("human", str, description="Imported human scores.")],
        responses=dict,
    )
    def get(self, request: Request, pk: int) -> Response:
        """How well each metric agrees with people, the most accurate first."""
        return _found(request, pk, MetaEvaluationForm, findings.meta_evaluation)


class SideBySideView(APIView):
    @extend_schema(parameters=_BROWSING, responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """A page of 100 segments, and as `selection` the numbers of all that match."""
        return _found(request, pk, BrowserForm, findings.side_by_side)


class NgramsView(APIView):
    @extend_schema(parameters=_BROWSING, responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """The n-grams that each of two systems gets right and the other misses."""
        return _found(request, pk, BrowserForm, findings.ngrams)
