"""The rater's routes. The rating page uses these too."""

import math
from typing import Any, cast

from django.core.exceptions import ObjectDoesNotExist
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.authentication import TokenAuthentication
from rest_framework.exceptions import AuthenticationFailed, NotFound
from rest_framework.request import Request
from rest_framework.response import Response
from rest_framework.views import APIView

from campaigns.collecting import answers, blinding, lookups
from campaigns.models import Participant
from campaigns.protocols.base import Protocol
from campaigns.web.rating.answer_schemas import with_each_answer
from evalsite.accounts.authentication import TokenScheme
from evalsite.common.api import validated

_DAY = 24 * 60 * 60


class RaterToken(TokenAuthentication):
    """`Token …`, with the token at the end of a rater's link."""

    def authenticate_credentials(self, key: str) -> tuple[Participant, None]:
        if rater := lookups.rater_with(key):
            return rater, None
        raise AuthenticationFailed("This is not a rater's token, or it was revoked.")


class RaterScheme(TokenScheme):
    target_class = RaterToken
    name = "rater"


class CandidateSerializer(serializers.Serializer):
    text = serializers.CharField(allow_blank=True)
    match = serializers.DictField(
        required=False, help_text="From a translation memory: its `source` and `percent`."
    )
    spans = serializers.ListField(
        child=serializers.DictField(),
        required=False,
        allow_null=True,
        help_text="Pre-filled errors to check, as in an answer, except that a category may still "
        "be blank. Null if nobody has examined this text.",
    )


class ShownMediaSerializer(serializers.Serializer):
    kind = serializers.CharField(help_text="`image`, `audio` or `video`.")
    url = serializers.CharField(help_text="A path on this site, which your token opens.")


class ItemSerializer(serializers.Serializer):
    assignment = serializers.IntegerField()
    revision = serializers.IntegerField(help_text="Of your answer that counts, or 0.")
    source = serializers.CharField(allow_null=True)  # type: ignore[assignment]
    reference = serializers.CharField(allow_null=True)
    before = serializers.CharField(allow_null=True)
    after = serializers.CharField(allow_null=True)
    candidates = CandidateSerializer(many=True)
    note = serializers.CharField(required=False, help_text="Context or instructions.")
    terms = serializers.ListField(
        child=serializers.DictField(),
        required=False,
        help_text="Of the glossary, each with its `source`, `targets`, `forbidden` and `note`.",
    )
    media = ShownMediaSerializer(many=True, required=False, help_text="`source` may then be empty.")
    whole = serializers.BooleanField(
        required=False, help_text="Asks for `scores` for the whole document on this page."
    )


class AnsweredSerializer(ItemSerializer):
    answer = serializers.DictField(required=False)
    number = serializers.IntegerField(required=False)


class OwnItemSerializer(AnsweredSerializer):
    excerpt = serializers.CharField(allow_blank=True)


class SavedSerializer(serializers.Serializer):
    assignment = serializers.IntegerField()
    revision = serializers.IntegerField()
    number = serializers.IntegerField()
    answer = serializers.DictField()


class ListedSerializer(serializers.Serializer):
    assignment = serializers.IntegerField()
    number = serializers.IntegerField()
    excerpt = serializers.CharField(allow_blank=True)
    whole = serializers.BooleanField()
    flagged = serializers.BooleanField()
    comment = serializers.CharField(allow_blank=True, help_text="Its beginning.")


class ListSerializer(serializers.Serializer):
    items = ListedSerializer(many=True)
    more = serializers.BooleanField(help_text="Whether there are earlier ones.")


class ListQuerySerializer(serializers.Serializer):
    before = serializers.IntegerField(min_value=1, max_value=2**31 - 1, required=False)
    flagged = serializers.BooleanField(default=False, help_text="Only those flagged as broken.")


class ProgressSerializer(serializers.Serializer):
    done = serializers.IntegerField()
    expected = serializers.IntegerField()
    fixed = serializers.BooleanField(help_text="Whether `expected` is this rater's own share.")
    state = serializers.CharField()


class SubmissionSerializer(serializers.Serializer):
    key = serializers.CharField(max_length=200, help_text="Send the same key again to retry.")
    seconds = serializers.FloatField(min_value=0, max_value=_DAY, default=0)
    comment = serializers.CharField(max_length=5000, allow_blank=True, default="")
    flagged = serializers.BooleanField(default=False, help_text="Broken, so it needs no scores.")
    based_on = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The item's `revision` as you saw it. If there is a later one, you get 409.",
    )

    def validate_seconds(self, seconds: float) -> float:
        if math.isnan(seconds):
            raise serializers.ValidationError("A valid number is required.")
        return seconds


