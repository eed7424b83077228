"""What the routes of several subjects give."""

from rest_framework import serializers

from mtcore.models import Job


class JobStateSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="queued, running, done, failed or cancelled.")

    class Meta:
        model = Job
        fields = ("id", "title", "state", "progress", "step", "error")
