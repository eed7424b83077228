"""The routes that derive a corpus from others."""

from collections.abc import Callable
from typing import Any

from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from evalsite.accounts.access import fetch
from evalsite.common.api import validated
from evalsite.common.languages import language_tag
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt.data.origins import TAGGINGS
from mtcore.nmt.settings import Decoding, settings_from
from mtcore.systems.corpora import synthetic
from mtcore.web.corpora.api import CorpusSerializer
from mtcore.web.serializers import SettingsSerializer


class _Named(serializers.Serializer):
    name = serializers.CharField(max_length=120, help_text="Of the new corpus.")


class NewBackTranslationSerializer(_Named, SettingsSerializer):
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


def _given(request: Request, serializer: type[_Named]) -> dict[str, Any]:
    """The body, with rows in place of ids and standard tags in place of languages."""
    data = validated(request, serializer)
    for key, model in (("second", Corpus), ("model", TrainedModel), ("scorer", TrainedModel)):
        if data.get(key) is not None:
            data[key] = fetch(request.user, model, data[key])
    return data | {x: language_tag(data[x], x) for x in ("language", "into") if data.get(x)}


def _created(corpus: Corpus) -> Response:
    return Response(CorpusSerializer(corpus).data, 201)


class BackTranslateCorpus(APIView):
    @_takes(NewBackTranslationSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Have a model translate this corpus, which makes a synthetic one."""
        corpus = fetch(request.user, Corpus, pk, edit=True)
        data = _given(request, NewBackTranslationSerializer)
        given = {key: data[key] for key in ("name", "model", "language", "into", "monolingual")}
        decoding = settings_from(Decoding, data)
        return _created(synthetic.back_translate(corpus=corpus, decoding=decoding, **given))


class SplitCorpus(APIView):
    @_takes(NewSplitSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """For each sentence, keep this back-translation or a second one at random."""
        first = fetch(request.user, Corpus, pk, edit=True)
        return _created(
            synthetic.split_randomly(first=first, **_given(request, NewSplitSerializer))
        )


class SelectFromCorpus(APIView):
    @_takes(NewSelectionSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """For each sentence, keep a second back-translation where ΔP is high, or else this one."""
        first = fetch(request.user, Corpus, pk, edit=True)
        data = _given(request, NewSelectionSerializer)
        return _created(synthetic.select_by_delta_p(first=first, **data))


class MixCorpora(APIView):
    @_takes(NewMixSerializer)
    def post(self, request: Request) -> Response:
        """Join real and synthetic corpora, and tag the synthetic sources."""
        data = _given(request, NewMixSerializer)
        corpora = [fetch(request.user, Corpus, pk, edit=True) for pk in data["corpora"]]
        return _created(synthetic.mix(data["name"], corpora, data["tags"]))


class SampleCorpus(APIView):
    @_takes(NewSubsetSerializer)
    def post(self, request: Request, pk: int) -> Response:
        """Draw random lines from this corpus."""
        corpus = fetch(request.user, Corpus, pk, edit=True)
        return _created(synthetic.subset(corpus=corpus, **_given(request, NewSubsetSerializer)))