def answer_keys(protocol: Protocol) -> list[str]:
    """A key of every answer is a field of `SubmissionSerializer`. A protocol lists its own."""
    return [*SubmissionSerializer._declared_fields, *protocol.answer_keys]


class ReceiptSerializer(serializers.Serializer):
    saved = SavedSerializer(help_text="The answer that now counts.")
    next = ItemSerializer(allow_null=True)
    progress = ProgressSerializer()


class RaterView(APIView):
    authentication_classes = (RaterToken,)

    @property
    def rater(self) -> Participant:
        return cast(Participant, self.request.user)

    def handle_exception(self, error: Exception) -> Response:
        if isinstance(error, answers.NotOpen):
            state = self.rater.campaign.state
            return Response({"detail": f"This campaign is {state}.", "state": state}, 409)
        if isinstance(error, answers.NeedsPractice):
            return Response({"detail": "Finish the tutorial first.", "state": "tutorial"}, 409)
        if isinstance(error, ObjectDoesNotExist):
            error = NotFound("This item is not one of yours.")
        return super().handle_exception(error)


class Next(RaterView):
    @extend_schema(responses={200: ItemSerializer, 204: None})
    def get(self, request: Request) -> Response:
        """The item to rate: 204 if there is none, 409 if paused, closed or yet to practise."""
        assignment = answers.next_item(self.rater)
        if assignment is None:
            return Response(status=204)
        return Response(blinding.item_for_rater(self.rater.campaign, assignment))


class OwnProgress(RaterView):
    @extend_schema(responses=ProgressSerializer)
    def get(self, request: Request) -> Response:
        return Response(blinding.progress_for_rater(self.rater))


class AnsweredList(RaterView):
    @extend_schema(
        operation_id="rate_answered_list",
        parameters=[ListQuerySerializer],
        responses=ListSerializer,
    )
    def get(self, request: Request) -> Response:
        """Your 50 latest items, or those `before` a number."""
        query = ListQuerySerializer(data=request.query_params)
        query.is_valid(raise_exception=True)
        wanted = query.validated_data
        found = answers.listed(self.rater, wanted.get("before"), wanted["flagged"])
        items = [blinding.listed_for_rater(self.rater.campaign, each) for each in found]
        most = answers.LIST_LENGTH
        return Response({"items": items[:most], "more": len(items) > most})


class Answered(RaterView):
    @extend_schema(responses=AnsweredSerializer)
    def get(self, request: Request, number: int) -> Response:
        """Your nth item, counted from 1, with your answer. Post to it again to revise it."""
        judgement = answers.answered(self.rater, number)
        campaign = self.rater.campaign
        return Response(blinding.answered_item_for_rater(campaign, judgement.assignment, judgement))


class DocumentPage(RaterView):
    @extend_schema(responses=AnsweredSerializer(many=True))
    def get(self, request: Request, assignment: int) -> Response:
        """In document mode, all the items of this one's document, in order, with your answers."""
        campaign = self.rater.campaign
        page = answers.page(self.rater, assignment)
        return Response([blinding.answered_item_for_rater(campaign, *pair) for pair in page])


class OwnItem(RaterView):
    def body_keys(self) -> list[str]:
        campaign = self.rater.campaign
        of_documents = Protocol.answer_keys if campaign.scores_document else ()
        return [*answer_keys(campaign.protocol), *of_documents]

    @extend_schema(responses=OwnItemSerializer)
    def get(self, request: Request, assignment: int) -> Response:
        """One of your items, with your answer if it has one."""
        found = answers.own_item(self.rater, assignment)
        return Response(blinding.own_item_for_rater(self.rater.campaign, *found))

    @extend_schema(
        request=with_each_answer(SubmissionSerializer),
        responses={201: ReceiptSerializer, 200: ReceiptSerializer},
    )
    def post(self, request: Request, assignment: int) -> Response:
        """Save an answer and get the next item: 201, or 200 if this key was saved before."""
        data = validated(request, SubmissionSerializer)
        answer = cast(dict[str, Any], request.data)
        submission = answers.Submission(answer=answer, **data)
        receipt = answers.submit(self.rater, assignment, submission)
        campaign = self.rater.campaign
        reply = {
            "saved": blinding.saved_for_rater(campaign, receipt.counting),
            "next": blinding.item_for_rater(campaign, receipt.next) if receipt.next else None,
            "progress": blinding.progress_for_rater(self.rater),
        }
        if receipt.is_stale:
            detail = "This item has a later answer than the one that yours was based on."
            return Response(reply | {"detail": detail, "state": "conflict"}, 409)
        return Response(reply, 201 if receipt.is_new else 200)
