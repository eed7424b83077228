from dataclasses import asdict
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch, visible
from evalsite.common.api import validated
from mtcore.models import Corpus
from mtcore.nmt.settings import CleaningRules
from mtcore.systems.corpora import saving
from mtcore.systems.corpora.downloads import corpus_file
from mtcore.web.corpora.forms import add_posted_corpus
from mtcore.web.serializers import ROW_FIELDS, JobStateSerializer, SettingsSerializer
from mtcore.web.testsets.api import target_project


class NewCorpusSerializer(SettingsSerializer):
    settings = CleaningRules

    name = serializers.CharField(max_length=120)
    project = serializers.IntegerField(required=False, help_text="By default, your own.")
    source_lang = serializers.CharField(max_length=35, default="")
    target_lang = serializers.CharField(max_length=35, default="")
    source = serializers.FileField(required=False)  # type: ignore[assignment]
    target = serializers.FileField(required=False)
    source_path = serializers.CharField(default="", help_text="For an administrator.")
    target_path = serializers.CharField(default="", help_text="For an administrator.")
    encoding = serializers.CharField(max_length=30, default="")


class CorpusSerializer(serializers.ModelSerializer):
    job = JobStateSerializer(allow_null=True)
    dropped = serializers.SerializerMethodField()
    origins = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()

    class Meta:
        model = Corpus
        fields = (*ROW_FIELDS, "lines", "dropped", "warnings", "origins", "outcome")

    def get_origins(self, corpus: Corpus) -> list[dict[str, Any]]:
        return [asdict(origin) for origin in corpus.origins] if corpus.is_ready else []

    def get_dropped(self, corpus: Corpus) -> dict[str, int]:
        return corpus.cleaning.get("dropped", {})

    def get_warnings(self, corpus: Corpus) -> list[str]:
        return saving.warnings_of(corpus)


class Corpora(APIView):
    parser_classes = (MultiPartParser, JSONParser)

    @extend_schema(operation_id="corpora_list", responses=CorpusSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The corpora of all your projects."""
        return Response(CorpusSerializer(visible(request.user, Corpus), many=True).data)

    @extend_schema(request=NewCorpusSerializer, responses={201: CorpusSerializer})
    def post(self, request: Request) -> Response:
        """Add a corpus, which a job then cleans. One side alone makes a monolingual one."""
        data = validated(request, NewCorpusSerializer)
        corpus = add_posted_corpus(request.user, target_project(request, data.get("project")), data)
        return Response(CorpusSerializer(corpus).data, 201)


class CorpusDetail(APIView):
    @extend_schema(responses=CorpusSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A corpus, with what cleaning dropped."""
        return Response(CorpusSerializer(fetch(request.user, Corpus, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a corpus and its files."""
        saving.delete_corpus(fetch(request.user, Corpus, pk, edit=True))
        return Response(status=204)


class CorpusFile(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """`source.txt.gz`, `target.txt.gz`, `text.txt.gz`, or `sentences.jsonl` with origins."""
        return corpus_file(fetch(request.user, Corpus, pk), name)
