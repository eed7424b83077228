"""Deals seats again after a researcher has changed who can work, or whose ratings count.

What is to be done is read from the rows each time and written in short steps. So raters work on
meanwhile, and a worker finishes what a kill has cut short.
"""

import math
from collections.abc import Callable
from typing import Any

from django.conf import settings
from django.db import connection
from django.db.models import F, QuerySet
from filelock import FileLock

from campaigns.collecting import reserving
from campaigns.collecting.vacancies import free_seats, in_steps, update_vacancies
from campaigns.models import Assignment, Campaign, Participant
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step


def settle(campaign: Campaign) -> None:
    """Take work from those who cannot do it, and give out the seats that are nobody's."""
    _run(campaign, _nothing)


def move_rest(rater: Participant, to: list[Participant], screens: int | None = None) -> int:
    """Move what is left of a share, or about its last `screens`. Returns the screens moved.

    What none of the others can take stays. A rater who gives up all gets no more later. The share
    of an excluded or revoked rater is moved on from those among whom it was divided.
    """
    campaign = rater.campaign
    _check_running(campaign)
    if campaign.dealing != Campaign.Dealing.SHARES or rater.is_crowd:
        raise InputError("Only a named rater's fixed share can be moved.")
    if not to:
        raise InputError("Choose the raters who take over.", "to")
    for other in to:
        if other == rater or other.campaign_id != campaign.pk or other.is_crowd:
            raise InputError(f"{other} is not another named rater of this campaign.", "to")
        if not other.can_work:
            raise InputError(f"{other} is revoked, excluded or at their maximum.", "to")
    change = _hand_over if rater.has_left else _move
    moved = _run(campaign, change, rater.pk, [other.pk for other in to], screens)
    rater.refresh_from_db()
    return moved


def deal_flagged(campaign: Campaign) -> int:
    """Give the screens that are flagged as broken to other raters. Returns their number."""
    _check_running(campaign)
    return _run(campaign, _replace_flagged)


def finish_settling() -> None:
    for campaign in _running().filter(is_unsettled=True):
        _settled(campaign.pk, _nothing)


def _running() -> QuerySet[Campaign]:
    """Raters who were told that a goal is reached are not called back to replace someone."""
    states = (Campaign.State.OPEN, Campaign.State.PAUSED)
    return Campaign.objects.filter(state__in=states).exclude(goal__is_stopped=True)


def _check_running(campaign: Campaign) -> None:
    if not _running().filter(pk=campaign.pk).exists():
        raise InputError("This campaign is not running, so it has no work to deal.")


def _run(campaign: Campaign, change: Callable[..., int], *arguments: Any) -> int:
    # A campaign that is not running keeps this mark until it runs again.
    Campaign.objects.filter(pk=campaign.pk, launched__isnull=False).update(is_unsettled=True)
    if not _running().filter(pk=campaign.pk).exists():
        return 0
    if connection.in_atomic_block:  # The pool cannot see what is not committed.
        return _settled(campaign.pk, change, *arguments)
    return pool.run(_settled, campaign.pk, change, *arguments, size=campaign.share)


def _settled(pk: int, change: Callable[..., int], *arguments: Any) -> int:
    row = Campaign.objects.filter(pk=pk)
    with FileLock(settings.HOME / "locks" / f"dealing-{pk}"):
        row.update(is_unsettled=True)  # Whoever held the lock has taken the mark off.
        campaign = row.get()
        _take_back_surplus(campaign)
        _follow_exclusions(campaign)
        _return_shares(campaign)
        screens = change(campaign, *arguments)
        _deal_vacancies(campaign)
        row.update(is_unsettled=False)
        # A rater who reached their maximum just now has freed seats, and lost the mark for them.
        unowned = free_seats(campaign).filter(reserved=0)
        if campaign.dealing == Campaign.Dealing.SHARES and unowned.exists():
            _deal_vacancies(campaign)
    return screens


