from collections.abc import Callable
from dataclasses import asdict
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import api_view
from rest_framework.parsers import JSONParser, MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch, visible
from evalsite.common.api import validated
from evalsite.common.languages import language_tag
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt.data.origins import TAGGINGS
from mtcore.nmt.settings import CleaningRules, Decoding
from mtcore.systems.corpora import saving, synthetic
from mtcore.systems.corpora.downloads import corpus_file
from mtcore.systems.corpora.overlaps import warnings_of
from mtcore.web.corpora.forms import add_posted_corpus, back_translate_posted
from mtcore.web.serializers import ROW_FIELDS, JobStateSerializer, SettingsSerializer
from mtcore.web.testsets.api import target_project


class NewCorpusSerializer(SettingsSerializer):
    settings = CleaningRules

    name = serializers.CharField(max_length=120)
    project = serializers.IntegerField(required=False, help_text="By default, your own.")
    source_lang = serializers.CharField(max_length=35, default="")
    target_lang = serializers.CharField(max_length=35, default="")
    source = serializers.FileField(required=False)  # type: ignore[assignment]
    target = serializers.FileField(required=False)
    source_path = serializers.CharField(default="", help_text="For an administrator.")
    target_path = serializers.CharField(default="", help_text="For an administrator.")
    encoding = serializers.CharField(max_length=30, default="")


class CorpusSerializer(serializers.ModelSerializer):
    job = JobStateSerializer(allow_null=True)
    dropped = serializers.SerializerMethodField()
    origins = serializers.SerializerMethodField()
    warnings = serializers.SerializerMethodField()

    class Meta:
        model = Corpus
        fields = (*ROW_FIELDS, "lines", "dropped", "warnings", "origins", "outcome")

    def get_origins(self, corpus: Corpus) -> list[dict[str, Any]]:
        return [asdict(origin) for origin in corpus.origins] if corpus.is_ready else []

    def get_dropped(self, corpus: Corpus) -> dict[str, int]:
        return corpus.cleaning.get("dropped", {})

    def get_warnings(self, corpus: Corpus) -> list[str]:
        return warnings_of(corpus)


class Corpora(APIView):
    parser_classes = (MultiPartParser, JSONParser)

    @extend_schema(operation_id="corpora_list", responses=CorpusSerializer(many=True))
    def get(self, request: Request) -> Response:
        """The corpora of all your projects."""
        return Response(CorpusSerializer(visible(request.user, Corpus), many=True).data)

    @extend_schema(request=NewCorpusSerializer, responses={201: CorpusSerializer})
    def post(self, request: Request) -> Response:
        """Add a corpus, which a job then cleans. One side alone makes a monolingual one."""
        data = validated(request, NewCorpusSerializer)
        project = target_project(request, data.pop("project", None))
        corpus = add_posted_corpus(request.user, project, **data)
        return Response(CorpusSerializer(corpus).data, 201)


class CorpusDetail(APIView):
    @extend_schema(responses=CorpusSerializer)
    def get(self, request: Request, pk: int) -> Response:
        """A corpus, with what cleaning dropped."""
        return Response(CorpusSerializer(fetch(request.user, Corpus, pk)).data)

    @extend_schema(responses={204: None})
    def delete(self, request: Request, pk: int) -> Response:
        """Delete a corpus and its files."""
        saving.delete_corpus(fetch(request.user, Corpus, pk, edit=True))
        return Response(status=204)


class CorpusFile(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): bytes})
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """`source.txt.gz`, `target.txt.gz`, `text.txt.gz`, or `sentences.jsonl` with origins."""
        return corpus_file(fetch(request.user, Corpus, pk), name)


class _Named(serializers.Serializer):
    name = serializers.CharField(max_length=120, help_text="Of the new corpus.")


class NewBackTranslationSerializer(_Named, SettingsSerializer):
    settings = Decoding
    left_out = ("fusion", "beam")

    model = serializers.IntegerField()
    language = serializers.CharField(max_length=35, default="", help_text="The side to translate.")
    into = serializers.CharField(max_length=35, default="", help_text="If the model has a choice.")
    monolingual = serializers.BooleanField(default=False, help_text="Keep only the translations.")
    beam = serializers.IntegerField(default=1, help_text="1 is greedy.")


class NewSplitSerializer(_Named):
    second = serializers.IntegerField(help_text="Another back-translation of the same corpus.")
    share = serializers.FloatField(default=0.5, help_text="From the second, from 0 to 1.")
    seed = serializers.IntegerField(default=1)


class NewSelectionSerializer(_Named):
    second = serializers.IntegerField(help_text="The unsupervised system's back-translation.")
    scorer = serializers.IntegerField(default=None, help_text="By default, the first's own model.")
    threshold = serializers.FloatField(default=None, help_text="The least ΔP for the second.")
    share = serializers.FloatField(default=None, help_text="Or its share, from 0 to 1.")


class NewMixSerializer(_Named):
    corpora = serializers.ListField(child=serializers.IntegerField(), min_length=1, max_length=100)
    tags = serializers.ChoiceField(TAGGINGS, default="one")


class NewSubsetSerializer(_Named):
    lines = serializers.IntegerField()
    seed = serializers.IntegerField(default=1)
    language = serializers.CharField(max_length=35, default="", help_text="Keep only this side.")


class MixCorpora(APIView):
    @extend_schema(request=NewMixSerializer, responses={201: CorpusSerializer})
    def post(self, request: Request) -> Response:
        """Join real and synthetic corpora, and tag the synthetic sources."""
        data = validated(request, NewMixSerializer)
        data["corpora"] = [fetch(request.user, Corpus, pk, edit=True) for pk in data["corpora"]]
        return Response(CorpusSerializer(synthetic.mix(**data)).data, 201)


def _deriving(body: type[_Named], derive: Callable[..., Corpus], about: str) -> Callable[..., Any]:
    """A route that derives a corpus from the one in its address. `derive` takes the body's keys."""

    @extend_schema(request=body, responses={201: CorpusSerializer}, description=about)
    @api_view(["POST"])
    def route(request: Request, pk: int) -> Response:
        corpus = fetch(request.user, Corpus, pk, edit=True)
        data = validated(request, body)
        for key, model in (("second", Corpus), ("model", TrainedModel), ("scorer", TrainedModel)):
            if data.get(key) is not None:
                data[key] = fetch(request.user, model, data[key])
        data |= {key: language_tag(data[key], key) for key in ("language", "into") if data.get(key)}
        return Response(CorpusSerializer(derive(data.pop("name"), corpus, **data)).data, 201)

    return route


back_translate = _deriving(
    NewBackTranslationSerializer,
    back_translate_posted,
    "Have a model translate this corpus, which makes a synthetic one.",
)
split = _deriving(
    NewSplitSerializer,
    synthetic.split_randomly,
    "For each sentence, keep this back-translation or a second one at random.",
)
select = _deriving(
    NewSelectionSerializer,
    synthetic.select_by_delta_p,
    "For each sentence, keep a second back-translation where ΔP is high, or else this one.",
)
subset = _deriving(NewSubsetSerializer, synthetic.subset, "Draw random lines from this corpus.")
