from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from evalsite.common.api import validated
from mtcore.models import Output, TestSet
from mtcore.scoring.imported_scores import import_alignments, import_scores
from mtcore.scoring.score_files.base import ScoreChoices
from mtcore.scoring.score_files.summary import report
from mtcore.scoring.score_files.table import ROLES
from mtcore.scoring.scores import request_metrics, scoring_jobs
from mtcore.testsets.saving import input_file
from mtcore.web.testsets.api import NameMapping, UploadView


class ModelsField(serializers.DictField):
    def __init__(self) -> None:
        about = "By a learned metric's key. Only an administrator can name one that is not offered."
        super().__init__(child=serializers.CharField(max_length=500), default=dict, help_text=about)


class MetricRequestSerializer(serializers.Serializer):
    metrics = serializers.ListField(child=serializers.CharField(max_length=40), max_length=100)
    outputs = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="By default, all."
    )
    models = ModelsField()


class ScoreFilesSerializer(serializers.Serializer):
    file = serializers.ListField(child=serializers.FileField(), min_length=1)
    name = serializers.CharField(max_length=60, default="", allow_blank=True)
    lower_is_better = serializers.BooleanField(
        default=None,
        allow_null=True,
        help_text="By default as in the metric's last import, or true for a known error metric.",
    )
    system = serializers.CharField(
        max_length=120, default="", allow_blank=True, help_text="If a file does not name it."
    )
    columns = NameMapping(f"JSON with the role of a heading or a number: {', '.join(ROLES)}.")
    encoding = serializers.CharField(max_length=30, default="", allow_blank=True)
    preview = serializers.BooleanField(default=False, help_text="Save nothing, and answer 200.")


class AlignmentFileSerializer(serializers.Serializer):
    file = serializers.FileField()


class Metrics(APIView):
    @extend_schema(responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """The test set's latest scoring jobs, newest first."""
        jobs = scoring_jobs(fetch(request.user, TestSet, pk))
        return Response({"jobs": list(jobs.values("id", "state", "progress", "error")[:20])})

    @extend_schema(request=MetricRequestSerializer, responses={202: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Have more quality or style metrics computed."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, MetricRequestSerializer)
        is_administrator = getattr(request.user, "is_superuser", False)
        asked = data["metrics"], data["outputs"], data["models"]
        job = request_metrics(testset, *asked, is_administrator)
        return Response({"job": job.pk}, 202)


class ImportedScores(UploadView):
    @extend_schema(request=ScoreFilesSerializer, responses={200: dict, 201: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Import scores that were computed elsewhere. Repeat `file` for several."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        data = validated(request, ScoreFilesSerializer)
        files = [input_file(file, data["encoding"]) for file in data["file"]]
        higher = None if data["lower_is_better"] is None else not data["lower_is_better"]
        choices = ScoreChoices(data["name"], higher, data["system"], data.get("columns", {}))
        outcome = import_scores(testset, files, choices, save=not data["preview"])
        reply = report(outcome.metrics, outcome.columns, outcome.warnings)
        return Response(reply, 200 if data["preview"] else 201)


class Alignments(UploadView):
    @extend_schema(request=AlignmentFileSerializer, responses={201: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Measure an output's reordering from word alignments in Pharaoh format."""
        output = fetch(request.user, Output, pk, edit=True)
        data = validated(request, AlignmentFileSerializer)
        return Response(asdict(import_alignments(output, input_file(data["file"]))), 201)
