"""A rater's way to the pictures, audio and video of their own items.

A browser sends no token with the request of a picture or a player. In the address it would be
passed on with every copied link, so the rater's page puts it into a cookie for these routes alone.
"""

from django.conf import settings
from django.http import HttpResponse
from django.http.response import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework.exceptions import NotFound
from rest_framework.request import Request

from campaigns.collecting.held_media import held_file
from campaigns.models import Participant
from campaigns.web.rating.api import RaterScheme, RaterToken, RaterView
from mtcore.testsets.media.storing import uses_in
from mtcore.web.media.sending import send_media

_COOKIE = "rater"


def admit_to_media(response: HttpResponse, rater: Participant, token: str) -> None:
    """Each rater's cookie has its own path, as one browser may be open on several campaigns."""
    if uses_in(rater.campaign.rated_testset).exists():
        path = reverse("rate-media", args=[rater.pk, 0]).removesuffix("0/")
        secure = settings.SESSION_COOKIE_SECURE
        response.set_cookie(_COOKIE, token, path=path, secure=secure, httponly=True, samesite="Lax")


class RaterTokenOrCookie(RaterToken):
    """`Token …`, with the token at the end of a rater's link, or the cookie of their page."""

    def authenticate(self, request: Request) -> tuple[Participant, None] | None:
        if "Authorization" in request.headers or _COOKIE not in request.COOKIES:
            return super().authenticate(request)
        return self.authenticate_credentials(request.COOKIES[_COOKIE])


class RaterMediaScheme(RaterScheme):
    target_class = RaterTokenOrCookie
    name = "rater-media"


class OwnMedia(RaterView):
    authentication_classes = (RaterTokenOrCookie,)

    @extend_schema(responses={(200, "*/*"): bytes, (206, "*/*"): bytes})
    def get(self, request: Request, rater: int, file: int) -> HttpResponseBase:
        """A file in the `media` of one of your items, or the `Range` of it that you ask for."""
        if rater != self.rater.pk or not (found := held_file(self.rater, file)):
            raise NotFound("None of your items shows this file.")
        return send_media(request, found)
