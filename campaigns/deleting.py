"""Deleting what holds ratings, and erasing who a rater was."""

from itertools import count

from django.db import transaction
from django.db.models import Q, QuerySet, Sum

from campaigns.collecting.redealing import settle
from campaigns.models import (
    Campaign,
    Entry,
    Goal,
    Inclusion,
    Judgement,
    Participant,
    Person,
    Product,
    RatingImport,
    Reuse,
)
from campaigns.people import roster
from campaigns.planning.launch import draft_row
from campaigns.planning.shares import update_share
from campaigns.ratings.imported_blocks import erase_comments
from campaigns.results.wording import abridged
from evalsite.accounts.models import Project, new_secret
from evalsite.common import pool
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.models.texts import HiddenProject, TestSet
from mtcore.testsets.saving import rows_of
from mtcore.testsets.staging import remove_hidden

Holder = Campaign | TestSet | Project


def count_ratings(campaigns: QuerySet[Campaign]) -> int:
    raters = Participant.objects.filter(campaign__in=campaigns)
    return raters.aggregate(ratings=Sum("done", default=0))["ratings"]


def campaigns_in(holder: Holder) -> QuerySet[Campaign]:
    if isinstance(holder, Campaign):
        return Campaign.objects.filter(pk=holder.pk)
    return holder.campaigns.all()


def why_kept(holder: Holder) -> str:
    """Empty unless a campaign that would stay has taken over ratings from it."""
    campaigns = campaigns_in(holder)
    others = Campaign.objects.filter(reuses__origin__in=campaigns, launched__isnull=False)
    names = abridged(f"“{other}”" for other in others.exclude(pk__in=campaigns).distinct())
    return names and f"Its ratings are reused in {names}, which would lose them. Delete that first."


def delete(holder: Holder) -> None:
    """Hide it from everyone at once, then delete it. If that is cut short, a worker finishes it."""
    project = holder.pk if isinstance(holder, Project) else holder.project_id
    size = campaigns_in(holder).aggregate(seats=Sum("planned", default=0))["seats"]
    if isinstance(holder, Project):
        size += sum(map(rows_of, holder.testsets.all()))
    elif isinstance(holder, TestSet):
        size += rows_of(holder)
    forget_answers(project)
    pool.run(remove_hidden, _hide(holder).pk, size=size)
    forget_answers(project)  # Those that were being computed.


def delete_draft(campaign: Campaign) -> None:
    with transaction.atomic():
        if not draft_row(campaign.pk).select_for_update().exists():
            raise InputError("This campaign has been launched. Close it instead.")
        size = campaign.count_texts()  # An unfinished launch may have written that many items.
        hidden = _hide(campaign)
    pool.run(remove_hidden, hidden.pk, size=size)


def finish_deleting() -> None:
    """Delete a draft's former raters, and what killed uploads, imports and deletions have left."""
    for project in HiddenProject.objects.values_list("pk", flat=True):
        remove_hidden(project)
    for record in RatingImport.objects.filter(campaign=None):
        record.delete()


def erase_rater(rater: Participant, *, comments: bool) -> None:
    """Remove what tells who this was. The ratings stay, and count as before."""
    campaign = rater.campaign
    # These go first, so that a rater who has lost their name has no comments left after a kill.
    if comments and campaign.is_imported:
        pool.run(erase_comments, rater, size=campaign.planned)
    with transaction.atomic():
        taken = set(campaign.participants.values_list("name", flat=True))
        names = (f"Erased rater {number}" for number in count(1))
        Participant.objects.filter(pk=rater.pk).update(
            name=next(name for name in names if name not in taken),
            token=new_secret(),
            revoked=True,
            person=None,
            is_professional=None,
            is_bilingual=None,
            native_language="",
            exclusion_reason="",
            code="",
        )
        if comments:
            # Only answered assignments have an index by rater.
            answered = rater.assignments.filter(number__isnull=False)
            Judgement.objects.filter(assignment__in=answered).exclude(comment="").update(comment="")
    forget_answers(campaign.project_id)
    update_share(campaign)
    settle(campaign)
    rater.refresh_from_db()


def erase_person(person: Person, *, comments: bool) -> None:
    """The person goes last, so that after a kill they are still there to be erased again."""
    roster.revoke_link(person)
    roster.set_retired(person, True)
    for rater in roster.places_of(person):
        erase_rater(rater, comments=comments)
    person.delete()


@transaction.atomic
def _hide(holder: Holder) -> Project:
    """Put it into a hidden project, and cut every other way to it."""
    hidden = holder if isinstance(holder, Project) else Project.objects.create()
    HiddenProject.objects.get_or_create(project=hidden)
    campaigns = campaigns_in(holder)
    list(campaigns.select_for_update(no_key=True).values("pk"))  # A launch may be reusing one.
    if cause := why_kept(holder):
        raise InputError(cause)
    Reuse.objects.filter(Q(campaign__in=campaigns) | Q(origin__in=campaigns)).delete()
    Inclusion.objects.filter(campaign__in=campaigns).update(campaign=None)
    Participant.objects.filter(campaign__in=campaigns, revoked=False).update(revoked=True)
    for model in (Entry, Goal, Product):
        model.objects.filter(campaign__in=campaigns).delete()
    campaigns.update(project=hidden, state=Campaign.State.DELETING)
    if isinstance(holder, TestSet):
        for job in holder.project.jobs.filter(parameters__testset=holder.pk):
            queue.cancel(job)
        Product.objects.filter(Q(testset=holder) | Q(output__testset=holder)).delete()
        holder.inclusions.all().delete()
        TestSet.objects.filter(pk=holder.pk).update(project=hidden)
    elif isinstance(holder, Project):
        Project.objects.filter(pk=holder.pk).update(name="", is_demo=False, default_for=None)
        holder.people.update(revoked=True)
        holder.memberships.all().delete()
        holder.invitations.all().delete()
        holder.studies.update(is_active=False)
        for job in holder.jobs.filter(finished=None):
            queue.cancel(job)
    return hidden
