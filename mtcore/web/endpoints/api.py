from collections.abc import Mapping
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from evalsite.common.api import validated
from mtcore.llm.prompts import DEFAULT_PROMPT
from mtcore.models import Endpoint, TestSet
from mtcore.systems.endpoints.judging import Judging
from mtcore.systems.endpoints.translating import Translating
from mtcore.web.endpoints.forms import HELP, LARGEST_NUMBER, judging_from, translating_from
from mtcore.web.serializers import JobStateSerializer


def _number(help_text: str, **limits: int) -> serializers.IntegerField:
    options: dict[str, Any] = {"default": None, "allow_null": True, "min_value": 0} | limits
    return serializers.IntegerField(max_value=LARGEST_NUMBER, help_text=help_text, **options)


class EndpointSerializer(serializers.ModelSerializer):
    models = serializers.ListField(
        source="allowed_models",
        child=serializers.CharField(),
        help_text="If there are none, any may be named.",
    )

    class Meta:
        model = Endpoint
        fields = ("id", "name", "models")


class AskingSerializer(serializers.Serializer):
    endpoint = serializers.IntegerField(min_value=0, max_value=LARGEST_NUMBER)
    model = serializers.CharField(max_length=200)
    max_requests = _number(
        "Starts the job, if it takes no more. Without it, they are only counted."
    )
    temperature = serializers.FloatField(
        default=0, allow_null=True, help_text="Send null for a reasoning model that takes none."
    )
    max_completion_tokens = _number(HELP["max_completion_tokens"], min_value=1)
    seed = _number(HELP["seed"])
    reasoning_effort = serializers.SlugField(
        default=None, allow_null=True, max_length=20, help_text=HELP["reasoning_effort"]
    )
    ask_again = serializers.BooleanField(
        default=False, help_text="Ask again where a cached answer was of no use."
    )


class LlmTranslationSerializer(AskingSerializer):
    name = serializers.CharField(max_length=120, default="", help_text=HELP["name"])
    prompt = serializers.CharField(default=DEFAULT_PROMPT, help_text=HELP["prompt"])
    with_document = serializers.BooleanField(default=False, help_text=HELP["with_document"])


class JudgingSerializer(AskingSerializer):
    outputs = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="By default, all."
    )


class EstimateSerializer(serializers.Serializer):
    requests = serializers.IntegerField(help_text="That would be sent.")
    cached = serializers.IntegerField(help_text="That were answered before, and cost nothing.")
    characters = serializers.IntegerField(help_text="Of the prompts that would be sent.")
    example = serializers.ListField(
        child=serializers.DictField(), help_text="A request’s messages."
    )
    warnings = serializers.ListField(child=serializers.CharField())


_REPLIES = {200: EstimateSerializer, 202: JobStateSerializer}


class Endpoints(APIView):
    @extend_schema(responses=EndpointSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The endpoints to which this test set may be sent."""
        endpoints = fetch(request.user, TestSet, pk).project.endpoints.all()
        return Response(EndpointSerializer(endpoints, many=True).data)


class Translate(APIView):
    @extend_schema(request=LlmTranslationSerializer, responses=_REPLIES)
    def post(self, request: Request, pk: int) -> Response:
        """Count the requests for a translation through an endpoint, or start it."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, LlmTranslationSerializer)
        return _count_or_start(translating_from(testset, data), data)


class Judge(APIView):
    @extend_schema(request=JudgingSerializer, responses=_REPLIES)
    def post(self, request: Request, pk: int) -> Response:
        """Count the requests for having translations judged by a model, or start that."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, JudgingSerializer)
        return _count_or_start(judging_from(testset, data), data)


def _count_or_start(work: Translating | Judging, data: Mapping[str, Any]) -> Response:
    if data["max_requests"] is not None:
        return Response(JobStateSerializer(work.start(data["max_requests"])).data, 202)
    estimate = work.estimate()
    example = [{"role": role, "content": text} for role, text in estimate.example]
    return Response(vars(estimate) | {"example": example, "warnings": work.warnings()})
