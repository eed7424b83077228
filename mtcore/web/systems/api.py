from drf_spectacular.utils import extend_schema
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch, visible
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.models import TestSet
from mtcore.models.training import Corpus, TrainedModel
from mtcore.nmt.settings import Decoding, TrainingSettings, settings_from
from mtcore.systems import training, translating
from mtcore.web.serializers import JobStateSerializer, validated
from mtcore.web.systems.serializers import (
    NewModelSerializer,
    NewPerplexitySerializer,
    NewPretrainedSerializer,
    NewTranslationSerializer,
    TrainedModelSerializer,
)
from mtcore.web.testsets.api import target_project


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
        data, user = validated(request, NewModelSerializer), request.user
        uses = [training.Use(fetch(user, Corpus, pk, edit=True)) for pk in data["corpora"]]
        for use in data["uses"]:
            corpus = fetch(user, Corpus, use["corpus"], edit=True)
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
            fetch(user, Corpus, data["dev"]) if data["dev"] else None,
            [fetch(user, TestSet, pk) for pk in data["testsets"]],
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
        testset = fetch(request.user, TestSet, data["testset"])
        decoding = settings_from(Decoding, data)
        fused = _model_or_none(request, data["language_model"])
        job = translating.request_translation(model, testset, decoding, data["name"], fused)
        return Response(JobStateSerializer(job).data, 202)


class Perplexity(APIView):
    @extend_schema(request=NewPerplexitySerializer, responses={202: JobStateSerializer})
    def post(self, request: Request, pk: int) -> Response:
        """Measure each of a test set's translations under this language model."""
        model = fetch(request.user, TrainedModel, pk, edit=True)
        data = validated(request, NewPerplexitySerializer)
        job = translating.request_perplexity(model, fetch(request.user, TestSet, data["testset"]))
        return Response(JobStateSerializer(job).data, 202)
