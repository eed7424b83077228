"""Raters' profiles, and excluding them from the results."""

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting import raters
from campaigns.models import Campaign, Participant
from campaigns.results.cache import ResultsQuery, current
from evalsite.accounts.access import fetch
from evalsite.common.api import validated


class RaterProfileSerializer(serializers.Serializer):
    id = serializers.IntegerField(read_only=True)
    name = serializers.CharField(read_only=True)
    professional = serializers.BooleanField(source="is_professional", allow_null=True)
    bilingual = serializers.BooleanField(source="is_bilingual", allow_null=True)
    native_language = serializers.CharField(max_length=35, allow_blank=True)
    excluded = serializers.BooleanField(read_only=True)
    reason = serializers.CharField(source="exclusion_reason", read_only=True)


class ExclusionSerializer(serializers.Serializer):
    reason = serializers.CharField(max_length=raters.LONGEST_REASON)


class RaterProfiles(APIView):
    @extend_schema(responses=RaterProfileSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """Every rater's id, profile and exclusion. Their checks are in the results."""
        raters = fetch(request.user, Campaign, pk).participants.all()
        return Response(RaterProfileSerializer(raters, many=True).data)


class RaterProfile(APIView):
    @extend_schema(request=RaterProfileSerializer, responses=RaterProfileSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change what is known about a rater. Null is unknown."""
        rater = fetch(request.user, Participant, pk, edit=True)
        data = validated(request, RaterProfileSerializer, partial=True)
        changed = {name.removeprefix("is_"): value for name, value in data.items()}
        raters.set_profile(rater, **raters.profile_of(rater) | changed)
        return Response(RaterProfileSerializer(rater).data)


class RaterExclusion(APIView):
    @extend_schema(responses=dict)
    def get(self, request: Request, pk: int) -> Response:
        """The results as they would be without this rater or, if excluded, with them again."""
        campaign = fetch(request.user, Participant, pk).campaign
        return Response(current(ResultsQuery(campaign, toggled=pk)).results.to_json())

    @extend_schema(request=ExclusionSerializer, responses=RaterProfileSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Leave a rater out of the results. The ratings stay, also in the export."""
        rater = fetch(request.user, Participant, pk, edit=True)
        data = validated(request, ExclusionSerializer)
        raters.exclude(rater, data["reason"])
        return Response(RaterProfileSerializer(rater).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Include the rater again."""
        raters.include(fetch(request.user, Participant, pk, edit=True))
        return Response(status=204)
