"""Deleting what holds ratings, and erasing who a rater was."""

import json
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.db.models import QuerySet, Sum

from campaigns.models import Campaign, Judgement, Participant
from campaigns.models.imports import RatingBlock
from campaigns.planning.shares import update_share
from evalsite.accounts.models import Project, new_secret
from evalsite.common.answer_cache import forget_answers
from mtcore.jobs import queue
from mtcore.models import TestSet

Holder = Campaign | TestSet | Project
_ROWS_AT_ONCE = 900


@dataclass(frozen=True)
class Loss:
    campaigns: list[tuple[Campaign, int]]  # Each with its number of ratings.

    @property
    def ratings(self) -> int:
        return sum(ratings for _, ratings in self.campaigns)


def count_ratings(campaigns: QuerySet[Campaign]) -> int:
    raters = Participant.objects.filter(campaign__in=campaigns)
    return raters.aggregate(ratings=Sum("done", default=0))["ratings"]


def loss(holder: Holder) -> Loss:
    campaigns = _campaigns(holder).order_by("pk")
    return Loss([(each, count_ratings(campaigns.filter(pk=each.pk))) for each in campaigns])


def delete(holder: Holder) -> None:
    project = holder.pk if isinstance(holder, Project) else holder.project_id
    for campaign in _campaigns(holder):
        _delete_campaign(campaign)
    if isinstance(holder, Project):
        holder.delete()  # A running job notices that its row is gone, and stops.
    elif isinstance(holder, TestSet):
        _delete_testset(holder)
    forget_answers(project)


@transaction.atomic
def erase_rater(rater: Participant, *, comments: bool) -> None:
    """Remove what tells who this was. The ratings stay, and count as before."""
    taken = set(rater.campaign.participants.values_list("name", flat=True))
    name = next(name for n in count(1) if (name := f"Erased rater {n}") not in taken)
    Participant.objects.filter(pk=rater.pk).update(
        name=name,
        token=new_secret(),
        revoked=True,
        is_professional=None,
        is_bilingual=None,
        native_language="",
        exclusion_reason="",
        code="",
    )
    if comments:
        Judgement.objects.filter(assignment__participant=rater).update(comment="")
        if rater.campaign.is_imported:
            _erase_imported_comments(rater)
    rater.refresh_from_db()
    update_share(rater.campaign)
    transaction.on_commit(lambda: forget_answers(rater.campaign.project_id))


def _erase_imported_comments(rater: Participant) -> None:
    record = rater.campaign.imported
    index = record.raters.index(rater.pk)
    for pk in list(
        record.blocks.filter(content__contains='"comment"').values_list("pk", flat=True)
    ):
        content = json.loads((block := RatingBlock.objects.get(pk=pk)).content)
        theirs = [row for row in content["rows"] if row[0] == index]
        if theirs and "comment" in content["columns"]:
            for row in theirs:
                row[content["columns"].index("comment")] = ""
            block.content = json.dumps(content, ensure_ascii=False, separators=(",", ":"))
            block.save()


def _campaigns(holder: Holder) -> QuerySet[Campaign]:
    if isinstance(holder, Campaign):
        return Campaign.objects.filter(pk=holder.pk)
    return holder.campaigns.all()


def _delete_campaign(campaign: Campaign) -> None:
    # In small steps, or a large campaign would fill the memory and stall every other one's raters.
    # Should they be cut short, the name keeps anyone from trusting what is left.
    Campaign.objects.filter(pk=campaign.pk).update(
        state=Campaign.State.CLOSED, name=f"Partly deleted: {campaign.name}"[:120]
    )
    for rows in (campaign.assignments, campaign.items, campaign.passages):
        _delete_in_steps(rows.all())
    campaign.delete()


def _delete_in_steps(rows: QuerySet) -> None:
    while some := list(rows.order_by().values_list("pk", flat=True)[:_ROWS_AT_ONCE]):
        rows.model.objects.filter(pk__in=some).delete()


def _delete_testset(testset: TestSet) -> None:
    for job in testset.project.jobs.filter(parameters__testset=testset.pk):
        queue.cancel(job)
    testset.delete()
