"""What a rater does: get an item, answer it, go back to it."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction
from django.db.models import F, QuerySet
from django.utils import timezone

from campaigns.collecting.lookups import TOTALS, lock_assignment, save_fields
from campaigns.collecting.seats import next_assignment, page_of
from campaigns.models import Assignment, Campaign, Judgement, Participant
from campaigns.protocols.base import Answer
from campaigns.protocols.unfinished import read_unfinished

LIST_LENGTH = 50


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
    based_on: int | None = None  # The revision that its sender last saw. None replaces any.


@dataclass(frozen=True)
class Receipt:
    is_new: bool
    is_stale: bool
    counting: Judgement  # This one, unless it is stale or was revised before it was sent again.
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
    known = None
    if assignment.revision:
        known = assignment.judgements.filter(key=submission.key).first()
    judgement = counting = known or _record(rater, assignment, submission)
    if judgement.revision != assignment.revision:
        counting = assignment.judgements.get(revision=assignment.revision)
    return Receipt(known is None, judgement.revision is None, counting, _move_on(rater))


def answered(rater: Participant, number: int) -> Judgement:
    """The judgement that counts for the rater's nth item."""
    return _counting().get(assignment__participant=rater, assignment__number=number)


def listed(rater: Participant, before: int | None, only_flagged: bool) -> list[Judgement]:
    """One page of the rater's answers, the latest first, and the first one of the next page."""
    mine = _counting().filter(assignment__participant=rater, assignment__number__isnull=False)
    if before is not None:
        mine = mine.filter(assignment__number__lt=before)
    if only_flagged:
        mine = mine.filter(assignment__flagged=True)
    return list(mine.order_by("-assignment__number")[: LIST_LENGTH + 1])


def own_item(rater: Participant, assignment_id: int) -> tuple[Assignment, Judgement | None]:
    mine = Assignment.objects.select_related("item__passage").filter(participant=rater)
    assignment = mine.get(pk=assignment_id)
    return assignment, assignment.judgements.filter(revision=assignment.revision).first()


def page(rater: Participant, assignment_id: int) -> list[tuple[Assignment, Judgement | None]]:
    """All that is on an assignment's page, with the judgements that count."""
    assignment = Assignment.objects.select_related("item").get(pk=assignment_id, participant=rater)
    assignments = list(page_of(assignment))
    judgements = Judgement.objects.filter(assignment__in=assignments)
    found = {(judgement.assignment_id, judgement.revision): judgement for judgement in judgements}
    return [(each, found.get((each.pk, each.revision))) for each in assignments]


def _counting() -> QuerySet[Judgement]:
    judgements = Judgement.objects.select_related("assignment__item__passage")
    return judgements.filter(revision=F("assignment__revision"))


def _record(rater: Participant, assignment: Assignment, submission: Submission) -> Judgement:
    if rater.campaign.state == Campaign.State.CLOSED:
        raise NotOpen
    is_stale = submission.based_on is not None and submission.based_on < assignment.revision
    judgement = Judgement.objects.create(
        assignment=assignment,
        revision=None if is_stale else assignment.revision + 1,
        key=submission.key,
        answers=_answers(rater.campaign, assignment, submission),
        flagged=submission.flagged,
        comment=submission.comment,
        seconds=submission.seconds,
    )
    rater.seconds += submission.seconds  # A stale answer took the rater's time too.
    if not is_stale:
        assignment.revision += 1
        assignment.seconds += submission.seconds
        _count(rater, assignment, submission.flagged)
        save_fields(assignment, "revision", "number", "seconds", "pending", "flagged")
    return judgement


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
    if protocol.edits_text and not source:
        source = item.passage.segment.source  # A hidden transcript still measures the work.
    if submission.flagged:
        shown = read_unfinished(submission.answer, texts, settings.scale, source)
    else:
        shown = protocol.read_answers(submission.answer, texts, settings, source)
    return [shown[order.index(index)] for index in sorted(order)]


def _move_on(rater: Participant) -> Assignment | None:
    following = next_assignment(rater) if rater.campaign.state == Campaign.State.OPEN else None
    rater.last_seen = timezone.now()
    save_fields(rater, "last_seen", *TOTALS)
    return following
