from django.http import HttpResponse
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.models import Campaign
from campaigns.results.requests import results_of
from campaigns.web.results.views import results_file
from evalsite.accounts.access import fetch
from evalsite.common.pool import Busy

_ONLY = OpenApiParameter("only", description="One group of the ratings, like `domain=news`.")


class Computed(APIView):
    """A view whose answer may have to wait for the analyst."""

    def handle_exception(self, exc: Exception) -> Response:
        if isinstance(exc, Busy):
            detail = "The results are being computed. Ask again in a moment."
            return Response({"detail": detail}, status=503, headers={"Retry-After": "5"})
        return super().handle_exception(exc)


class Results(Computed):
    @extend_schema(parameters=[_ONLY], responses=OpenApiTypes.OBJECT)
    def get(self, request: Request, pk: int) -> Response:
        """Systems, pairs, raters and agreement. An undefined figure is null, with a warning."""
        campaign = fetch(request.user, Campaign, pk)
        return Response(results_of(campaign, request.query_params.get("only", "")))


class ResultsFile(Computed):
    @extend_schema(operation_id="results_file", parameters=[_ONLY], responses=OpenApiTypes.BINARY)
    def get(self, request: Request, pk: int, name: str) -> HttpResponse:
        """`report.html`, a table such as `systems.tex`, or a chart such as `intervals.pdf`."""
        return results_file(fetch(request.user, Campaign, pk), name, request.query_params)
