"""What the routes of several subjects take and give."""

from dataclasses import fields
from typing import Any

from rest_framework import serializers

from mtcore.models import Job

# What a corpus and a model both have.
ROW_FIELDS = ("id", "project", "name", "source_lang", "target_lang", "is_ready", "job")
_KINDS = {int: serializers.IntegerField, float: serializers.FloatField, str: serializers.CharField}


class SettingsSerializer(serializers.Serializer):
    settings: Any  # One of the classes in `mtcore.nmt.settings`. Each setting becomes a field.
    left_out: tuple[str, ...] = ()  # Settings that the route lacks, or declares itself.

    def get_fields(self) -> dict[str, Any]:
        found = super().get_fields()
        for setting in fields(self.settings):
            if (about := setting.metadata) and setting.name not in self.left_out:
                text = " ".join([about["help"], ", ".join(about["choices"])]).strip()
                kind = _KINDS[about["kind"]]
                found[setting.name] = kind(default=setting.default, allow_null=True, help_text=text)
        return found


class JobStateSerializer(serializers.ModelSerializer):
    state = serializers.CharField(help_text="queued, running, done, failed or cancelled.")

    class Meta:
        model = Job
        fields = ("id", "title", "state", "progress", "step", "device", "error")
