import json
from typing import Any, cast

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch, visible
from evalsite.accounts.models import Project, User
from evalsite.accounts.projects import own_project
from evalsite.common.api import validated
from mtcore.models import Output, TestSet
from mtcore.testsets.assemble import Layout
from mtcore.testsets.downloads import testset_table
from mtcore.testsets.formats.base import Choices
from mtcore.testsets.saving import input_file, show_notes
from mtcore.web.media_fields import media_uploads
from mtcore.web.testsets.uploads import Upload, UploadOutcome, receive


class NameMapping(serializers.CharField):
    """A JSON object of names, sent as one field of a multipart form."""

    def __init__(self, help_text: str) -> None:
        super().__init__(help_text=help_text, max_length=100_000, required=False)

    def run_validation(self, data: Any = serializers.empty) -> dict[str, str]:
        try:
            names = json.loads(super().run_validation(data) or "{}")
        except (ValueError, RecursionError):
            names = None
        if not isinstance(names, dict) or not all(isinstance(n, str) for n in names.values()):
            raise serializers.ValidationError("Give a JSON object whose values are names.")
        return names


class OutputSerializer(serializers.ModelSerializer):
    system = serializers.CharField()
    scores = serializers.SerializerMethodField()

    class Meta:
        model = Output
        fields = ("id", "system", "is_reference", "coverage", "scores")

    def get_scores(self, output: Output) -> dict[str, dict[str, Any]]:
        results = output.results.values_list("metric", "score", "signature")
        return {key: {"score": score, "signature": signature} for key, score, signature in results}


class TestSetSerializer(serializers.ModelSerializer):
    segments = serializers.IntegerField(source="size")
    outputs = OutputSerializer(source="listed_outputs", many=True)

    class Meta:
        model = TestSet
        fields = ("id", "project", "name", "source_lang", "target_lang", "segments", "outputs")


class NewTestSetSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    project = serializers.IntegerField(required=False, help_text="By default, your own.")
    source_lang = serializers.CharField(max_length=35, default="")
    target_lang = serializers.CharField(max_length=35, default="")
    source = serializers.FileField()  # type: ignore[assignment]
    reference = serializers.ListField(child=serializers.FileField(), default=list)
    documents = serializers.FileField(
        required=False, help_text="WMT's .docs file or metadata JSON Lines, beside plain text."
    )
    media = serializers.ListField(
        child=serializers.FileField(allow_empty_file=True),
        default=list,
        help_text="The pictures, audio and video that segments name: a zip, or each file.",
    )
    paragraphs = serializers.BooleanField(
        default=False, help_text="Split rows that are whole documents into their paragraphs."
    )
    columns = NameMapping(help_text='JSON that gives a table\'s columns roles: {"Text": "source"}.')
    header = serializers.ChoiceField(
        ("yes", "no"), required=False, help_text="Whether a table's first row names its columns."
    )
    encoding = serializers.CharField(max_length=30, default="")


class NewOutputSerializer(serializers.Serializer):
    system = serializers.CharField(max_length=120)
    file = serializers.FileField()
    is_reference = serializers.BooleanField(default=False)
    encoding = serializers.CharField(max_length=30, default="")


class NotesSerializer(serializers.Serializer):
    shown = serializers.BooleanField(help_text="Whether raters see the segments' notes.")


class UploadView(APIView):
    parser_classes = (MultiPartParser,)


def target_project(request: Request, pk: int | None) -> Project:
    """The project that a request names, or else the researcher's own."""
    if pk is None:
        return own_project(cast(User, request.user))
    return fetch(request.user, Project, pk, edit=True)


def _saved(upload: Upload) -> UploadOutcome:
    outcome = receive(upload, save=True)
    if outcome.error:
        raise outcome.error
    return outcome


class TestSets(UploadView):
    @extend_schema(operation_id="testsets_list", responses=TestSetSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The test sets of all your projects."""
        found = visible(request.user, TestSet).order_by("pk")
        return Response(TestSetSerializer(found, many=True).data)

    @extend_schema(request=NewTestSetSerializer, responses={201: TestSetSerializer})
    def post(self, request: Request) -> Response:
        """Upload a test set. Repeat `reference` for several references."""
        data = validated(request, NewTestSetSerializer)
        into = target_project(request, data["project"]) if "project" in data else request.user
        has_header = data["header"] == "yes" if "header" in data else None
        roles = data.get("columns", {})
        documents = input_file(data["documents"], data["encoding"]) if "documents" in data else None
        upload = Upload(
            cast(Project | User, into),
            source=input_file(data["source"], data["encoding"]),
            references=[input_file(file, data["encoding"]) for file in data["reference"]],
            name=data["name"],
            choices=Choices(data["source_lang"], data["target_lang"], roles, has_header),
            layout=Layout(documents, data["paragraphs"]),
            media=media_uploads(data["media"]),
        )
        done = _saved(upload)
        columns = [column.to_json() for column in done.columns]
        reply = {**TestSetSerializer(done.saved).data, "columns": columns}
        if done.media:
            reply["media"] = done.media.to_json()
        if done.notes:
            reply["notes"] = done.notes.to_json()
        return Response(reply | {"warnings": done.warnings}, 201)


class TestSetReader(APIView):
    # `campaigns` adds renaming and the route, because ratings follow a name too.

    @extend_schema(responses=TestSetSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A test set, with the scores computed so far."""
        return Response(TestSetSerializer(fetch(request.user, TestSet, pk)).data)


class Outputs(UploadView):
    @extend_schema(request=NewOutputSerializer, responses={201: OutputSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add one system's output, or one more reference."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, NewOutputSerializer)
        files = [input_file(data["file"], data["encoding"])]
        references, outputs = (files, []) if data["is_reference"] else ([], files)
        outcome = _saved(Upload(testset, references, outputs, name=data["system"]))
        output = testset.listed_outputs().get(system__name=data["system"])
        return Response({**OutputSerializer(output).data, "warnings": outcome.warnings}, 201)


class Notes(APIView):
    @extend_schema(responses=NotesSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response({"shown": bool(fetch(request.user, TestSet, pk).notes_shown_since)})

    @extend_schema(request=NotesSerializer, responses=NotesSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Holds for the campaigns that are launched from now on."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, NotesSerializer)
        show_notes(testset, data["shown"])
        return Response(data)


class TestSetCsv(APIView):
    @extend_schema(responses={(200, "text/csv"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """The source, references and outputs as one table, which can be uploaded again."""
        return testset_table(fetch(request.user, TestSet, pk), "csv")


class TestSetJsonLines(APIView):
    @extend_schema(responses={(200, "application/jsonl"): bytes})
    def get(self, request: Request, pk: int) -> HttpResponseBase:
        """A line for each system and segment, to be scored elsewhere, such as by MetricX."""
        return testset_table(fetch(request.user, TestSet, pk), "jsonl")
