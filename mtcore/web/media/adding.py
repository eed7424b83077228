"""Adding media files to saved test sets, one or an evaluation's, on a page and through the API."""

from collections.abc import Sequence
from typing import Any

from django.core.files.uploadedfile import UploadedFile
from django.http import HttpRequest, HttpResponse
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from evalsite.accounts.pages import show
from evalsite.common import pool
from evalsite.common.api import validated
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.testsets.media.delivery import MediaReport, rows_in_media
from mtcore.testsets.media.storing import add_media
from mtcore.web.media_fields import media_field, media_uploads
from mtcore.web.previews import PreviewedForm
from mtcore.web.testsets.upload_views import go_to

_LAUNCHED = "Campaigns that are launched already go on without these files. A copy of one has them."


class MediaForm(PreviewedForm):
    media = media_field(required=True)  # type: ignore[assignment]


class NewMediaSerializer(serializers.Serializer):
    media = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        min_length=1,
        help_text="A zip, or each file.",
    )
    preview = serializers.BooleanField(default=False, help_text="Only say what would match.")


def adding_page(request: HttpRequest, owner: Any, testsets: Sequence[TestSet]) -> HttpResponse:
    form = MediaForm(request.POST or None, request.FILES or None)
    context: dict[str, Any] = {"form": form, "owner": owner}
    if form.is_valid():
        with errors_on(form):
            report = _add(testsets, form.cleaned_data["media"], save=form.saves)
            if form.saves:
                return go_to(request, owner.get_absolute_url())
            context |= {"media": report, "warnings": _warnings(report, testsets)}
    return show(request, "mtcore/media/add.html#preview", owner, **context)


def adding_reply(request: Request, testsets: Sequence[TestSet]) -> Response:
    data = validated(request, NewMediaSerializer)
    report = _add(testsets, data["media"], save=not data["preview"])
    reply = {"media": report.to_json(), "warnings": _warnings(report, testsets)}
    return Response(reply, 200 if data["preview"] else 201)


def _add(testsets: Sequence[TestSet], files: Sequence[UploadedFile], *, save: bool) -> MediaReport:
    uploads = media_uploads(files)
    size = rows_in_media(uploads) + sum(testset.size for testset in testsets)
    return pool.run(add_media, testsets, uploads, save, size=size)


def _warnings(report: MediaReport, testsets: Sequence[TestSet]) -> list[str]:
    rated = {"launched__isnull": False, "is_imported": False}
    if any(testset.campaigns.filter(**rated).exists() for testset in testsets):
        return [*report.warnings, _LAUNCHED]
    return report.warnings
