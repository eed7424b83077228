from collections.abc import Callable
from datetime import date
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.views import APIView

from campaigns.collecting.workload import UNITS
from campaigns.models import Campaign
from campaigns.web.workload import files
from campaigns.web.workload.forms import SheetForm
from evalsite.common.errors import InputError

_PARAMETERS = [
    OpenApiParameter("from", date, description="The first day, in the site's time zone."),
    OpenApiParameter("to", date, description="The last day, which belongs to the period too."),
    OpenApiParameter("rate", str, description="Such as `0.08` or `0,08`. It adds an `amount`."),
    OpenApiParameter("per", str, enum=list(UNITS), description="What the rate is for."),
]


def sheet_view(file: files.SheetFile) -> Callable[..., Any]:
    if file.by_person:
        rows = "each person, over all campaigns"
    else:
        rows = "each rater" if file.model is Campaign else "each rater and campaign"

    class Workload(APIView):
        @extend_schema(
            description=f"Screens, source words and active seconds, with a row for {rows}.",
            parameters=_PARAMETERS,
            responses={(200, files.TYPES[file.ending].partition(";")[0]): bytes},
        )
        def get(self, request: Request, pk: int) -> HttpResponseBase:
            holder = file.fetch_holder(request.user, pk)
            form = SheetForm(request.query_params)
            if not form.is_valid():
                field, errors = next(iter(form.errors.items()))
                raise InputError(str(errors[0]), field)
            return files.download(file, form.query_for(holder, request))

    return Workload.as_view()
