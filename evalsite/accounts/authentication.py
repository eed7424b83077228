import re
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.utils.deprecation import MiddlewareMixin
from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from evalsite.accounts.models import User
from evalsite.accounts.users import token_owner

_REFUSAL = "This is not a researcher's token, or it was revoked."
_DOWNLOAD = re.compile(r"/(?!api/).*\.\w+")


class ResearcherToken(TokenAuthentication):
    """`Token …`, with a token from `evalsite token` or the account page."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_owner(key):
            return user, None
        raise AuthenticationFailed(_REFUSAL)


class TokenDownloads(MiddlewareMixin):
    """A token also opens each address on the pages that ends in a file's name.

    So a script can fetch every table and chart, as a page links it, but can open no page or form.
    """

    def process_view(self, request: HttpRequest, *view: Any) -> HttpResponse | None:
        kind, _, key = request.headers.get("Authorization", "").partition(" ")
        is_download = request.method in ("GET", "HEAD") and _DOWNLOAD.fullmatch(request.path)
        if not is_download or kind.lower() != "token" or request.user.is_authenticated:
            return None
        if not (user := token_owner(key.strip())):
            return JsonResponse({"detail": _REFUSAL}, status=401)
        request.user = user
        return None


class TokenScheme(OpenApiAuthenticationExtension):
    """Describes a token class to the OpenAPI schema by its docstring."""

    target_class: type[TokenAuthentication] = ResearcherToken
    name = "researcher"

    def get_security_definition(self, auto_schema: object) -> dict[str, str]:
        description = self.target.__doc__
        return {
            "type": "apiKey",
            "in": "header",
            "name": "Authorization",
            "description": description,
        }
