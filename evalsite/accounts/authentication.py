from drf_spectacular.extensions import OpenApiAuthenticationExtension
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed

from evalsite.accounts.models import User
from evalsite.accounts.users import token_owner


class ResearcherToken(TokenAuthentication):
    """`Token …`, with a token from `evalsite token` or the account page."""

    def authenticate_credentials(self, key: str) -> tuple[User, None]:
        if user := token_owner(key):
            return user, None
        raise AuthenticationFailed("This is not a researcher's token, or it was revoked.")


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
