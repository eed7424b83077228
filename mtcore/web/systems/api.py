from dataclasses import asdict
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch, visible
from evalsite.common.api import validated
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.models import Corpus, TestSet, TrainedModel
from mtcore.nmt.progress import RunProgress
from mtcore.nmt.settings import Decoding, TrainingSettings, settings_from
from mtcore.systems import training, translating
from mtcore.web.serializers import ROW_FIELDS, JobStateSerializer, SettingsSerializer
from mtcore.web.systems.forms import translate_posted
from mtcore.web.testsets.api import target_project


class UseSerializer(serializers.Serializer):
    corpus = serializers.IntegerField()
    direction = serializers.ChoiceField(
        training.DIRECTIONS, default="", help_text="The last two take one side as monolingual text."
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
        fields = (*ROW_FIELDS, "origin", "corpora", "directions", "training", "outputs")

    def get_directions(self, model: TrainedModel) -> list[list[str]]:
        return [list(way) for way in translating.directions_of(model) if model.translates]

    def get_training(self, model: TrainedModel) -> dict[str, Any] | None:
        if not model.folder.progress.exists():
            return None
        progress = RunProgress.load(model.folder)
        shown = ("step", "tokens_per_second", "seconds_left", "checkpoint", "losses", "warnings")
        curve = [asdict(each) for each in progress.validations]
        bleu = {"validations": curve, "round_trip": progress.round_trip}
        return {name: getattr(progress, name) for name in shown} | bleu

    def get_outputs(self, model: TrainedModel) -> list[dict[str, Any]]:
        outputs = translating.outputs_of(model)
        return [dict(row) for row in outputs.values("id", "testset", "provenance")]


def _model_or_none(request: Request, pk: int | None) -> TrainedModel | None:
    return fetch(request.user, TrainedModel, pk) if pk else None


def _default_languages(uses: list[training.Use], method: str | None) -> dict[str, str]:
    """Those of the first parallel corpus as it is used, or else of the corpora in their order."""
    if method == "language-model":
        side = 0 if uses[0].direction == "source" else -1
        return {"source_lang": "", "target_lang": uses[0].corpus.languages[side]}
    pairs = [
        use.corpus.languages[::-1] if use.direction == "backward" else use.corpus.languages
        for use in uses
        if use.corpus.source_lang and use.direction not in ("source", "target")
    ]
    languages = pairs[0] if pairs else list(dict.fromkeys(use.corpus.target_lang for use in uses))
    return {"source_lang": languages[0], "target_lang": languages[-1]}


class Models(APIView):
    @extend_schema(operation_id="models_list", responses=TrainedModelSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The models of all your projects."""
        return Response(TrainedModelSerializer(visible(request.user, TrainedModel), many=True).data)

    @extend_schema(request=NewModelSerializer, responses={201: TrainedModelSerializer})
    def post(self, request: Request) -> Response:
        """Train a model in the project of its corpora. Give `minutes` or `steps`."""
        data = validated(request, NewModelSerializer)
        uses = [training.Use(fetch(request.user, Corpus, pk, edit=True)) for pk in data["corpora"]]
        for use in data["uses"]:
            corpus = fetch(request.user, Corpus, use["corpus"], edit=True)
            span = use["start"], use["end"]
            uses.append(training.Use(corpus, use["direction"], use["weight"], span, use["tag"]))
        if not uses:
            raise InputError("Choose a corpus.", "corpora")
        for key, default in _default_languages(uses, data["method"]).items():
            data[key] = language_tag(data[key], key) if data[key] else default
        wanted = training.Training(
            data["name"],
            settings_from(TrainingSettings, data),
            uses,
            fetch(request.user, Corpus, data["dev"]) if data["dev"] else None,
            [fetch(request.user, TestSet, pk) for pk in data["testsets"]],
            _model_or_none(request, data["vocabulary"]),
            _model_or_none(request, data["parent"]),
        )
        model = training.start_training(uses[0].corpus.project, wanted)
        return Response(TrainedModelSerializer(model).data, 201)


class PretrainedModels(APIView):
    @extend_schema(request=NewPretrainedSerializer, responses={201: TrainedModelSerializer})
    def post(self, request: Request) -> Response:
        """Add a model from Hugging Face, which a job then fetches."""
        data = validated(request, NewPretrainedSerializer)
        project = target_project(request, data.pop("project", None))
        model = training.add_pretrained(request.user, project, **data)
        return Response(TrainedModelSerializer(model).data, 201)


class ModelDetail(APIView):
    @extend_schema(responses=TrainedModelSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A model, with its curves and the provenance of its outputs."""
        return Response(TrainedModelSerializer(fetch(request.user, TrainedModel, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a model and its files. Its outputs stay."""
        training.delete_model(fetch(request.user, TrainedModel, pk, edit=True))
        return Response(status=204)


class Translate(APIView):
    @extend_schema(request=NewTranslationSerializer, responses={202: JobStateSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Add this model's translation to a test set, and have it scored."""
        model = fetch(request.user, TrainedModel, pk, edit=True)
        data = validated(request, NewTranslationSerializer)
        data["testset"] = fetch(request.user, TestSet, data["testset"])
        data["language_model"] = _model_or_none(request, data["language_model"])
        return Response(JobStateSerializer(translate_posted(model, **data)).data, 202)


class Perplexity(APIView):
    @extend_schema(request=NewPerplexitySerializer, responses={202: JobStateSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Measure each of a test set's translations under this language model."""
        model = fetch(request.user, TrainedModel, pk, edit=True)
        data = validated(request, NewPerplexitySerializer)
        job = translating.request_perplexity(model, fetch(request.user, TestSet, data["testset"]))
        return Response(JobStateSerializer(job).data, 202)
