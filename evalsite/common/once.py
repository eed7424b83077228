"""A form that is sent twice does its work once.

`{% once %}` gives a form a random key each time it is drawn. When that form succeeds, which is when
it redirects without an error message, a receipt notes where it led. The same key with the same
values then leads there again. With other values it is a new request, as from someone who went back
to make a second thing.

Receipts are files, so that a lock which ends with its process can guard them. Their names are
digests, and they hold neither the key nor anything that was typed.
"""

import json
import logging
import secrets
import time
from dataclasses import asdict, dataclass, field
from pathlib import Path

from django.conf import settings
from django.contrib import messages
from django.db import DatabaseError
from django.http import HttpRequest, HttpResponse, UnreadablePostError
from django.shortcuts import redirect, resolve_url
from django.utils.crypto import salted_hmac
from django_htmx.http import HttpResponseClientRedirect
from filelock import FileLock

from evalsite.common.forms import content_digest
from evalsite.common.middleware import Handler, storage_failure

FIELD = "once"
# Fields whose names begin with `shown_` only keep the page as it looked, such as an open fold.
_NO_PART = ("csrfmiddlewaretoken", "shown_")
_KEPT = 30 * 24 * 60 * 60  # Seconds.
_SECRET_SHOWN = 60  # Seconds in which a repeat is a second click, whose sender saw no answer.
_log = logging.getLogger(__name__)


@dataclass
class _Receipt:
    location: str = ""
    by_script: bool = False  # The page's script is told to go there.
    salt: str = ""  # Of the secret that the answer showed, if it showed one.
    created: float = field(default_factory=time.time)


@dataclass(frozen=True)
class Secret:
    text: str
    is_new: bool


def new_key() -> str:
    return secrets.token_hex(32)


def secret_for(request: HttpRequest) -> Secret:
    """A secret for a page that shows it once. A second click gets the same one.

    It follows from the form's key, which only the browser has, so it need not be stored.
    """
    receipt = getattr(request, "receipt", _Receipt())
    is_new = not receipt.salt
    receipt.salt = receipt.salt or new_key()
    receipt.location = request.path
    parts = receipt.salt + request.POST.get(FIELD, "")
    return Secret(salted_hmac("secret", parts, algorithm="sha256").hexdigest()[:32], is_new)


def send_once(get_response: Handler) -> Handler:
    def middleware(request: HttpRequest) -> HttpResponse:
        # The API reads its own bodies, and has no forms.
        if request.method != "POST" or request.path.startswith("/api/"):
            return get_response(request)
        try:
            if not request.POST.get(FIELD):
                return get_response(request)
            path = settings.HOME / "sent-forms" / _digest(request)
            # Forms share a few thousand locks, so that the locks never need clearing away.
            with FileLock(settings.HOME / "locks" / f"form-{path.name[:3]}"):
                return _answer(request, path, get_response)
        except UnreadablePostError:  # The sender gave up halfway.
            return HttpResponse(status=400)
        except (OSError, DatabaseError) as error:
            if response := storage_failure(request, error):
                return response
            raise

    return middleware


def _digest(request: HttpRequest) -> str:
    values = [item for item in request.POST.lists() if not item[0].startswith(_NO_PART)]
    files = [
        (field, file.name, content_digest(file))
        for field, uploads in request.FILES.lists()
        for file in uploads
    ]
    sent = repr([request.user.pk, request.get_full_path(), sorted(values), files])
    return salted_hmac("sent form", sent, algorithm="sha256").hexdigest()


def _answer(request: HttpRequest, path: Path, get_response: Handler) -> HttpResponse:
    is_repeat = path.exists()
    receipt = _Receipt(**json.loads(path.read_text())) if is_repeat else _Receipt()
    if is_repeat and not (receipt.salt and time.time() < receipt.created + _SECRET_SHOWN):
        return _first_result(request, receipt)
    request.receipt = receipt  # type: ignore[attr-defined]
    response = get_response(request)
    if not receipt.salt:
        receipt.by_script = "HX-Redirect" in response
        receipt.location = response.get("HX-Redirect") or response.get("Location") or ""
    if not is_repeat and _has_succeeded(request, response, receipt.location):
        try:
            _keep(receipt, path)
        except OSError as error:  # The work is done, and its sender must hear so.
            _log.error("Cannot note that a form was sent: %s", error)
    return response


def _first_result(request: HttpRequest, receipt: _Receipt) -> HttpResponse:
    if receipt.by_script or "HX-Request" not in request.headers:  # A whole page follows.
        messages.info(request, "That form had been sent already, so nothing was done twice.")
    if receipt.by_script:
        return HttpResponseClientRedirect(receipt.location)
    return redirect(receipt.location)


def _has_succeeded(request: HttpRequest, response: HttpResponse, location: str) -> bool:
    is_signed_out = location.startswith(resolve_url(settings.LOGIN_URL))
    if not location or is_signed_out or response.status_code >= 400:
        return False
    waiting = messages.get_messages(request)
    was_used = waiting.used  # type: ignore[union-attr]
    is_refused = any(message.level == messages.ERROR for message in waiting)
    waiting.used = was_used  # type: ignore[union-attr]
    return not is_refused


def _keep(receipt: _Receipt, path: Path) -> None:
    path.parent.mkdir(exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.write_text(json.dumps(asdict(receipt)))
    unfinished.replace(path)
    with FileLock(settings.HOME / "locks" / "sent-forms"):
        for old in path.parent.glob("*"):
            if not old.suffix and old.stat().st_mtime < time.time() - _KEPT:
                old.unlink()
