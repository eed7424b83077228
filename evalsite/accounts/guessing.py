"""Turns away an address that keeps trying wrong links or tokens.

Only wrong secrets are counted or refused, so a right one costs nothing and works from any address:
an agency's raters often share one with whoever is guessing.
"""

import logging

from django.core.cache import caches
from django.http import HttpRequest, HttpResponse

from evalsite.common.middleware import Handler, refusal

MOST_GUESSES = 30
_WINDOW_SECONDS = 15 * 60

_log = logging.getLogger(__name__)


def limit_guesses(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        response = get_response(request)
        secret = _wrong_secret(request, response)
        if secret and not _within_limit(request.META.get("REMOTE_ADDR", ""), secret):
            detail = "Too many wrong links or tokens came from your address. Check yours."
            response = refusal(request, 429, "Too many attempts", detail)
            response["Retry-After"] = str(_WINDOW_SECONDS)
        return response

    return middleware


def _wrong_secret(request: HttpRequest, response: HttpResponse) -> str | None:
    if response.status_code == 401:
        return request.headers.get("Authorization")
    if response.status_code == 404 and (match := request.resolver_match):
        return match.kwargs.get("token") or match.kwargs.get("key")
    return None


def _within_limit(address: str, secret: str) -> bool:
    """A secret counts once, so the open page of a revoked rater is not taken for guessing."""
    cache = caches["guesses"]
    name = str(hash(address))
    tried = cache.get(name, set()) | {hash(secret)}
    if len(tried) > MOST_GUESSES:
        return False
    if len(tried) == MOST_GUESSES and tried != cache.get(name):
        _log.warning("Guessing of links or tokens from %s", address)
    cache.set(name, tried, _WINDOW_SECONDS)
    return True
