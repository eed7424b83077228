"""What is rated, by whom, and what they said."""

from django.db import models
from django.db.models import Q
from django.utils import timezone

from campaigns.models.campaigns import Campaign, Participant
from mtcore.models import Segment


class Passage(models.Model):
    """What raters see beside the outputs for one segment. It holds nothing they may not see."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="passages")
    segment = models.ForeignKey(Segment, models.RESTRICT, related_name="+")
    shown = models.JSONField()


class Item(models.Model):
    """One screen. Items are assigned to raters in batches, and shown in the order of their ids."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="items")
    passage = models.ForeignKey(Passage, models.CASCADE, related_name="items")
    candidates = models.JSONField()  # A list of `protocols.base.Candidate`.
    kind = models.CharField(max_length=10, default="system")
    batch = models.PositiveIntegerField()
    seats = models.PositiveSmallIntegerField()  # How many raters should rate it.
    page = models.PositiveIntegerField(default=0)  # In its batch. A document's items share one.
    original = models.PositiveIntegerField(null=True)  # Of a control: the page that it checks.
    altered = models.PositiveSmallIntegerField(null=True)  # The candidate that a control replaced.
    is_whole = models.BooleanField(default=False)  # Asks for a score for its whole document.
    words = models.PositiveIntegerField(db_default=0)  # Of its source, which raters are paid by.
    # Only such an item can have more ratings than seats.
    is_dealt_again = models.BooleanField(db_default=False)

    class Meta:
        indexes = (
            models.Index(fields=["campaign", "batch", "page"], name="pages"),
            models.Index(fields=["campaign"], condition=Q(is_dealt_again=True), name="dealt_again"),
        )


class Assignment(models.Model):
    """One of an item's seats. It is free until a rater takes that seat in the whole batch.

    A seat that is dealt again gets a new row. The old one stays, and takes a late answer.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="assignments")
    item = models.ForeignKey(Item, models.CASCADE, related_name="assignments")
    batch = models.PositiveIntegerField()
    seat = models.PositiveSmallIntegerField()
    participant = models.ForeignKey(
        Participant, models.CASCADE, null=True, db_index=False, related_name="assignments"
    )
    # Whose share a free seat is: a rater's id, 0 for nobody's, and below 0 for a place in the
    # crowd that no worker has taken yet.
    reserved = models.BigIntegerField(db_default=0)
    # The id of the rater who lost this free seat by an exclusion, a revoked link or a maximum.
    taken_from = models.BigIntegerField(null=True)
    pending = models.BooleanField(db_default=False)  # Held by the rater, and not answered yet.
    # The indices of the item's candidates that the rater sees, in the order shown. Those of a free
    # seat are ascending.
    order = models.JSONField()
    number = models.PositiveIntegerField(null=True)  # This was the rater's nth answer.
    revision = models.PositiveIntegerField(db_default=0)  # Of the judgement that counts.
    seconds = models.FloatField(db_default=0)
    flagged = models.BooleanField(db_default=False)  # By the judgement that counts.
    is_replaced = models.BooleanField(db_default=False)  # It was dealt again because of its flag.

    class Meta:
        # Partial indexes keep finding the next item equally cheap at any size and stage.
        indexes = (
            models.Index(
                fields=["campaign", "batch", "seat", "item"],
                condition=Q(participant=None),
                name="free_seats",
            ),
            models.Index(
                fields=["participant", "item"],
                condition=Q(pending=True),
                name="pending_assignments",
            ),
            models.Index(
                fields=["campaign", "reserved", "batch", "seat", "item"],
                condition=Q(participant=None),
                name="reserved_seats",
            ),
            models.Index(
                fields=["participant"],
                condition=Q(participant__isnull=False, pending=False, number=None),
                name="lost_assignments",
            ),
            models.Index(fields=["campaign"], condition=Q(flagged=True), name="flags"),
        )
        constraints = (
            models.UniqueConstraint(
                # Item first, or SQLite prefers this index and walks all that a rater has done.
                fields=["item", "participant"],
                condition=Q(participant__isnull=False),
                name="one_assignment",
            ),
            models.UniqueConstraint(
                fields=["participant", "number"],
                condition=Q(number__isnull=False),
                name="one_answer_number",
            ),
        )


class Judgement(models.Model):
    """One submission. Rows are only ever added; an assignment's newest revision counts."""

    assignment = models.ForeignKey(
        Assignment, models.CASCADE, db_index=False, related_name="judgements"
    )
    # None if it is stale: its sender had not seen the newest revision, so it never counts.
    revision = models.PositiveIntegerField(null=True)
    key = models.CharField(max_length=200)  # Chosen by the sender, so that a retry is recognised.
    # For each candidate shown, in the item's order. With a flag they may be unfinished, or none.
    answers = models.JSONField()
    flagged = models.BooleanField(default=False)
    comment = models.TextField(blank=True)
    seconds = models.FloatField(default=0)
    created = models.DateTimeField(default=timezone.now)

    class Meta:
        constraints = (
            models.UniqueConstraint(fields=["assignment", "revision"], name="one_revision"),
        )
