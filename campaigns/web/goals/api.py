from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.goals.steering import change_goal
from campaigns.models import Campaign, Decision, Goal
from campaigns.planning.settings import GOAL
from campaigns.web.planning.fields import serializer_of
from evalsite.accounts.access import fetch
from evalsite.common.api import validated

_CHANGEABLE = ("budget", "hours", "stops")
GoalChangeSerializer = serializer_of("GoalChange", {name: GOAL[name] for name in _CHANGEABLE})


class DecisionSerializer(serializers.ModelSerializer):
    step = serializers.CharField(source="kind", help_text="plan, verdict, stop or change.")

    class Meta:
        model = Decision
        fields = ("created", "step", "spent", "summary", "evidence")


class GoalStateSerializer(serializers.ModelSerializer):
    stopped = serializers.BooleanField(source="is_stopped")
    decisions = DecisionSerializer(many=True)

    class Meta:
        model = Goal
        fields = ("kind", "budget", "hours", "stops", "stopped", "looked", "standing", "decisions")


class GoalDetail(APIView):
    @extend_schema(responses=GoalStateSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """What the planner found when it last looked, and its whole log. 404 without a goal."""
        goal = get_object_or_404(Goal, campaign=fetch(request.user, Campaign, pk))
        return Response(GoalStateSerializer(goal).data)

    @extend_schema(request=GoalChangeSerializer, responses=GoalStateSerializer)
    def patch(self, request: Request, pk: int) -> Response:
        """Change the budget or the automatic stop of a launched campaign."""
        goal = get_object_or_404(Goal, campaign=fetch(request.user, Campaign, pk, edit=True))
        data = validated(request, GoalChangeSerializer, partial=True)
        budget, hours = goal.budget, goal.hours
        if "budget" in data or "hours" in data:  # Either takes the place of both.
            budget, hours = data.get("budget"), data.get("hours")
        change_goal(goal, budget, data.get("stops", goal.stops), hours)
        goal.refresh_from_db()
        return Response(GoalStateSerializer(goal).data)
