"""What stands around every request: who is asking, and what a failure looks like."""

import errno
import logging
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.contrib.auth.middleware import LoginRequiredMiddleware
from django.core.exceptions import TooManyFilesSent
from django.db import DataError, InterfaceError, OperationalError
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.template.loader import render_to_string
from django.utils.deprecation import MiddlewareMixin
from django.views import defaults

from evalsite.common.errors import InputError
from evalsite.common.pool import Busy

Handler = Callable[[HttpRequest], HttpResponse]

_NO_ROOM = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)
_log = logging.getLogger(__name__)


def visitor_address(get_response: Handler) -> Handler:
    """Behind proxies, take the address that the outermost one saw. The rest can be forged."""

    def middleware(request: HttpRequest) -> HttpResponse:
        if settings.PROXIES and (forwarded := request.META.get("HTTP_X_FORWARDED_FOR")):
            request.META["REMOTE_ADDR"] = forwarded.split(",")[-settings.PROXIES :][0].strip()
        return get_response(request)

    return middleware


def refusal(request: HttpRequest, status: int, title: str, detail: str) -> HttpResponse:
    """An error as JSON for the API, or else as a page that needs no database."""
    if request.path.startswith("/api/"):
        return JsonResponse({"detail": detail}, status=status)
    page = render_to_string("evalsite/common/refusal.html", {"title": title, "detail": detail})
    return HttpResponse(page, status=status)


def limit_size(get_response: Handler) -> Handler:
    """Refuse an upload by its stated size, before it is spooled to the disk."""

    def middleware(request: HttpRequest) -> HttpResponse:
        size = str(request.META.get("CONTENT_LENGTH", ""))
        if size.isdecimal() and int(size) > settings.UPLOAD_MB * 1e6:
            detail = f"An upload is at most {settings.UPLOAD_MB:,} MB in all."
            return refusal(request, 413, "Too large", detail)
        return get_response(request)

    return middleware


def bad_request(request: HttpRequest, exception: Exception) -> HttpResponse:
    """Django refuses a form of very many files while it reads it, before any view."""
    if not isinstance(exception, TooManyFilesSent):
        return defaults.bad_request(request, exception)
    most = settings.DATA_UPLOAD_MAX_NUMBER_FILES
    detail = f"An upload has at most {most} files. Pack more than that into a zip."
    return refusal(request, 400, "Too many files", detail)


class SignInRequired(LoginRequiredMiddleware):
    """A page's own script gets 401. It would follow a redirect, and show the sign-in in a card."""

    def handle_no_permission(self, request: HttpRequest, view_func: Any) -> Any:
        if "HX-Request" in request.headers:
            return refusal(request, 401, "Signed out", "Sign in again.")
        return super().handle_no_permission(request, view_func)


class Faults(MiddlewareMixin):
    """Turns the failures that any view can meet into answers that say what to do."""

    def process_exception(self, request: HttpRequest, error: Exception) -> HttpResponse | None:
        if isinstance(error, InputError):
            return refusal(request, 400, "This cannot be done", str(error))
        if isinstance(error, Busy):
            return _later(request, "Still computing", "This is being computed. Ask again shortly.")
        if isinstance(error, DataError | OverflowError | UnicodeEncodeError):
            _log.warning("Cannot store what was sent to %s", request.path, exc_info=error)
            detail = "A value is too large, or holds a character that cannot be stored."
            return refusal(request, 400, "Not saved", detail)
        return storage_failure(request, error)

    def process_response(self, request: HttpRequest, response: HttpResponse) -> HttpResponse:
        unrouted = response.status_code == 404 and request.resolver_match is None
        if unrouted and request.path.startswith("/api/"):
            return refusal(request, 404, "Not found", "There is no such route.")
        return response


def storage_failure(request: HttpRequest, error: Exception) -> HttpResponse | None:
    full = isinstance(error, OSError) and error.errno in _NO_ROOM
    if not full and not isinstance(error, OperationalError | InterfaceError):
        return None
    _log.error("Storage failed at %s: %s", request.path, error)
    detail = "The server's disk is full or its database is unavailable. Try again later."
    return _later(request, "The server could not finish this", detail)


def _later(request: HttpRequest, title: str, detail: str) -> HttpResponse:
    response = refusal(request, 503, title, detail)
    response["Retry-After"] = "5"
    return response
