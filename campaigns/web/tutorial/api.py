"""The rater's routes for the tutorial."""

from dataclasses import asdict

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response

from campaigns.collecting import blinding, tutorial
from campaigns.web.rating.api import ItemSerializer, RaterView, answer_keys


class TutorialSerializer(serializers.Serializer):
    size = serializers.IntegerField()
    is_required = serializers.BooleanField()
    items = ItemSerializer(many=True, help_text="Those left. `assignment` is an item's number.")


class FeedbackSerializer(serializers.Serializer):
    agrees = serializers.BooleanField()
    may_go_on = serializers.BooleanField()
    expected = serializers.DictField()
    explanation = serializers.CharField()


class Tutorial(RaterView):
    @extend_schema(responses=TutorialSerializer)
    def get(self, request: Request) -> Response:
        """The practice items that you have not passed yet."""
        campaign = self.rater.campaign
        left = tutorial.remaining(self.rater)
        items = [blinding.practice_for_rater(practice, number) for number, practice in left]
        facts = {"size": campaign.practice_items, "is_required": campaign.tutorial_required}
        return Response(facts | {"items": items})


class Skip(RaterView):
    @extend_schema(request=None, responses={204: None})
    def post(self, request: Request) -> Response:
        """Leave out the rest of a tutorial that is not required."""
        tutorial.skip(self.rater)
        return Response(status=204)


class PracticeAnswer(RaterView):
    def body_keys(self) -> list[str]:
        return answer_keys(self.rater.campaign.protocol)

    @extend_schema(request=dict, responses=FeedbackSerializer)
    def post(self, request: Request, number: int) -> Response:
        """Check an answer to a practice item. It is not stored."""
        answer = request.data if isinstance(request.data, dict) else {}
        return Response(asdict(tutorial.attempt(self.rater, number, answer)))
