from dataclasses import asdict
from typing import Any, cast

from django.http import HttpResponse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting.progress import filled_seats
from campaigns.evaluations import answers, editing, planning
from campaigns.evaluations.glossaries import set_for_all
from campaigns.evaluations.imports import import_all
from campaigns.evaluations.questions import Offer, request_for_all
from campaigns.evaluations.uploads import Upload, receive
from campaigns.models import Campaign, Evaluation
from campaigns.people.choosing import chosen_people
from campaigns.planning.settings import Draft, read_draft
from campaigns.protocols import protocols
from campaigns.results.estimates.conventions import CONVENTIONS
from campaigns.web.evaluations import serializers
from campaigns.web.evaluations.campaign_views import campaigns_of
from campaigns.web.evaluations.serializers import EvaluationSerializer
from campaigns.web.evaluations.views import evaluation_file, ready_question
from campaigns.web.planning.api import CampaignSerializer
from evalsite.accounts.access import fetch, visible
from evalsite.accounts.models import User
from evalsite.common.api import validated
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.models import TestSet
from mtcore.testsets.pairs.reading import Options
from mtcore.testsets.saving import input_file
from mtcore.web.glossaries.api import GlossaryFileSerializer
from mtcore.web.media.adding import NewMediaSerializer, adding_reply
from mtcore.web.media_fields import media_uploads
from mtcore.web.testsets.api import UploadView, target_project

_QUESTION = [
    OpenApiParameter("metric", description="A metric's key, or `human` for the ratings."),
    OpenApiParameter("baseline", description="A system's name, in place of the stored baseline."),
    OpenApiParameter("system", description="The one that the conclusion and the report are about."),
    OpenApiParameter("rank_by", enum=[convention.key for convention in CONVENTIONS]),
]


def _with_testsets(request: Request, data: dict[str, Any]) -> dict[str, Any]:
    if "testsets" in data:
        data["testsets"] = [fetch(request.user, TestSet, pk, edit=True) for pk in data["testsets"]]
    return data


def _files(data: dict[str, Any], key: str) -> list[InputFile]:
    return [input_file(upload, data["encoding"]) for upload in data[key]]


def _received(upload: Upload, is_preview: bool) -> Response:
    outcome = receive(upload, save=not is_preview)
    pairs = [asdict(pair) for pair in outcome.pairs]
    for pair in pairs:
        del pair["last_segment"]
    reply: dict[str, Any] = {"pairs": pairs, "warnings": outcome.warnings}
    if outcome.media:
        reply["media"] = outcome.media.to_json()
    if outcome.notes:
        reply["notes"] = outcome.notes.to_json()
    if not outcome.saved:
        return Response(reply)
    return Response({**EvaluationSerializer(outcome.saved).data, **reply}, 201)


