from collections.abc import Callable
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from campaigns.models import Campaign
from campaigns.protocols import protocols
from campaigns.ratings.exports import export_ratings
from campaigns.ratings.writers.base import Writer
from campaigns.results.cache import group_of
from campaigns.web.results.api import ONLY
from evalsite.accounts.access import fetch


def export_view(writer: Writer) -> Callable[..., Any]:
    """A route for each format, so that each is described with its own content type."""
    fitting = [key for key, protocol in protocols().items() if writer.fits(protocol)]
    only = f" For {', '.join(fitting)}." if len(fitting) < len(protocols()) else ""
    content_type = writer.content_type.partition(";")[0]

    class Ratings(APIView):
        @extend_schema(
            description=writer.summary + only,
            parameters=[ONLY],
            responses={(200, content_type): dict if content_type == "application/json" else bytes},
        )
        def get(self, request: Request, pk: int) -> HttpResponseBase:
            campaign = fetch(request.user, Campaign, pk)
            group = group_of(campaign, request.query_params.get("only", ""))
            return export_ratings(campaign, writer.key, group)

    return Ratings.as_view()
