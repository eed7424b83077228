from dataclasses import replace
from typing import Any

from django.db import transaction
from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting import tutorial
from campaigns.locale import LANGUAGES
from campaigns.models import Campaign, Participant
from campaigns.planning.controls import MOST_CONTROLS
from campaigns.planning.drafts import Draft, save_draft
from campaigns.planning.launch import launch, set_state
from campaigns.planning.shares import MOST_RATERS
from campaigns.protocols import protocols
from campaigns.protocols.settings import Scale
from campaigns.web.goals.api import GoalSerializer
from evalsite.accounts.access import fetch, visible
from evalsite.common.errors import InputError
from mtcore.models import TestSet

_LARGEST = 2**31 - 1
_SETTINGS = ("instructions", "against", "context", "highlight", "baseline")


class CampaignSerializer(serializers.ModelSerializer):
    protocol = serializers.CharField(source="protocol_key")

    class Meta:
        model = Campaign
        fields = ("id", "project", "testset", "name", "protocol", "state", "planned")


class PracticeSerializer(serializers.Serializer):
    source = serializers.CharField(max_length=20_000, default="")  # type: ignore[assignment]
    texts = serializers.ListField(child=serializers.CharField(max_length=20_000), default=list)
    expected = serializers.DictField(help_text="The answer, as a rater would send it.")
    explanation = serializers.CharField(max_length=5000)


class NewCampaignSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    testset = serializers.IntegerField()
    outputs = serializers.ListField(child=serializers.IntegerField(), min_length=1)
    protocol = serializers.ChoiceField(list(protocols()))
    raters = serializers.ListField(child=serializers.CharField(), default=list)
    raters_per_item = serializers.IntegerField(min_value=1, max_value=1000, default=1)
    double_share = serializers.FloatField(
        min_value=0, max_value=1, default=0, help_text="The share of segments rated twice."
    )
    segments = serializers.IntegerField(
        min_value=1, max_value=_LARGEST, allow_null=True, default=None, help_text="Sample size."
    )
    only_original = serializers.BooleanField(default=True)
    seed = serializers.IntegerField(min_value=0, max_value=_LARGEST, default=1)
    cap = serializers.IntegerField(min_value=1, max_value=_LARGEST, allow_null=True, default=None)
    selection = serializers.ListField(
        child=serializers.IntegerField(),
        min_length=1,
        required=False,
        help_text="Segment numbers, from 1. The sample is drawn from these alone.",
    )
    controls = serializers.FloatField(
        min_value=0, max_value=MOST_CONTROLS, default=0, help_text="Their share of all items."
    )
    by_document = serializers.BooleanField(default=False)
    scores_document = serializers.BooleanField(default=False)
    language = serializers.ChoiceField(list(LANGUAGES), allow_blank=True, default="")
    crowd_size = serializers.IntegerField(
        min_value=0, max_value=MOST_RATERS, default=0, help_text="Workers who join by an open link."
    )
    crowd_code = serializers.CharField(max_length=64, allow_blank=True, default="")
    goal = GoalSerializer(required=False, allow_null=True)
    tutorial = PracticeSerializer(many=True, required=False)
    tutorial_required = serializers.BooleanField(default=False)
    scale = serializers.CharField(required=False, help_text="Such as 1-5.")
    instructions = serializers.CharField(required=False, allow_blank=True, max_length=20_000)
    against = serializers.CharField(required=False, help_text="source or reference.")
    context = serializers.BooleanField(required=False)  # type: ignore[assignment]
    highlight = serializers.BooleanField(required=False)
    baseline = serializers.IntegerField(required=False, help_text="One of `outputs`.")
    options = serializers.DictField(default=dict, help_text="The protocol's own settings.")


class StateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["open", "paused", "closed"])


class LinkSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Participant
        fields = ("name", "url", "token")

    def get_url(self, rater: Participant) -> str:
        return self.context["request"].build_absolute_uri(rater.get_absolute_url())


class LaunchedSerializer(serializers.Serializer):
    raters = LinkSerializer(many=True)
    crowd_url = serializers.URLField(required=False, help_text="Add `?worker=ID` to it.")


class Campaigns(APIView):
    @extend_schema(operation_id="campaigns_list", responses=CampaignSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The campaigns of all your projects."""
        found = visible(request.user, Campaign).order_by("pk")
        return Response(CampaignSerializer(found, many=True).data)

    @extend_schema(request=NewCampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft. A plan that cannot be met is refused with the reason."""
        (body := NewCampaignSerializer(data=request.data)).is_valid(raise_exception=True)
        data = dict(body.validated_data)
        data["testset"] = fetch(request.user, TestSet, data["testset"], edit=True)
        return Response(CampaignSerializer(_create(data)).data, 201)


class CampaignDetail(APIView):
    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, pk: int) -> Response:
        return Response(CampaignSerializer(fetch(request.user, Campaign, pk)).data)

    @extend_schema(request=StateSerializer, responses=CampaignSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Pause, resume or close a launched campaign."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        (body := StateSerializer(data=request.data)).is_valid(raise_exception=True)
        set_state(campaign, body.validated_data["state"])
        return Response(CampaignSerializer(campaign).data)


class Launch(APIView):
    @extend_schema(request=None, responses=LaunchedSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Open the campaign and get the raters' links. Calling it again returns the links again."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        launch(campaign)
        links: dict[str, Any] = {"raters": campaign.participants.filter(revoked=False)}
        if campaign.crowd_size:
            path = reverse("crowd-door", args=[campaign.crowd_token])
            links["crowd_url"] = request.build_absolute_uri(path)
        return Response(LaunchedSerializer(links, context={"request": request}).data)


@transaction.atomic
def _create(data: dict[str, Any]) -> Campaign:
    practice_items, is_required = data.pop("tutorial", []), data.pop("tutorial_required")
    campaign = save_draft(_draft(data))
    for practice in practice_items:
        tutorial.add_practice(campaign, **practice)
    tutorial.set_required(campaign, is_required)
    return campaign


def _draft(data: dict[str, Any]) -> Draft:
    protocol = protocols()[data.pop("protocol")]
    chosen = {name: data.pop(name) for name in _SETTINGS if name in data}
    chosen["options"] = protocol.read_options(data.pop("options"))
    if "scale" in data:
        if not protocol.has_scale:
            raise InputError(f"{protocol.name} has no scale.", "scale")
        chosen["scale"] = Scale.parse(data.pop("scale"))
    return Draft(protocol=protocol, settings=replace(protocol.default_settings(), **chosen), **data)
