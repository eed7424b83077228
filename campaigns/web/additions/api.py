from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting.additions import add_outputs
from campaigns.models import Campaign
from campaigns.protocols.declaring import LARGEST
from campaigns.web.planning.api import CampaignSerializer
from evalsite.accounts.access import fetch
from evalsite.common.api import validated


class AddedOutputSerializer(serializers.Serializer):
    output = serializers.IntegerField(
        min_value=1, max_value=LARGEST, help_text="The id of an output of the campaign's test set."
    )


class CampaignOutputs(APIView):
    @extend_schema(request=AddedOutputSerializer, responses={201: CampaignSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add a system to a launched campaign, which reopens if it is closed and there is work."""
        campaign = fetch(request.user, Campaign, pk, edit=True)
        add_outputs(campaign, [validated(request, AddedOutputSerializer)["output"]])
        return Response(CampaignSerializer(campaign, context={"request": request}).data, 201)
