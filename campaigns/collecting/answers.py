"""What a rater does: get an item, answer it, go back to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.utils import timezone

from campaigns.collecting.lookups import TOTALS, lock_assignment, save_fields
from campaigns.collecting.seats import next_assignment, page_of
from campaigns.models import Assignment, Campaign, Judgement, Participant
from campaigns.protocols.base import Answer


class NotOpen(Exception):
    """The campaign is paused or closed."""


class NeedsPractice(Exception):
    """The rater has to finish the tutorial first."""


@dataclass(frozen=True)
class Submission:
    key: str
    answer: Mapping[str, Any]  # In the protocol's own terms, and in the order shown.
    seconds: float = 0
    comment: str = ""
    flagged: bool = False


@dataclass(frozen=True)
class Receipt:
    is_new: bool
    next: Assignment | None


@transaction.atomic
def next_item(rater: Participant) -> Assignment | None:
    if rater.campaign.state != Campaign.State.OPEN:
        raise NotOpen
    if rater.campaign.tutorial_required and rater.practised < rater.campaign.practice_items:
        raise NeedsPractice
    locked = Participant.objects.select_for_update().get(pk=rater.pk)
    locked.campaign = rater.campaign
    return _move_on(locked)


@transaction.atomic
def submit(rater: Participant, assignment_id: int, submission: Submission) -> Receipt:
    """Store an answer once, however often it is sent. A paused campaign still takes it."""
    assignment = lock_assignment(rater, assignment_id)
    is_new = not (assignment.revision and assignment.judgements.filter(key=submission.key).exists())
    if is_new:
        _record(rater, assignment, submission)
    return Receipt(is_new, _move_on(rater))


def answered(rater: Participant, number: int) -> Judgement:
    """The newest judgement of the rater's nth item."""
    judgements = Judgement.objects.select_related("assignment__item__passage")
    mine = judgements.filter(assignment__participant=rater, assignment__number=number)
    return mine.latest("revision")


def page(rater: Participant, assignment_id: int) -> list[tuple[Assignment, Judgement | None]]:
    """All that is on an assignment's page, with the newest judgements."""
    assignment = Assignment.objects.select_related("item").get(pk=assignment_id, participant=rater)
    assignments = list(page_of(assignment))
    judgements = Judgement.objects.filter(assignment__in=assignments).order_by("revision")
    newest = {judgement.assignment_id: judgement for judgement in judgements}
    return [(assignment, newest.get(assignment.pk)) for assignment in assignments]


def _record(rater: Participant, assignment: Assignment, submission: Submission) -> None:
    if rater.campaign.state == Campaign.State.CLOSED:
        raise NotOpen
    assignment.revision += 1
    Judgement.objects.create(
        assignment=assignment,
        revision=assignment.revision,
        key=submission.key,
        answers=[] if submission.flagged else _answers(rater.campaign, assignment, submission),
        flagged=submission.flagged,
        comment=submission.comment,
        seconds=submission.seconds,
    )
    rater.seconds += submission.seconds
    assignment.seconds += submission.seconds
    _count(rater, assignment, submission.flagged)
    save_fields(assignment, "revision", "number", "seconds", "pending", "flagged")


def _count(rater: Participant, assignment: Assignment, flagged: bool) -> None:
    """Bring the rater's totals up to date with the answer that now counts."""
    words = assignment.item.words
    if assignment.number is None:
        rater.done += 1
        rater.words += words
        assignment.number = rater.done
    if assignment.pending:
        # In a pool nothing is left of a share, and a share that is changing is recounted.
        rater.screens_left = max(rater.screens_left - 1, 0)
        rater.words_left = max(rater.words_left - words, 0)
    rater.flagged += flagged - assignment.flagged
    assignment.pending, assignment.flagged = False, flagged


def _answers(campaign: Campaign, assignment: Assignment, submission: Submission) -> list[Answer]:
    """Map answers from positions back to candidates, so nothing stored means left or right."""
    item, order = assignment.item, assignment.order
    texts = [item.candidates[index]["text"] for index in order]
    protocol, settings = campaign.protocol_for(item.is_whole)
    source = item.passage.shown["source"] or ""
    shown = protocol.read_answers(submission.answer, texts, settings, source)
    return [shown[order.index(index)] for index in sorted(order)]


def _move_on(rater: Participant) -> Assignment | None:
    following = next_assignment(rater) if rater.campaign.state == Campaign.State.OPEN else None
    rater.last_seen = timezone.now()
    save_fields(rater, "last_seen", *TOTALS)
    return following
