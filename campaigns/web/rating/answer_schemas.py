"""Describes each protocol's answer for the OpenAPI schema. The protocols check them."""

from typing import Any

from drf_spectacular.utils import PolymorphicProxySerializer
from rest_framework import serializers

from campaigns.protocols.typology import SEVERITIES


class SpanSerializer(serializers.Serializer):
    """An error. Offsets count code points. Both are null for an error without a position."""

    side = serializers.ChoiceField(["target", "source"], default="target")
    start = serializers.IntegerField(min_value=0, allow_null=True, default=None)
    end = serializers.IntegerField(
        min_value=1, allow_null=True, default=None, help_text="Excluded."
    )
    severity = serializers.ChoiceField(SEVERITIES, help_text="Minor or major, unless MQM has more.")
    category = serializers.CharField(
        required=False,
        help_text="In MQM one of the typology's. In ESA and MQM, with null offsets, one of the "
        "campaign's own marks.",
    )


class ScoresAnswer(serializers.Serializer):
    """For `da`, `sxs-adequacy`, `sxs-fluency` and `ranking`."""

    scores = serializers.ListField(
        child=serializers.IntegerField(),
        help_text="One for each text, as shown. In `ranking`: ranks from 1, the best, to 5.",
    )


class CriteriaAnswer(serializers.Serializer):
    """For `adequacy-fluency`."""

    scores = serializers.ListField(
        child=serializers.DictField(child=serializers.IntegerField()),
        help_text='For each text, as shown, its score by criterion: {"adequacy": 4, "fluency": 5}.',
    )
    revealed = serializers.BooleanField(
        required=False, help_text="The page's note that it has shown the source. A flag keeps it."
    )


class EsaAnswer(serializers.Serializer):
    """For `esa`."""

    scores = serializers.ListField(child=serializers.IntegerField(), help_text="The one text's.")
    spans = serializers.ListField(
        child=SpanSerializer(many=True),
        required=False,
        help_text="A list of errors for each text. Without it, the errors are unknown.",
    )


class MqmAnswer(serializers.Serializer):
    """For `mqm`."""

    spans = serializers.ListField(
        child=SpanSerializer(many=True), help_text="A list of errors for each text; [[]] for none."
    )


class PostEditAnswer(serializers.Serializer):
    """For `postedit`."""

    edited = serializers.CharField(help_text="The finished translation.")
    keystrokes = serializers.IntegerField(min_value=0, required=False)


def with_each_answer(envelope: type[serializers.Serializer]) -> PolymorphicProxySerializer:
    """A body that has the envelope's fields, and those of any one protocol's answer."""
    answers = (ScoresAnswer, CriteriaAnswer, EsaAnswer, MqmAnswer, PostEditAnswer)
    bodies: list[Any] = [
        type(answer.__name__, (answer, envelope), {"__doc__": answer.__doc__}) for answer in answers
    ]
    return PolymorphicProxySerializer("Answer", bodies, resource_type_field_name=None, many=False)
