from django.http import HttpRequest, HttpResponse
from django.http.response import HttpResponseBase
from django.views.decorators.http import require_safe

from evalsite.accounts.access import fetch
from mtcore.models import MediaFile, TestSet
from mtcore.web.media.adding import adding_page
from mtcore.web.media.sending import send_media


def add_media(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    return adding_page(request, testset, [testset])


@require_safe
def media_file(request: HttpRequest, pk: int) -> HttpResponseBase:
    return send_media(request, fetch(request.user, MediaFile, pk))
