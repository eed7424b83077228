"""One link for a crowd platform. Each crowd worker who follows it becomes a rater."""

import secrets

from django.db import transaction
from django.db.models import Exists, Max, OuterRef, Q, QuerySet
from django.utils import timezone

from campaigns.collecting import answers, reserving
from campaigns.collecting.seats import absent_raters, next_assignment
from campaigns.collecting.vacancies import free_seats
from campaigns.models import Assignment, Campaign, Goal, Participant
from campaigns.planning.shares import MOST_RATERS
from evalsite.accounts.models import new_secret
from evalsite.common.errors import InputError

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that is mistaken for another.


class Full(Exception):
    """No more workers are needed."""


class IdTaken(Exception):
    """The id is that of an invited rater, or of a worker whose link was revoked."""


def workers(campaign: Campaign) -> QuerySet[Participant]:
    """Revoking or excluding a worker frees their place."""
    return campaign.participants.filter(is_crowd=True, revoked=False, excluded=False)


def has_room(campaign: Campaign) -> bool:
    return campaign.crowd_limit > 0 and workers(campaign).count() < campaign.crowd_limit


@transaction.atomic
def join(campaign: Campaign, worker_id: str) -> Participant:
    """The worker's place: the one that they had, or a new one with its work set aside."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    if known := campaign.participants.filter(name__iexact=worker_id).first():
        if known.revoked or not known.is_crowd:
            raise IdTaken
        return known
    if campaign.state != Campaign.State.OPEN or not has_room(campaign):
        raise Full
    worker = campaign.participants.create(
        name=worker_id, is_crowd=True, cap=campaign.cap, last_seen=timezone.now()
    )
    if Goal.objects.filter(campaign=campaign).exists():
        _begin_quota(worker)
        return worker
    absent = _absent_with_work(campaign).iterator()
    while not _give_work(worker):
        if not (dropout := next(absent, None)):
            raise Full
        reserving.take_back(dropout)
    return worker


def _begin_quota(worker: Participant) -> None:
    """A goal's plan changes, so only the first batch is set aside. The rest comes from the pool."""
    worker.quota = worker.campaign.share
    if not next_assignment(worker):
        raise Full
    worker.save()


def _give_work(worker: Participant) -> bool:
    """A place of the plan, or the rest of a dropout's. Failing that, a share's worth of others."""
    campaign = worker.campaign
    free = free_seats(campaign)
    if place := free.filter(reserved__lt=0).aggregate(place=Max("reserved"))["place"]:
        free.filter(reserved=place).update(reserved=worker.pk)
    else:
        if campaign.dealing == Campaign.Dealing.SHARES:
            spare = free.filter(reserved=0)
        else:
            spare = free.exclude(reserved__in=workers(campaign).values("pk"))
        reserving.reserve(spare, [worker], most=campaign.share)
    reserving.recount(worker)
    return worker.screens_left > 0


def _absent_with_work(campaign: Campaign) -> QuerySet[Participant]:
    has_work = Q(is_crowd=True, screens_left__gt=0)
    if campaign.dealing == Campaign.Dealing.POOL:
        has_work |= Q(Exists(Assignment.objects.filter(participant=OuterRef("pk"), pending=True)))
    return absent_raters(campaign).filter(has_work).order_by("last_seen")


def completion_code(rater: Participant) -> str:
    """The code of a worker who has done something, and has nothing left to do; else empty."""
    if rater.code or not rater.is_crowd or not rater.done:
        return rater.code
    if rater.campaign.state == Campaign.State.OPEN:
        is_finished = answers.next_item(rater) is None
    else:
        is_finished = rater.campaign.state == Campaign.State.CLOSED
    if not is_finished:
        return ""
    code = rater.campaign.crowd_code or "".join(secrets.choice(_CODE_LETTERS) for _ in range(8))
    Participant.objects.filter(pk=rater.pk, code="").update(code=code)
    rater.refresh_from_db(fields=["code"])
    return rater.code


def set_limit(campaign: Campaign, limit: int) -> None:
    """Let more workers in, or fewer. Each one's share of the work stays as it was planned."""
    if not campaign.crowd_size or not 0 <= limit <= MOST_RATERS:
        raise InputError(f"A crowd link admits 0 to {MOST_RATERS:,} crowd workers.", "limit")
    campaign.crowd_limit = limit
    campaign.save(update_fields=["crowd_limit"])


def replace_link(campaign: Campaign) -> None:
    campaign.crowd_token = new_secret()
    campaign.save(update_fields=["crowd_token"])
