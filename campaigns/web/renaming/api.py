"""A campaign is renamed by its own route, in `planning`."""

from typing import cast

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.renaming import rename
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project, User
from evalsite.common.api import validated
from evalsite.common.errors import InputError
from mtcore.models import Output, TestSet
from mtcore.web.testsets.api import OutputSerializer, TestSetReader, TestSetSerializer


class NameSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)


class SystemNameSerializer(serializers.Serializer):
    system = serializers.CharField(max_length=120)
    everywhere = serializers.BooleanField(
        default=True, help_text="In all of the project's test sets. Otherwise only in this one."
    )


class ProjectSerializer(serializers.ModelSerializer):
    class Meta:
        model = Project
        fields = ("id", "name")


class ProjectDetail(APIView):
    @extend_schema(responses=ProjectSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(ProjectSerializer(fetch(request.user, Project, pk)).data)

    @extend_schema(request=NameSerializer, responses=ProjectSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename the project."""
        project = fetch(request.user, Project, pk, edit=True)
        rename(cast(User, request.user), project, **validated(request, NameSerializer))
        return Response(ProjectSerializer(project).data)


class TestSetDetail(TestSetReader):
    @extend_schema(request=NameSerializer, responses=TestSetSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename the test set."""
        testset = fetch(request.user, TestSet, pk, edit=True)
        rename(cast(User, request.user), testset, **validated(request, NameSerializer))
        return Response(TestSetSerializer(testset).data)


class OutputDetail(APIView):
    @extend_schema(request=SystemNameSerializer, responses=OutputSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename the output's system."""
        output = fetch(request.user, Output, pk, edit=True)
        data = validated(request, SystemNameSerializer)
        try:
            rename(cast(User, request.user), output, data["system"], everywhere=data["everywhere"])
        except InputError as error:
            raise InputError(str(error), error.field and "system") from error
        return Response(OutputSerializer(output).data)
