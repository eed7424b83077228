"""Deleting what holds ratings, and erasing who a rater was."""

import json
from dataclasses import dataclass
from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from campaigns.models import Campaign, Entry, Goal, Judgement, Participant, Product
from campaigns.models.imports import RatingBlock, RatingImport
from campaigns.planning.shares import update_share
from evalsite.accounts.models import Project, new_secret
from evalsite.common import pool
from evalsite.common.answer_cache import forget_answers
from mtcore.jobs import queue
from mtcore.models.texts import HiddenProject, TestSet
from mtcore.testsets.saving import rows_of
from mtcore.testsets.staging import remove_hidden

Holder = Campaign | TestSet | Project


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
    """It is gone for everyone at once. Should the rest be cut short, a worker finishes it."""
    project = holder.pk if isinstance(holder, Project) else holder.project_id
    size = _campaigns(holder).aggregate(seats=Sum("planned", default=0))["seats"]
    if isinstance(holder, Project):
        size += sum(map(rows_of, holder.testsets.all()))
    elif isinstance(holder, TestSet):
        size += rows_of(holder)
    forget_answers(project)
    pool.run(remove_hidden, _hide(holder).pk, size=size)
    forget_answers(project)  # Those that were being computed.


def finish_deleting() -> None:
    """Delete what killed uploads, imports and deletions have left."""
    for project in HiddenProject.objects.values_list("pk", flat=True):
        remove_hidden(project)
    for record in RatingImport.objects.filter(campaign=None):
        record.delete()


@transaction.atomic
def erase_rater(rater: Participant, *, comments: bool) -> None:
    """Remove what tells who this was. The ratings stay, and count as before."""
    taken = set(rater.campaign.participants.values_list("name", flat=True))
    names = (f"Erased rater {number}" for number in count(1))
    Participant.objects.filter(pk=rater.pk).update(
        name=next(name for name in names if name not in taken),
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
    with_comments = record.blocks.filter(content__contains='"comment"')
    for pk in list(with_comments.values_list("pk", flat=True)):
        block = RatingBlock.objects.get(pk=pk)
        content = json.loads(block.content)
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


@transaction.atomic
def _hide(holder: Holder) -> Project:
    """Put it into a hidden project, and cut every other way to it."""
    hidden = holder if isinstance(holder, Project) else Project.objects.create()
    HiddenProject.objects.get_or_create(project=hidden)
    campaigns = _campaigns(holder)
    Participant.objects.filter(campaign__in=campaigns, revoked=False).update(revoked=True)
    for model in (Entry, Goal, Product):
        model.objects.filter(campaign__in=campaigns).delete()
    campaigns.update(project=hidden, state=Campaign.State.DELETING)
    if isinstance(holder, TestSet):
        for job in holder.project.jobs.filter(parameters__testset=holder.pk):
            queue.cancel(job)
        Product.objects.filter(Q(testset=holder) | Q(output__testset=holder)).delete()
        TestSet.objects.filter(pk=holder.pk).update(project=hidden)
    elif isinstance(holder, Project):
        Project.objects.filter(pk=holder.pk).update(name="", is_demo=False, default_for=None)
        holder.memberships.all().delete()
        holder.invitations.all().delete()
        holder.studies.update(is_active=False)
        for job in holder.jobs.filter(finished=None):
            queue.cancel(job)
    return hidden
