"""Launching a campaign.

A launch writes the plan in short steps while the campaign is still a draft, and opens it in the
last. Each step checks `draft_version`, so nothing more is written once the draft has been edited.
"""

from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from functools import partial

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, QuerySet
from django.utils import timezone
from filelock import FileLock

from campaigns.models import Campaign, Goal, Prefill, Reuse, Unrated
from campaigns.planning.batches import Batch, Step, remove_batches, store_batches
from campaigns.planning.holdings import Holdings
from campaigns.planning.planner import Planner
from campaigns.planning.shares import update_share
from campaigns.planning.terms import to_keep
from campaigns.planning.workload import dealt
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from mtcore.testsets.staging import encoded


class _DraftChanged(Exception):
    """It was edited, discarded or launched by someone else."""


def launch(campaign: Campaign, version: int | None = None) -> None:
    """Write the plan and open the campaign. Launching twice changes nothing.

    With a `version`, a draft that has been changed since is refused.
    """
    campaign.check_rated_here()
    # The second launch of a double click waits here, and then finds nothing to do.
    with FileLock(settings.HOME / "locks" / f"launch-{campaign.pk}"):
        if connection.in_atomic_block:  # The pool cannot see a draft that is not committed.
            _launch(campaign.pk, version)
        elif draft_row(campaign.pk).exists():
            pool.run(_launch, campaign.pk, version, size=campaign.count_texts())
    if not Campaign.objects.filter(pk=campaign.pk).exclude(state=Campaign.State.DRAFT).exists():
        raise InputError("The draft was changed during its launch. Check it, and launch it again.")
    campaign.refresh_from_db()


def clear_leftovers(campaign: Campaign) -> None:
    """Remove what an unfinished launch has written. If it is still running, it stops."""
    if campaign.passages.exists():
        with suppress(_DraftChanged):
            _, step = _claim(campaign.pk)
            remove_batches(campaign.pk, step=step)


def _launch(pk: int, version: int | None = None) -> None:
    with suppress(_DraftChanged):
        campaign, step = _claim(pk, version)
        campaign.protocol.check_systems(campaign.entries.count(), campaign.settings.options)
        check_ready(campaign)
        if campaign.passages.exists():
            remove_batches(pk, step=step)
        planner, raters = Planner(campaign), _named_raters(campaign)
        batches, holdings = planner.batches(), dealt(planner)
        if holdings:
            batches = _reserved(batches, holdings, raters, campaign.crowd_size)
        planned = store_batches(pk, batches, step=step)
        unrated, reuses = planner.unrated_units(), _reuses(planner)
        prefill = _prefill(planner)
        glossary = to_keep(campaign, planner.material.glossary)
        with step():
            _replace_reuses(campaign, reuses)
            if glossary:
                glossary.save()
            if prefill:
                prefill.save()
            if unrated:
                Unrated.objects.create(campaign=campaign, units=unrated)
            if campaign.by_document and planner.material.goal:
                longest = max(map(len, planner.units))
                Goal.objects.filter(campaign=campaign).update(longest_page=longest)
            if holdings:
                _give_shares(campaign, holdings, raters)
            draft_row(pk).update(
                state=Campaign.State.OPEN,
                launched=timezone.now(),
                planned=planned,
                identical_share=planner.identical_share,
                # Every request of a rater reads this row, and the shares can be thousands.
                workload=campaign.workload and campaign.workload | {"shares": []},
                practice_items=count_practice_items(campaign),
            )
            update_share(campaign)


def check_ready(draft: Campaign) -> None:
    """What can go wrong after a draft is saved, and is refused before the long part of a launch."""
    count_practice_items(draft)
    if retired := draft.named_raters().filter(person__retired=True).first():
        raise InputError(f"{retired} is retired. Edit the draft, which leaves them out.")


def _reuses(planner: Planner) -> list[Reuse]:
    """Of the origins that have anything to give, and only for the segments that are compared."""
    earlier, numbers = planner.material.earlier, {segment.number for segment in planner.segments}
    reuses = earlier.reuses if earlier else []
    for reuse in reuses:
        reuse.segments = [(theirs, own) for theirs, own in reuse.segments if own in numbers]
    return reuses


def _prefill(planner: Planner) -> Prefill | None:
    if not planner.campaign.prefill:
        return None
    planner.prefiller.summary()  # The origin may have lost its spans since the draft was saved.
    found = planner.prefiller.suggestions
    return Prefill(campaign=planner.campaign, origin=found.origin, spans=encoded(found.spans))


def _replace_reuses(campaign: Campaign, reuses: list[Reuse]) -> None:
    origins = Campaign.objects.filter(pk__in=[reuse.origin_id for reuse in reuses])
    if len(origins.select_for_update(no_key=True)) < len(reuses):  # One was deleted meanwhile.
        raise _DraftChanged
    campaign.reuses.all().delete()
    Reuse.objects.bulk_create(reuses)


def _named_raters(campaign: Campaign) -> list[int]:
    return list(campaign.named_raters().values_list("pk", flat=True))


def _reserved(
    batches: Iterator[Batch], holdings: Holdings, raters: list[int], crowd: int
) -> Iterator[Batch]:
    places = [*raters, *range(-1, -crowd - 1, -1)]
    if len(places) != len(holdings.lots):
        raise _DraftChanged
    for batch, takers in zip(batches, holdings.takers(), strict=True):
        yield replace(batch, reserved={seat: places[taker] for seat, taker in takers.items()})


def _give_shares(campaign: Campaign, holdings: Holdings, raters: list[int]) -> None:
    if raters != _named_raters(campaign):
        raise _DraftChanged
    if campaign.dealing == Campaign.Dealing.SHARES:
        # `bulk_update` would hold the lock for seconds while it builds its query.
        query = "UPDATE campaigns_participant SET screens_left = %s, words_left = %s WHERE id = %s"
        rows = zip(holdings.screens.tolist(), holdings.words.tolist(), raters, strict=False)
        with connection.cursor() as cursor:
            cursor.executemany(query, list(rows))


@transaction.atomic
def _claim(pk: int, version: int | None = None) -> tuple[Campaign, Step]:
    """Raise the draft's version. The returned step writes only while that version is the newest."""
    if not draft_row(pk, version).update(draft_version=F("draft_version") + 1):
        raise _DraftChanged
    campaign = draft_row(pk).get()
    return campaign, partial(_step, pk, campaign.draft_version)


@contextmanager
def _step(pk: int, version: int) -> Iterator[None]:
    unchanged = draft_row(pk, version).select_for_update(no_key=True)
    with write_step():
        if not unchanged.exists():
            raise _DraftChanged
        yield


def draft_row(pk: int, version: int | None = None) -> QuerySet[Campaign]:
    draft = Campaign.objects.filter(pk=pk, state=Campaign.State.DRAFT)
    return draft if version is None else draft.filter(draft_version=version)


def count_practice_items(campaign: Campaign) -> int:
    """The number of practice items. Each must have an answer that fits the present settings."""
    items = list(campaign.tutorial.all())
    most = campaign.protocol.most_texts(campaign.settings)
    for number, practice in enumerate(items, 1):
        if len(practice.texts) > most:
            cause = f"Practice item {number} has {len(practice.texts)} translations"
            raise InputError(f"{cause}, but a screen now shows {most}. Remove it.")
        try:
            practice.read_answer(practice.expected or {})
        except InputError:
            raise InputError(f"Practice item {number} needs its expected answer.") from None
    return len(items)
