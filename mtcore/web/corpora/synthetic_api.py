"""The routes that derive a corpus from others, and the one that downloads it."""

from collections.abc import Callable
from typing import Any

from django.http.response import HttpResponseBase
from drf_spectacular.types import OpenApiTypes
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from evalsite.common.languages import language_tag
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt.data.origins import TAGGINGS
from mtcore.nmt.settings import Decoding, settings_from
from mtcore.systems.corpora import synthetic
from mtcore.systems.corpora.downloads import corpus_file
from mtcore.web.systems.serializers import CorpusSerializer, _WithSettings


class _Named(serializers.Serializer):
    name = serializers.CharField(max_length=120, help_text="Of the new corpus.")


class NewBackTranslationSerializer(_Named, _WithSettings):
    settings = Decoding

    model = serializers.IntegerField()
    language = serializers.CharField(max_length=35, default="", help_text="The side to translate.")
    into = serializers.CharField(max_length=35, default="", help_text="If the model has a choice.")
    monolingual = serializers.BooleanField(default=False, help_text="Keep only the translations.")

    def get_fields(self) -> dict[str, Any]:
        found = super().get_fields()
        del found["fusion"]
        found["beam"] = serializers.IntegerField(default=1, help_text="1 is greedy.")
        return found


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


def _takes(serializer: type[_Named]) -> Callable[..., Any]:
    return extend_schema(request=serializer, responses={201: CorpusSerializer})


def _body(request: Request, serializer: type[_Named]) -> dict[str, Any]:
    (body := serializer(data=request.data)).is_valid(raise_exception=True)
    data = dict(body.validated_data)
    for key, model in (("second", Corpus), ("model", TrainedModel), ("scorer", TrainedModel)):
        if data.get(key) is not None:
            data[key] = fetch(request.user, model, data[key])
    return data | {
        key: language_tag(data[key], key) for key in ("language", "into") if data.get(key)
    }


def _created(corpus: Corpus) -> Response:
    return Response(CorpusSerializer(corpus).data, 201)


class BackTranslate(APIView):
    @_takes(NewBackTranslationSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Have a model translate this corpus, which makes a synthetic one."""
        corpus = fetch(request.user, Corpus, pk, edit=True)
        data = _body(request, NewBackTranslationSerializer)
        given = data["name"], corpus, data["model"], settings_from(Decoding, data)
        more = {key: data[key] for key in ("language", "into", "monolingual")}
        return _created(synthetic.back_translate(*given, **more))


class Split(APIView):
    @_takes(NewSplitSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """For each sentence, keep this back-translation or a second one at random."""
        first = fetch(request.user, Corpus, pk, edit=True)
        return _created(synthetic.split_randomly(first=first, **_body(request, NewSplitSerializer)))


class Select(APIView):
    @_takes(NewSelectionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """For each sentence, keep a second back-translation where ΔP is high, or else this one."""
        first = fetch(request.user, Corpus, pk, edit=True)
        data = _body(request, NewSelectionSerializer)
        return _created(synthetic.select_by_delta_p(first=first, **data))


class Mix(APIView):
    @_takes(NewMixSerializer)
    def post(self, request: Request) -> Response:
        """Join real and synthetic corpora, and tag the synthetic sources."""
        data = _body(request, NewMixSerializer)
        corpora = [fetch(request.user, Corpus, pk, edit=True) for pk in data["corpora"]]
        return _created(synthetic.mix(data["name"], corpora, data["tags"]))


class Subset(APIView):
    @_takes(NewSubsetSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Draw random lines from this corpus."""
        corpus = fetch(request.user, Corpus, pk, edit=True)
        return _created(synthetic.subset(corpus=corpus, **_body(request, NewSubsetSerializer)))


class CorpusFile(APIView):
    @extend_schema(responses={(200, "application/octet-stream"): OpenApiTypes.BINARY})
    def get(self, request: Request, pk: int, name: str) -> HttpResponseBase:
        """`source.txt.gz`, `target.txt.gz`, `text.txt.gz`, or `sentences.jsonl` with origins."""
        return corpus_file(fetch(request.user, Corpus, pk), name)
