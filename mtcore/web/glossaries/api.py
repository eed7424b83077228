from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalsite.accounts.access import fetch
from evalsite.common.api import validated
from mtcore.models import TestSet
from mtcore.scoring.glossary_changes import remove_glossary, set_glossary
from mtcore.testsets.glossaries.listing import Listing, listing_of
from mtcore.testsets.saving import input_file
from mtcore.web.testsets.api import UploadView


class GlossaryFileSerializer(serializers.Serializer):
    file = serializers.FileField(help_text="TBX, CSV, TSV or XLSX.")
    encoding = serializers.CharField(max_length=30, default="", allow_blank=True)


class GlossaryView(UploadView):
    @extend_schema(
        parameters=[OpenApiParameter("search", str), OpenApiParameter("page", int)], responses=dict
    )
    def get(self, request: Request, pk: int) -> Response:
        """A page of 100 terms, with the number of segments in which each occurs."""
        testset, query = fetch(request.user, TestSet, pk), request.query_params
        return Response(_reply(listing_of(testset, query.get("search", ""), query.get("page"))))

    @extend_schema(request=GlossaryFileSerializer, responses={201: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Add or replace the glossary. Terminology is then scored again."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, GlossaryFileSerializer)
        warnings = set_glossary(testset, input_file(data["file"], data["encoding"]))
        return Response(_reply(listing_of(testset)) | {"warnings": warnings}, 201)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Remove the glossary, and the scores of terminology."""
        remove_glossary(fetch(request.user, TestSet, pk, edit=True))
        return Response(status=204)


def _reply(listing: Listing | None) -> dict[str, Any]:
    return asdict(listing or Listing("", size=0, segments=0, matching=0, page=1, pages=1, terms=[]))