def _nothing(campaign: Campaign) -> int:
    return 0


def _take_back_surplus(campaign: Campaign) -> None:
    left = reserving.work_left(campaign)
    for rater in campaign.participants.all():
        if rater.pk not in left:
            continue
        if rater.has_left:
            reserving.take_back(rater, for_good=False)
        elif rater.cap is not None and rater.done + left[rater.pk][0] > rater.cap:
            keep = max(rater.cap - rater.done, 0)
            reserving.take_back(rater, keep, finishes_page=True, for_good=False)


def _follow_exclusions(campaign: Campaign) -> None:
    """An excluded rater's seats come free. If they are included again, the untaken ones go."""
    for rater in campaign.participants.all():
        if rater.excluded != rater.is_replaced:
            answered = rater.assignments.filter(number__isnull=False)
            for batches in in_steps(answered.values_list("batch", flat=True)):
                with write_step():
                    if not rater.excluded:  # Of a page's free seats, those that are nobody's go.
                        reserving.taken_from(rater).filter(batch__in=batches).update(reserved=0)
                    update_vacancies(campaign, batches, reserving.place_left_by(rater))
                    if rater.excluded:
                        reserving.note_loss(rater, batches)
            Participant.objects.filter(pk=rater.pk).update(is_replaced=rater.excluded)


def _return_shares(campaign: Campaign) -> None:
    losers = free_seats(campaign).exclude(taken_from=None).values("taken_from")
    for rater in campaign.participants.filter(pk__in=losers):
        if rater.can_work:
            reserving.give_back(rater)


def _replace_flagged(campaign: Campaign) -> int:
    flags = Assignment.objects.filter(campaign=campaign, flagged=True, is_replaced=False)
    flags = flags.filter(participant__excluded=False)
    replaced = 0
    for batches in in_steps(flags.values_list("batch", flat=True)):
        with write_step():
            replaced += flags.filter(batch__in=batches).update(is_replaced=True)
            update_vacancies(campaign, batches)
    return replaced


def _move(campaign: Campaign, pk: int, to: list[int], screens: int | None) -> int:
    _deal_vacancies(campaign)  # So that the free seats below are only this rater's.
    rater = campaign.participants.get(pk=pk)
    left = rater.screens_left
    reserving.taken_from(rater).update(taken_from=None)  # Or they would fill the room that is made.
    if screens is None:
        reserving.take_back(rater)
    else:
        reserving.take_back(rater, max(left - screens, 0), finishes_page=True)
    reserving.give(list(campaign.participants.filter(pk__in=to)))
    reserving.give([rater])
    reserving.recount(rater)
    if screens is None and rater.screens_left < left:
        Participant.objects.filter(pk=pk).update(cap=F("done") + F("screens_left"))
    return max(left - rater.screens_left, 0)


def _hand_over(campaign: Campaign, pk: int, to: list[int], screens: int | None) -> int:
    takers = campaign.participants.filter(pk__in=to)
    before = _recount_shares(campaign)
    reserving.hand_over(campaign.participants.get(pk=pk), list(takers), screens or math.inf)
    after = reserving.work_left(campaign)
    return sum(after.get(pk, (0, 0))[0] - before.get(pk, (0, 0))[0] for pk in to)


def _deal_vacancies(campaign: Campaign) -> None:
    left = _recount_shares(campaign)
    if campaign.dealing == Campaign.Dealing.SHARES and 0 in left:
        reserving.give(list(campaign.participants.filter(is_crowd=False)))
        _recount_shares(campaign)


def _recount_shares(campaign: Campaign) -> dict[int, tuple[int, int]]:
    """Returns `work_left`, which it has read."""
    left = reserving.work_left(campaign)
    for rater in campaign.participants.all():
        if (rater.screens_left, rater.words_left) != left.get(rater.pk, (0, 0)):
            reserving.recount(rater)
    return left
