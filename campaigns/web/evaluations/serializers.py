"""What the routes of evaluations take and give."""

from typing import Any

from rest_framework import serializers

from campaigns.evaluations.planning import OF_ONE_TESTSET
from campaigns.models import Evaluation
from campaigns.planning.settings import SETTINGS
from campaigns.protocols import protocols
from campaigns.protocols.declaring import LARGEST
from campaigns.web.planning.fields import serializer_of
from mtcore.files.limits import MOST_PAIRS
from mtcore.web.scoring.api import ModelsField


def _ids(**options: Any) -> serializers.ListField:
    child = serializers.IntegerField(min_value=1, max_value=LARGEST)
    return serializers.ListField(child=child, min_length=1, **options)


def _names(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.CharField(max_length=120), **options)


def _files(**options: Any) -> serializers.ListField:
    return serializers.ListField(child=serializers.FileField(), **options)


class EvaluationSerializer(serializers.ModelSerializer):
    testsets = serializers.SerializerMethodField()
    baseline = serializers.SerializerMethodField()

    class Meta:
        model = Evaluation
        fields = ("id", "project", "name", "testsets", "baseline", "versions")

    def get_testsets(self, evaluation: Evaluation) -> list[int]:
        return list(evaluation.inclusions.values_list("testset", flat=True))

    def get_baseline(self, evaluation: Evaluation) -> str | None:
        return evaluation.baseline or None


class NewEvaluationSerializer(serializers.Serializer):
    name = serializers.CharField(max_length=120)
    testsets = _ids(max_length=MOST_PAIRS, help_text="Of one project, in the table's order.")
    baseline = serializers.CharField(
        max_length=120, required=False, allow_blank=True, allow_null=True, help_text="A name."
    )
    versions = serializers.ListField(
        child=_names(), required=False, help_text="Lists of systems' names, the oldest first."
    )

    def validate_baseline(self, name: str | None) -> str:
        return name or ""


class EvaluationChangeSerializer(NewEvaluationSerializer):
    name = serializers.CharField(max_length=120, required=False)
    testsets = _ids(max_length=MOST_PAIRS, required=False)
    campaigns = serializers.DictField(
        child=serializers.IntegerField(min_value=1, max_value=LARGEST, allow_null=True),
        required=False,
        help_text="By a test set's id, the campaign whose ratings are shown. Null is the newest.",
    )

    def validate_campaigns(self, given: dict[str, int | None]) -> dict[int, int | None]:
        for key in given:
            if not (key.isdecimal() and len(key) < 10):
                raise serializers.ValidationError(f"“{key[:40]}” is not the id of a test set.")
        return {int(key): campaign for key, campaign in given.items()}


class _UploadSerializer(serializers.Serializer):
    system = serializers.CharField(
        max_length=120, default="", help_text="The name of the only system, in place of the files'."
    )
    baseline = serializers.CharField(max_length=120, required=False)
    encoding = serializers.CharField(max_length=30, default="")
    preview = serializers.BooleanField(default=False, help_text="Read the files and save nothing.")


class EvaluationUploadSerializer(_UploadSerializer):
    name = serializers.CharField(max_length=120)
    media = _files(default=list, help_text="The pictures, audio and video that segments name.")
    project = serializers.IntegerField(required=False, help_text="By default, your own.")
    file = _files(min_length=1, help_text="A zip in WMT's layout, JSON Lines or a table.")
    outputs = _files(default=list, help_text="Systems' outputs that `file` does not hold.")
    source_lang = serializers.CharField(max_length=35, default="")
    paragraphs = serializers.BooleanField(default=False)


class EvaluationOutputsSerializer(_UploadSerializer):
    file = _files(min_length=1, help_text="A zip, files named by their pair, or a table.")
    follows = serializers.CharField(
        max_length=120, default="", help_text="The system that this is the next version of."
    )


class EvaluationImportSerializer(serializers.Serializer):
    protocol = serializers.ChoiceField(list(protocols()))
    file = _files(min_length=1)
    scale = serializers.CharField(max_length=20, default="", help_text="Such as 1-5.")
    encoding = serializers.CharField(max_length=30, default="")
    preview = serializers.BooleanField(default=False, help_text="Read the files and save nothing.")


class EvaluationMetricsSerializer(serializers.Serializer):
    metrics = _names(min_length=1)
    models = ModelsField()


NewCampaignsSerializer = serializer_of(
    "NewCampaigns",
    {name: setting for name, setting in SETTINGS.items() if name not in OF_ONE_TESTSET},
    protocol=serializers.ChoiceField(list(protocols())),
    systems=_names(required=False, min_length=1, help_text="By default, all but the references."),
    testsets=_ids(required=False, help_text="By default, all of the evaluation's."),
    people=_ids(required=False, help_text="Of the project's raters. By default, all who fit."),
    reuse=serializers.BooleanField(default=True, help_text="From every campaign that fits."),
    launch=serializers.BooleanField(default=False, help_text="Otherwise they stay drafts."),
)
