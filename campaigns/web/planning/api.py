from typing import Any

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting.progress import filled_in, filled_seats
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Participant
from campaigns.planning.drafts import save_draft
from campaigns.planning.launch import launch
from campaigns.planning.settings import SETTINGS, read_draft
from campaigns.protocols import protocols
from campaigns.web.planning.fields import serializer_of
from campaigns.web.rating.api import answer_keys
from evalsite.accounts.access import fetch, visible
from evalsite.common.api import validated
from evalsite.common.misspelling import refuse_unknown
from mtcore.models import TestSet

NewCampaignSerializer = serializer_of(
    "NewCampaign",
    SETTINGS,
    testset=serializers.IntegerField(),
    protocol=serializers.ChoiceField(list(protocols())),
)


class CampaignSerializer(serializers.ModelSerializer):
    protocol = serializers.CharField(source="protocol_key")
    filled = serializers.SerializerMethodField(
        help_text="How many of the `planned` seats have a rating that counts."
    )

    class Meta:
        model = Campaign
        fields = ("id", "project", "testset", "name", "protocol", "state", "planned", "filled")

    def get_filled(self, campaign: Campaign) -> int:
        """A list counts for all its campaigns at once."""
        counted = self.context.get("filled")
        return filled_in(campaign) if counted is None else counted[campaign.pk]


class StateSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["open", "paused", "closed"])


class LinkSerializer(serializers.ModelSerializer):
    url = serializers.SerializerMethodField()

    class Meta:
        model = Participant
        fields = ("id", "name", "url", "token")

    def get_url(self, rater: Participant) -> str:
        return self.context["request"].build_absolute_uri(rater.get_absolute_url())


class LaunchedSerializer(serializers.Serializer):
    raters = LinkSerializer(many=True)
    crowd_url = serializers.URLField(required=False, help_text="Add `?worker=ID` to it.")


class Campaigns(APIView):
    @extend_schema(operation_id="campaigns_list", responses=CampaignSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The campaigns of all your projects."""
        found = visible(request.user, Campaign, coordinators=True).order_by("pk")
        counted = {"filled": filled_seats(found)}
        return Response(CampaignSerializer(found, many=True, context=counted).data)

    @extend_schema(request=NewCampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft. A plan that cannot be met is refused with the reason."""
        data = validated(request, NewCampaignSerializer)
        testset = fetch(request.user, TestSet, data["testset"], edit=True)
        protocol = protocols()[data["protocol"]]
        for practice in data.get("tutorial", []):
            refuse_unknown(practice["expected"], answer_keys(protocol), "tutorial.expected")
        campaign = save_draft(read_draft(testset, protocol, data))
        return Response(CampaignSerializer(campaign).data, 201)


class CampaignDetail(APIView):
    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, pk: int) -> Response:
        campaign = fetch(request.user, Campaign, pk, coordinators=True)
        return Response(CampaignSerializer(campaign).data)

    @extend_schema(request=StateSerializer, responses=CampaignSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Pause, resume or close a launched campaign."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        data = validated(request, StateSerializer)
        set_state(campaign, data["state"])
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
