"""One link for a crowd platform. Each crowd worker who follows it becomes a rater."""

import secrets

from django.db import transaction
from django.db.models import QuerySet

from campaigns.collecting import answers
from campaigns.collecting.seats import has_work_for_newcomer
from campaigns.models import Campaign, Participant
from campaigns.planning.shares import MOST_RATERS
from evalsite.accounts.models import new_secret
from evalsite.common.errors import InputError

_CODE_LETTERS = "ABCDEFGHJKMNPQRSTUVWXYZ23456789"  # None that is mistaken for another.


class Full(Exception):
    """No more workers are needed."""


class IdTaken(Exception):
    """The id is that of an invited rater, or of a worker whose link was revoked."""


def workers(campaign: Campaign) -> QuerySet[Participant]:
    """Revoking a worker frees their place."""
    return campaign.participants.filter(is_crowd=True, revoked=False)


@transaction.atomic
def join(campaign: Campaign, worker_id: str) -> Participant:
    """The worker's place: the one that they had, or a new one."""
    campaign = Campaign.objects.select_for_update(no_key=True).get(pk=campaign.pk)
    if known := campaign.participants.filter(name__iexact=worker_id).first():
        if known.revoked or not known.is_crowd:
            raise IdTaken
        return known
    is_needed = campaign.state == Campaign.State.OPEN and has_work_for_newcomer(campaign)
    if not is_needed or workers(campaign).count() >= campaign.crowd_limit:
        raise Full
    # Each starts where the one before will end. If all started at the first free seat, the last
    # workers would find only further seats of batches that they have rated already.
    earlier = campaign.participants.filter(is_crowd=True).count()
    start = earlier * campaign.crowd_batches % campaign.batches
    return campaign.participants.create(
        name=worker_id, is_crowd=True, cap=campaign.cap, first_batch=start, next_batch=start
    )


def completion_code(rater: Participant) -> str:
    """The code of a worker who has nothing left to do; else empty."""
    if rater.code or not rater.is_crowd:
        return rater.code
    if rater.campaign.state == Campaign.State.OPEN:
        is_finished = answers.next_item(rater) is None
    else:
        is_finished = rater.campaign.state == Campaign.State.CLOSED and rater.done > 0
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
