from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.results.cache import current
from campaigns.results.estimates.conventions import CONVENTIONS
from campaigns.web.results.views import question_of, results_file

ONLY = OpenApiParameter("only", description="One group of the ratings, like `domain=news`.")
_RANK_BY = OpenApiParameter(
    "rank_by",
    description="The convention for the order and the clusters. It never changes a verdict.",
    enum=[convention.key for convention in CONVENTIONS],
)
_OF_A_FILE = [
    OpenApiParameter("a", description="For `bins`, the first of two systems to compare."),
    OpenApiParameter("b", description="For `bins`, the second."),
    OpenApiParameter("dark", description="With any value, a chart is drawn for a dark page."),
    OpenApiParameter("shown", description="With any value, the results last computed will do."),
]


class ResultsView(APIView):
    @extend_schema(parameters=[ONLY, _RANK_BY], responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """Systems, pairs, raters and agreement. An undefined figure is null, with a warning."""
        return Response(current(question_of(request, pk)).results.to_json())


class ResultsFileView(APIView):
    @extend_schema(
        operation_id="results_file", parameters=[ONLY, _RANK_BY, *_OF_A_FILE], responses=bytes
    )
    def get(self, request: Request, pk: int, name: str) -> HttpResponse:
        """`report.html`, a table such as `systems.tex`, or a chart such as `intervals.pdf`."""
        return results_file(request, pk, name)
