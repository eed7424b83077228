"""What the routes for models take and give."""

from dataclasses import asdict
from typing import Any

from rest_framework import serializers

from mtcore.models.training import TrainedModel
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import Decoding, TrainingSettings
from mtcore.systems.training import DIRECTIONS
from mtcore.systems.translating import directions_of, outputs_of
from mtcore.web.serializers import CORPUS_OR_MODEL, JobStateSerializer, SettingsSerializer


class UseSerializer(serializers.Serializer):
    corpus = serializers.IntegerField()
    direction = serializers.ChoiceField(
        DIRECTIONS, default="", help_text="The last two take one side alone, as monolingual text."
    )
    weight = serializers.FloatField(default=1.0)
    start = serializers.FloatField(default=0.0, help_text="Of its phase, as a share of the budget.")
    end = serializers.FloatField(default=1.0)
    tag = serializers.IntegerField(default=None, help_text="A back-translation tag, from 0.")


class NewModelSerializer(SettingsSerializer):
    settings = TrainingSettings

    name = serializers.CharField(max_length=120)
    corpora = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=100)
    uses = serializers.ListField(
        child=UseSerializer(),
        default=list,
        max_length=100,
        help_text="More corpora, each with its own direction, weight or phase.",
    )
    source_lang = serializers.CharField(default="", help_text="By default, the first corpus's.")
    target_lang = serializers.CharField(default="", help_text="By default, the first corpus's.")
    dev = serializers.IntegerField(default=None, help_text="A corpus to validate on.")
    testsets = serializers.ListField(child=serializers.IntegerField(), default=list, max_length=100)
    vocabulary = serializers.IntegerField(default=None, help_text="A model whose own to reuse.")
    parent = serializers.IntegerField(default=None, help_text="A model to start from.")  # type: ignore[assignment]


class NewPretrainedSerializer(serializers.Serializer):
    origin = serializers.CharField(max_length=500, help_text="A Hugging Face name, or a folder.")
    project = serializers.IntegerField(required=False, help_text="By default, your own.")
    source_lang = serializers.CharField(max_length=35)
    target_lang = serializers.CharField(max_length=35)
    name = serializers.CharField(max_length=120, default="")
    prompt = serializers.CharField(max_length=500, default="")


class NewTranslationSerializer(SettingsSerializer):
    settings = Decoding

    testset = serializers.IntegerField()
    name = serializers.CharField(max_length=120, default="", help_text="By default, the model's.")
    language_model = serializers.IntegerField(default=None, help_text="For shallow fusion.")


class NewPerplexitySerializer(serializers.Serializer):
    testset = serializers.IntegerField()


class TrainedModelSerializer(serializers.ModelSerializer):
    job = JobStateSerializer(allow_null=True)
    directions = serializers.SerializerMethodField()
    training = serializers.SerializerMethodField()
    outputs = serializers.SerializerMethodField()

    class Meta:
        model = TrainedModel
        fields = (*CORPUS_OR_MODEL, "origin", "corpora", "directions", "training", "outputs")

    def get_directions(self, model: TrainedModel) -> list[list[str]]:
        return [list(way) for way in directions_of(model) if model.translates]

    def get_training(self, model: TrainedModel) -> dict[str, Any] | None:
        if not model.folder.progress.exists():
            return None
        progress = RunProgress.load(model.folder)
        shown = ("step", "tokens_per_second", "seconds_left", "checkpoint", "losses", "warnings")
        curve = [asdict(each) for each in progress.validations]
        bleu = {"validations": curve, "round_trip": progress.round_trip}
        return {name: getattr(progress, name) for name in shown} | bleu

    def get_outputs(self, model: TrainedModel) -> list[dict[str, Any]]:
        return [dict(row) for row in outputs_of(model).values("id", "testset", "provenance")]
