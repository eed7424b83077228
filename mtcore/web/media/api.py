from collections import defaultdict

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from mtcore.models import MediaFile, TestSet
from mtcore.testsets.media.storing import media_of
from mtcore.web.media.adding import NewMediaSerializer, adding_reply
from mtcore.web.media.sending import send_media
from mtcore.web.testsets.api import UploadView


class MediaFileSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    content_type = serializers.CharField()
    segments = serializers.ListField(child=serializers.IntegerField(), help_text="Their numbers.")


class TestSetMedia(UploadView):
    @extend_schema(responses=MediaFileSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The files that its segments show."""
        testset = fetch(request.user, TestSet, pk)
        shown = media_of(testset)
        numbers = defaultdict(list)
        for segment, number in testset.segments.values_list("pk", "number"):
            for file in shown.get(segment, []):
                numbers[file].append(number)
        files = [vars(file) | {"segments": segments} for file, segments in numbers.items()]
        return Response(MediaFileSerializer(files, many=True).data)

    @extend_schema(request=NewMediaSerializer, responses={201: dict, 200: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Add the pictures, audio and video that its segments name. Repeat `media` for several."""
        return adding_reply(request, [fetch(request.user, TestSet, pk, edit=True)])


class MediaContent(APIView):
    @extend_schema(responses={(200, "*/*"): bytes, (206, "*/*"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A media file, or the `Range` of it that you ask for."""
        return send_media(request, fetch(request.user, MediaFile, pk))
