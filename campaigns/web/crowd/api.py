from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from campaigns.collecting import crowd
from campaigns.web.rating.api import RaterView


class CodeSerializer(serializers.Serializer):
    code = serializers.CharField(allow_null=True)


class Code(RaterView):
    @extend_schema(responses=CodeSerializer)
    def get(self, request: Request) -> Response:
        """A crowd worker's completion code: null until their work is done."""
        return Response({"code": crowd.completion_code(self.rater) or None})
