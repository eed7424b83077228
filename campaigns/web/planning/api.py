from typing import Any, cast

from django.urls import reverse
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting.progress import filled_in, filled_seats
from campaigns.collecting.states import set_state
from campaigns.models import Campaign, Participant
from campaigns.planning import copying
from campaigns.planning.drafts import save_draft
from campaigns.planning.launch import launch
from campaigns.planning.settings import SETTINGS, read_draft
from campaigns.protocols import protocols
from campaigns.renaming import rename
from campaigns.web.names import name_for
from campaigns.web.planning.fields import serializer_of
from campaigns.web.rating.api import answer_keys
from evalsite.accounts.access import fetch, visible
from evalsite.accounts.models import User
from evalsite.common.api import validated
from evalsite.common.errors import InputError
from evalsite.common.misspelling import refuse_unknown
from mtcore.models import TestSet

NewCampaignSerializer = serializer_of(
    "NewCampaign",
    SETTINGS,
    testset=serializers.IntegerField(),
    protocol=serializers.ChoiceField(list(protocols())),
)


class CampaignSerializer(serializers.ModelSerializer):
    name = serializers.SerializerMethodField()
    protocol = serializers.CharField(source="protocol_key")
    filled = serializers.SerializerMethodField(
        help_text="How many of the `planned` seats have a rating that counts."
    )

    class Meta:
        model = Campaign
        fields = ("id", "project", "testset", "name", "protocol", "state", "planned", "filled")

    def get_name(self, campaign: Campaign) -> str:
        return name_for(campaign, self.context["request"])

    def get_filled(self, campaign: Campaign) -> int:
        """A list counts for all its campaigns at once."""
        counted = self.context.get("filled")
        return filled_in(campaign) if counted is None else counted[campaign.pk]


class CampaignChangeSerializer(serializers.Serializer):
    state = serializers.ChoiceField(["open", "paused", "closed"], required=False)
    name = serializers.CharField(max_length=120, required=False)


class CopySerializer(serializers.Serializer):
    """What is left out is taken from the original."""

    name = serializers.CharField(max_length=120, required=False)
    testset = serializers.IntegerField(required=False, help_text="Systems are matched by name.")
    outputs = serializers.ListField(child=serializers.IntegerField(), required=False)
    segments = serializers.IntegerField(required=False, allow_null=True)
    people = serializers.ListField(child=serializers.IntegerField(), required=False)
    raters = serializers.ListField(child=serializers.CharField(), required=False)


class CopiedSerializer(CampaignSerializer):
    state = serializers.CharField(help_text="Always `draft`.")
    warnings = serializers.SerializerMethodField(help_text="What differs from the original.")

    class Meta:
        model = Campaign
        fields = (*CampaignSerializer.Meta.fields, "warnings")

    def get_warnings(self, campaign: Campaign) -> list[str]:
        return self.context["warnings"]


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
        context = {"request": request, "filled": filled_seats(found)}
        return Response(CampaignSerializer(found, many=True, context=context).data)

    @extend_schema(request=NewCampaignSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request) -> Response:
        """Create a draft. A plan that cannot be met is refused with the reason."""
        data = validated(request, NewCampaignSerializer)
        testset = fetch(request.user, TestSet, data["testset"], edit=True)
        protocol = protocols()[data["protocol"]]
        for practice in data.get("tutorial", []):
            refuse_unknown(practice["expected"], answer_keys(protocol), "tutorial.expected")
        campaign = save_draft(read_draft(testset, protocol, data))
        return Response(CampaignSerializer(campaign, context={"request": request}).data, 201)


class CampaignDetail(APIView):
    @extend_schema(responses=CampaignSerializer)
    def get(self, request: Request, pk: int) -> Response:
        campaign = fetch(request.user, Campaign, pk, coordinators=True)
        return Response(CampaignSerializer(campaign, context={"request": request}).data)

    @extend_schema(request=CampaignChangeSerializer, responses=CampaignSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Rename a campaign, or pause, resume or close a launched one."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        data = validated(request, CampaignChangeSerializer)
        if not data:
            raise InputError("Give a state or a name.", "state")
        old_name = campaign.name
        rename(cast(User, request.user), campaign, data.get("name", old_name))
        if "state" in data:
            try:
                set_state(campaign, data["state"])
            except InputError:  # Reopening can take long, so the two share no transaction.
                Campaign.objects.filter(pk=pk).update(name=old_name)
                raise
        return Response(CampaignSerializer(campaign, context={"request": request}).data)


class Copy(APIView):
    @extend_schema(request=CopySerializer, responses={201: CopiedSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Make a new draft with this campaign's settings, tutorial, memory, goal and raters."""
        source = fetch(request.user, Campaign, pk, edit=True)
        data = validated(request, CopySerializer)
        testset = copying.testsets_for(source)[0]
        if "testset" in data:
            testset = fetch(request.user, TestSet, data.pop("testset"), edit=True)
        proposal = copying.propose(source, testset)
        if proposal.missing and "outputs" not in data:
            lacking = f"{testset} has no translation by {', '.join(proposal.missing)}."
            raise InputError(f"{lacking} Give the outputs to rate.", "outputs")
        copy = copying.save_copy(source, copying.draft_of(source, testset, proposal.values | data))
        context = {"request": request, "warnings": proposal.warnings}
        return Response(CopiedSerializer(copy, context=context).data, 201)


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