class Evaluations(APIView):
    @extend_schema(operation_id="evaluations_list", responses=EvaluationSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The evaluations of all your projects."""
        found = visible(request.user, Evaluation).order_by("pk")
        return Response(EvaluationSerializer(found, many=True).data)

    @extend_schema(
        request=serializers.NewEvaluationSerializer, responses={201: EvaluationSerializer}
    )
    def post(self, request: Request) -> Response:
        """Group test sets. Their systems are matched by name."""
        data = _with_testsets(request, validated(request, serializers.NewEvaluationSerializer))
        evaluation = editing.create_evaluation(data["testsets"][0].project, **data)
        return Response(EvaluationSerializer(evaluation).data, 201)


class EvaluationUpload(UploadView):
    @extend_schema(request=serializers.EvaluationUploadSerializer, responses={201: dict, 200: dict})
    def post(self, request: Request) -> Response:
        """Make an evaluation with a test set for each language pair in the files."""
        data = validated(request, serializers.EvaluationUploadSerializer)
        user = cast(User, request.user)
        upload = Upload(
            target_project(request, data["project"]) if "project" in data else user,
            _files(data, "outputs"),
            _files(data, "file"),
            data["name"],
            Options(data["source_lang"], data["system"], data["paragraphs"]),
            media=media_uploads(data["media"]),
            baseline=data.get("baseline"),
        )
        return _received(upload, data["preview"])


class EvaluationDetail(APIView):
    @extend_schema(parameters=_QUESTION, responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """The `systems`, best first, each with its `mean_rank` and its `scores` by test set."""
        offer = Offer(fetch(request.user, Evaluation, pk))
        found = answers.answer(offer, answers.as_json, ready_question(request, offer))
        return Response({**EvaluationSerializer(offer.evaluation).data, **found})

    @extend_schema(request=serializers.EvaluationChangeSerializer, responses=EvaluationSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """What is left out stays as it is."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = _with_testsets(request, validated(request, serializers.EvaluationChangeSerializer))
        editing.change_evaluation(evaluation, **data)
        return Response(EvaluationSerializer(evaluation).data)


class EvaluationFile(APIView):
    @extend_schema(parameters=[*_QUESTION, OpenApiParameter("dark")], responses=bytes)
    def get(self, request: Request, pk: int, name: str) -> HttpResponse:
        """`report.html`, a table such as `scores.tex`, or a chart such as `trend-1.pdf`."""
        return evaluation_file(request, pk, name)


class EvaluationOutputs(UploadView):
    @extend_schema(
        request=serializers.EvaluationOutputsSerializer, responses={201: dict, 200: dict}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Add a system's outputs for all language pairs."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = validated(request, serializers.EvaluationOutputsSerializer)
        upload = Upload(
            evaluation,
            _files(data, "file"),
            options=Options(system=data["system"]),
            baseline=data.get("baseline"),
            follows=data["follows"],
        )
        return _received(upload, data["preview"])


class EvaluationMedia(UploadView):
    @extend_schema(request=NewMediaSerializer, responses={201: dict, 200: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Add the pictures, audio and video that the segments of its test sets name."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        return adding_reply(request, list(evaluation.testsets()))


class EvaluationGlossary(UploadView):
    @extend_schema(request=GlossaryFileSerializer, responses={201: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Add or replace the glossary of each test set whose two languages the file has."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = validated(request, GlossaryFileSerializer)
        testsets, warnings = set_for_all(evaluation, input_file(data["file"], data["encoding"]))
        return Response({"testsets": [each.pk for each in testsets], "warnings": warnings}, 201)


class EvaluationImports(UploadView):
    @extend_schema(request=serializers.EvaluationImportSerializer, responses={201: dict, 200: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Import ratings for all language pairs, as a campaign for each."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = validated(request, serializers.EvaluationImportSerializer)
        files, save = _files(data, "file"), not data["preview"]
        found = import_all(evaluation, files, data["protocol"], data["scale"], save=save)
        pairs = [vars(pair) | {"testset": pair.testset.pk} for pair in found.pairs]
        return Response({"pairs": pairs, "warnings": found.warnings}, 201 if save else 200)


class EvaluationMetrics(APIView):
    @extend_schema(request=serializers.EvaluationMetricsSerializer, responses={202: dict})
    def post(self, request: Request, pk: int) -> Response:
        """Compute more metrics on every test set."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = validated(request, serializers.EvaluationMetricsSerializer)
        is_administrator = getattr(request.user, "is_superuser", False)
        asked = data["metrics"], data["models"]
        jobs, refusals = request_for_all(evaluation, *asked, is_administrator)
        return Response({"jobs": [job.pk for job in jobs], "warnings": refusals}, 202)


class EvaluationCampaigns(APIView):
    @extend_schema(responses=CampaignSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """The campaigns of its test sets, with their progress."""
        campaigns = campaigns_of(fetch(request.user, Evaluation, pk))
        context = {"request": request, "filled": filled_seats(campaigns)}
        return Response(CampaignSerializer(campaigns, many=True, context=context).data)

    @extend_schema(
        request=serializers.NewCampaignsSerializer, responses={201: CampaignSerializer(many=True)}
    )
    def post(self, request: Request, pk: int) -> Response:
        """Draft a campaign for each test set, with the project's raters who have its languages."""
        evaluation = fetch(request.user, Evaluation, pk, edit=True)
        data = validated(request, serializers.NewCampaignsSerializer)
        reuse, launch = data.pop("reuse"), data.pop("launch")
        campaigns: list[Campaign] = planning.save_drafts(_drafts(evaluation, data), reuse=reuse)
        if launch:
            planning.launch_all(campaigns)
        return Response(
            CampaignSerializer(campaigns, many=True, context={"request": request}).data, 201
        )


def _drafts(evaluation: Evaluation, data: dict[str, Any]) -> list[Draft]:
    testsets = {testset.pk: testset for testset in evaluation.testsets()}
    chosen = dict.fromkeys(data.pop("testsets", testsets))
    if unknown := [pk for pk in chosen if pk not in testsets]:
        raise InputError(f"The test set {unknown[0]} is not in this evaluation.", "testsets")
    systems = data.get("systems") or editing.system_names(testsets.values(), references=False)
    editing.check_systems(systems, testsets.values(), "systems")
    people = list(evaluation.project.people.filter(retired=False))
    if "people" in data:
        people = chosen_people(evaluation.project_id, data["people"])
    dealt = planning.people_by_testset(people, list(testsets.values()))
    return [
        read_draft(
            testset,
            protocols()[data["protocol"]],
            data | planning.own_settings(testset, data["name"], systems, dealt[testset]),
        )
        for testset in map(testsets.__getitem__, chosen)
    ]
