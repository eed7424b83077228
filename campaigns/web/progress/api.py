"""Following a launched campaign, and changing who does its work."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting import raters, redealing
from campaigns.collecting.progress import progress
from campaigns.models import Campaign, Participant
from campaigns.protocols.declaring import LARGEST
from campaigns.web.planning.api import LinkSerializer
from evalsite.accounts.access import fetch
from evalsite.common.api import validated
from evalsite.common.errors import InputError


class CampaignProgressSerializer(serializers.Serializer):
    planned = serializers.IntegerField()
    filled = serializers.IntegerField(help_text="Seats with a rating that counts.")
    flagged = serializers.IntegerField(help_text="Seats whose screen was flagged as broken.")
    missing = serializers.IntegerField(help_text="Seats that still wait for an answer.")
    stranded = serializers.IntegerField(help_text="Those that none of the raters can fill.")
    seconds_left = serializers.FloatField(allow_null=True)


class RaterWorkSerializer(serializers.Serializer):
    id = serializers.IntegerField()
    name = serializers.CharField()
    screens = serializers.IntegerField(source="done")
    source_words = serializers.IntegerField(source="words")
    share_screens = serializers.SerializerMethodField(help_text="Null without a fixed share.")
    share_words = serializers.SerializerMethodField()
    flagged = serializers.IntegerField()
    cap = serializers.IntegerField(allow_null=True)
    revoked = serializers.BooleanField()
    excluded = serializers.BooleanField()
    last_seen = serializers.DateTimeField(allow_null=True)

    def get_share_screens(self, rater: Participant) -> int | None:
        return rater.share_screens if rater.has_share else None

    def get_share_words(self, rater: Participant) -> int | None:
        return rater.share_words if rater.has_share else None


class NewRatersSerializer(serializers.Serializer):
    raters = serializers.ListField(child=serializers.CharField(), default=list, help_text="Names.")
    people = serializers.ListField(
        child=serializers.IntegerField(), default=list, help_text="Ids of the project's raters."
    )


class CapSerializer(serializers.Serializer):
    cap = serializers.IntegerField(min_value=0, max_value=LARGEST, allow_null=True)


class MoveSerializer(serializers.Serializer):
    to = serializers.ListField(
        child=serializers.IntegerField(), min_length=1, help_text="Ids of the raters who take over."
    )
    screens = serializers.IntegerField(
        min_value=1, max_value=LARGEST, allow_null=True, default=None, help_text="Null for all."
    )


class DealtSerializer(serializers.Serializer):
    screens = serializers.IntegerField()


def _launched(campaign: Campaign) -> Campaign:
    campaign.check_rated_here()
    if campaign.state == Campaign.State.DRAFT:
        raise InputError("This campaign has not been launched.")
    return campaign


def _managed(request: Request, pk: int) -> Participant:
    rater = fetch(request.user, Participant, pk, edit=True, coordinators=True)
    _launched(rater.campaign)
    return rater


class CampaignProgress(APIView):
    @extend_schema(responses=CampaignProgressSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What the Progress page leads with."""
        return Response(asdict(progress(fetch(request.user, Campaign, pk, coordinators=True))))


class CampaignRaters(APIView):
    @extend_schema(responses=RaterWorkSerializer(many=True))
    def get(self, request: Request, pk: int) -> Response:
        """What each rater has done, and their share."""
        campaign = fetch(request.user, Campaign, pk, coordinators=True)
        return Response(RaterWorkSerializer(campaign.participants.all(), many=True).data)

    @extend_schema(request=NewRatersSerializer, responses={201: LinkSerializer(many=True)})
    def post(self, request: Request, pk: int) -> Response:
        """Add raters to a launched campaign. With shares, they get what nobody else could take."""
        campaign = _launched(fetch(request.user, Campaign, pk, edit=True, coordinators=True))
        data = validated(request, NewRatersSerializer)
        added = raters.add(campaign, data["raters"], data["people"])
        links = LinkSerializer(added, many=True, context={"request": request})
        return Response(links.data, 201)


class FlaggedScreens(APIView):
    @extend_schema(request=None, responses=DealtSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Give the screens that are flagged as broken to other raters."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        return Response({"screens": redealing.deal_flagged(campaign)})


class RaterLink(APIView):
    @extend_schema(request=None, responses=LinkSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Issue a new link, also after revoking. The old one stops working."""
        rater = _managed(request, pk)
        raters.renew_link(rater)
        return Response(LinkSerializer(rater, context={"request": request}).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Revoke the link. The ratings stay, and what is unfinished goes to the others."""
        raters.revoke(_managed(request, pk))
        return Response(status=204)


class RaterCap(APIView):
    @extend_schema(request=CapSerializer, responses=RaterWorkSerializer)
    def put(self, request: Request, pk: int) -> Response:
        """Set the most screens that a rater may answer. Null is no limit."""
        rater = _managed(request, pk)
        raters.set_cap(rater, validated(request, CapSerializer)["cap"])
        rater.refresh_from_db()
        return Response(RaterWorkSerializer(rater).data)


class RaterMove(APIView):
    @extend_schema(request=MoveSerializer, responses=DealtSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Move what is left of a share, or about its last `screens`. Replies with those moved."""
        rater = _managed(request, pk)
        data = validated(request, MoveSerializer)
        known = {other.pk: other for other in rater.campaign.participants.all()}
        if unknown := [pk for pk in data["to"] if pk not in known]:
            raise InputError(f"This campaign has no rater with the id {unknown[0]}.", "to")
        to = [known[pk] for pk in data["to"]]
        return Response({"screens": redealing.move_rest(rater, to, data["screens"])})
