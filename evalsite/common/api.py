"""What all API views share."""

import json
import re
from collections.abc import Iterable
from typing import Any

from django.core.exceptions import SuspiciousOperation, TooManyFilesSent
from rest_framework import exceptions
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.parsers import JSONParser
from rest_framework.renderers import BaseRenderer
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.serializers import Serializer

from evalsite.common.errors import InputError

_UNSTORABLE = re.compile(r"\\u0000|[\ud800-\udfff]")
_REFUSALS = {
    "400": "Bad input. The body names each field at fault, or has a `detail`.",
    "401": "The token is missing, wrong or revoked.",
    "403": "A viewer may not do this.",
    "404": "There is no such thing in your projects.",
    "409": "The campaign's state does not allow this.",
    "413": "The body is too large.",
    "415": "The body is not of a type that this route reads.",
    "429": "Too many wrong tokens came from this address.",
    "503": "The answer is still being computed, or the database or the disk failed. Ask again.",
}


class AlwaysJson(DefaultContentNegotiation):
    """Ignore `Accept`: a client that asks a download for `text/csv` must not get a 406."""

    def select_renderer(
        self, request: Request, renderers: Iterable[BaseRenderer], format_suffix: str | None = None
    ) -> tuple[BaseRenderer, str]:
        renderer = next(iter(renderers))
        return renderer, renderer.media_type


class StorableJson(JSONParser):
    """Refuses what JSON can spell but a database cannot keep, wherever in the body it is."""

    def parse(self, *arguments: Any, **options: Any) -> Any:
        body = super().parse(*arguments, **options)
        try:
            text = json.dumps(body, ensure_ascii=False, allow_nan=False)
        except ValueError:
            raise exceptions.ParseError("The body holds a number that is too large.") from None
        if _UNSTORABLE.search(text.replace("\\\\", "")):
            raise exceptions.ParseError("The body holds a NUL, or half of a character.")
        return body


def validated(request: Request, serializer: type[Serializer], **options: Any) -> dict[str, Any]:
    body = serializer(data=request.data, **options)
    body.is_valid(raise_exception=True)
    return body.validated_data


def handle_exception(error: Exception, context: dict[str, Any]) -> Response | None:
    from rest_framework.views import exception_handler  # That module loads this one's classes.

    if isinstance(error, InputError):
        detail: Any = {error.field: [str(error)]} if error.field else {"detail": str(error)}
        error = exceptions.ValidationError(detail)
    elif isinstance(error, TooManyFilesSent):
        return None  # It gets the same answer as from a page.
    elif isinstance(error, SuspiciousOperation | RecursionError):
        error = exceptions.ParseError("The request is too large, too deeply nested or malformed.")
    return exception_handler(error, context)


def describe_refusals(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Add to the OpenAPI description the refusals that any route can give."""
    content = {"application/json": {"schema": {"type": "object"}}}
    result["components"]["responses"] = {
        f"Refusal{status}": {"description": reason, "content": content}
        for status, reason in _REFUSALS.items()
    }
    for operations in result["paths"].values():
        for operation in operations.values():
            for status in _REFUSALS:
                refusal = {"$ref": f"#/components/responses/Refusal{status}"}
                operation["responses"].setdefault(status, refusal)
    return result
