"""Only the rater's pages are translated, so they choose their language without a middleware."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import render
from django.utils import translation
from django.utils.translation.trans_real import parse_accept_lang_header

from campaigns.locale import LANGUAGES
from campaigns.models import Campaign
from evalsite.common.languages import base_language

_COOKIE = "rater_language"
_YEAR = 365 * 24 * 60 * 60


def raters_language(request: HttpRequest, campaign: Campaign | None = None) -> translation.override:
    """The rater's own choice, else the researcher's, else the browser's."""
    accepted = parse_accept_lang_header(request.headers.get("Accept-Language", ""))
    wishes = [request.GET.get("language"), request.COOKIES.get(_COOKIE)]
    wishes += [campaign.language] if campaign else []
    wishes += [base_language(tag) for tag, _ in accepted]
    return translation.override(next((wish for wish in wishes if wish in LANGUAGES), "en"))


def render_for_rater(
    request: HttpRequest, template: str, context: dict[str, Any], status: int = 200
) -> HttpResponse:
    response = render(request, template, context | {"languages": LANGUAGES}, status=status)
    if (chosen := request.GET.get("language")) in LANGUAGES:
        response.set_cookie(_COOKIE, chosen, _YEAR, samesite="Lax", secure=request.is_secure())
    return response
