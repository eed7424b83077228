from typing import Any

from django.http import HttpResponse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.models import Study, StudyStep
from campaigns.models.studies import ROWS
from campaigns.studies import running
from campaigns.studies.report import as_json, cached_results
from campaigns.web.studies.views import report_file
from evalsite.accounts.access import fetch, visible
from evalsite.common.api import validated
from mtcore.web.testsets.api import target_project


class StudyStepSerializer(serializers.ModelSerializer):
    state = serializers.CharField(
        help_text="waiting, queued, running, done, reused, failed or cancelled."
    )
    error = serializers.CharField()
    seconds = serializers.FloatField(allow_null=True)
    made = serializers.SerializerMethodField(help_text="The ids of its job and of what it made.")

    class Meta:
        model = StudyStep
        fields = ("kind", "name", "state", "error", "seconds", "made")

    def get_made(self, step: StudyStep) -> dict[str, int]:
        ids = {row: getattr(step.product, f"{row}_id", None) for row in ("job", *ROWS)}
        return {row: pk for row, pk in ids.items() if pk}


class StudySerializer(serializers.ModelSerializer):
    state = serializers.SerializerMethodField(help_text="running, done, failed or stopped.")
    steps = StudyStepSerializer(many=True, source="listed_steps")

    class Meta:
        model = Study
        fields = ("id", "project", "name", "state", "steps")

    def get_state(self, study: Study) -> str:
        return study.state_of(study.listed_steps())


class RecipeSerializer(serializers.Serializer):
    recipe = serializers.CharField(help_text="TOML.", trim_whitespace=False)
    changes = serializers.CharField(
        default="", allow_blank=True, help_text="TOML that overrides it."
    )
    check = serializers.BooleanField(default=False, help_text="Only check it: 204 if it is valid.")


class NewStudySerializer(RecipeSerializer):
    project = serializers.IntegerField(required=False)


def _start(request: Request, study: Study, data: dict[str, Any], status: int) -> Response:
    study.recipe, study.changes = data["recipe"], data["changes"]
    may_name_paths = getattr(request.user, "is_superuser", False)
    if data["check"]:
        running.checked_recipe(study, may_name_paths)
        return Response(status=204)
    running.start(study, may_name_paths)
    return _state(study, status)


def _state(study: Study, status: int = 200) -> Response:
    study.refresh_from_db()
    return Response(StudySerializer(study).data, status)


class Studies(APIView):
    @extend_schema(operation_id="studies_list", responses=StudySerializer(many=True))
    def get(self, request: Request) -> Response:
        """The studies of all your projects."""
        return Response(StudySerializer(visible(request.user, Study), many=True).data)

    @extend_schema(request=NewStudySerializer, responses={201: StudySerializer, 204: None})
    def post(self, request: Request) -> Response:
        """Check a recipe and start it. Each line of a refusal names the key at fault."""
        data = validated(request, NewStudySerializer)
        project = target_project(request, data.get("project"))
        return _start(request, Study(project=project), data, 201)


class StudyDetail(APIView):
    @extend_schema(responses=StudySerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A study, with the state of each step."""
        return _state(fetch(request.user, Study, pk))

    @extend_schema(request=RecipeSerializer, responses={200: StudySerializer, 204: None})
    def put(self, request: Request, pk: int) -> Response:
        """Replace the recipe, and run the steps that it changes."""
        study = fetch(request.user, Study, pk, edit=True)
        data = validated(request, RecipeSerializer)
        return _start(request, study, data, 200)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Stop and delete a study. What it made stays in the project."""
        running.delete(fetch(request.user, Study, pk, edit=True))
        return Response(status=204)


class Stop(APIView):
    @extend_schema(request=None, responses=StudySerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Cancel the step that is running, and start no more."""
        study = fetch(request.user, Study, pk, edit=True)
        running.stop(study)
        return _state(study)


class Resume(APIView):
    @extend_schema(request=None, responses=StudySerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Continue a stopped or failed study."""
        study = fetch(request.user, Study, pk, edit=True)
        running.resume(study)
        return _state(study)


class Report(APIView):
    @extend_schema(responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """The report so far: `tables`, `findings` and `warnings`."""
        return Response(as_json(cached_results(fetch(request.user, Study, pk))))


class ReportFile(APIView):
    @extend_schema(operation_id="studies_report_file", responses=bytes)
    def get(self, request: Request, pk: int, name: str) -> HttpResponse:
        """`report.html`, or a table's key with `.csv`, `.tex` or `.md`."""
        return report_file(request, pk, name)
