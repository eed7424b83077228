"""Adds systems to a launched campaign, as a further round in which only new texts are rated.

The round is written in short steps while raters work. What is still to be written follows from
the rows, so a worker finishes a round that a kill has cut short.
"""

from collections import defaultdict
from collections.abc import Collection, Iterator
from dataclasses import replace

from django.conf import settings
from django.db import connection, transaction
from django.db.models import F, Max
from filelock import FileLock

from campaigns.collecting.redealing import settle
from campaigns.models import Campaign, Entry, Goal, Item, Unrated
from campaigns.planning.batches import Batch, store_batches
from campaigns.planning.earlier import Earlier
from campaigns.planning.material import Material
from campaigns.planning.planner import Planner
from campaigns.planning.prefill_origins import check_addition
from campaigns.planning.shares import update_share
from campaigns.ratings.judgements import own_ratings
from evalsite.common import pool
from evalsite.common.errors import InputError
from evalsite.common.transactions import write_step
from mtcore.models import Output
from mtcore.testsets.staging import in_steps

_SEATS_PER_STEP = 500


def add_outputs(campaign: Campaign, outputs: Collection[int]) -> int:
    """Returns the number of ratings that this adds to the plan. A closed campaign reopens."""
    if cause := why_no_additions(campaign):
        raise InputError(cause)
    if connection.in_atomic_block:  # The pool cannot see what is not committed.
        seats = _add(campaign.pk, set(outputs))
    else:
        seats = pool.run(_add, campaign.pk, set(outputs), size=campaign.count_texts())
    campaign.refresh_from_db()
    settle(campaign)
    return seats


def finish_additions() -> None:
    for campaign in Campaign.objects.filter(entries__is_planned=False).distinct():
        with _lock(campaign.pk):
            _write_round(campaign)


def why_no_additions(campaign: Campaign) -> str:
    anew = "Make a new campaign that reuses these ratings."
    if campaign.state == Campaign.State.DRAFT:
        return "This campaign is a draft. Edit it to choose its systems."
    if campaign.is_imported:
        return f"These ratings were imported, so nobody can rate here. {anew}"
    if campaign.is_partly_deleted:
        return "This campaign is partly deleted, so it stays closed."
    if campaign.protocol.edits_text:
        return "A translator never sees a segment twice, so a post-editing study cannot grow."
    if Goal.objects.filter(campaign=campaign).exists():
        return f"A goal’s test is set for the systems that it began with. {anew}"
    if not campaign.named_raters().exists():
        return "Crowd workers keep to their shares, and nobody else can rate. Add a rater first."
    return ""


def _lock(pk: int) -> FileLock:
    return FileLock(settings.HOME / "locks" / f"launch-{pk}")


def _add(pk: int, outputs: set[int]) -> int:
    with _lock(pk):
        campaign = Campaign.objects.get(pk=pk)
        _write_round(campaign)
        _check(campaign, outputs)
        with transaction.atomic():
            campaign.add_entries(outputs, first_batch=_next_batch(campaign), is_planned=False)
        return _write_round(campaign)


def _check(campaign: Campaign, outputs: set[int]) -> None:
    known = campaign.rated_testset.listed_outputs().in_bulk()
    present = set(campaign.entries.values_list("output", flat=True))
    units = _sample(campaign)
    for pk in sorted(outputs):
        if not (output := known.get(pk)):
            raise InputError(f"Output {pk} does not belong to {campaign.testset}.", "output")
        if pk in present:
            raise InputError(f"{output} is in this campaign already.", "output")
        if output.is_reference and campaign.settings.against != "source":
            raise InputError(f"Raters may have seen {output} as the reference.", "output")
        if all(None in [output.texts[number - 1] for number in unit] for unit in units):
            raise InputError(f"{output} translates none of the rated segments.", "output")
    check_addition(campaign, [known[pk] for pk in sorted(outputs)])
    campaign.protocol.check_systems(len(present | outputs), campaign.settings.options)


def _write_round(campaign: Campaign) -> int:
    entries = Entry.objects.filter(campaign=campaign, is_planned=False)
    if not (added := dict(entries.values_list("output", "first_batch"))):
        return 0
    planner = Planner(campaign, _material(campaign, list(added)))
    _join_equal_texts(campaign, [o for o in planner.outputs if o.pk in added], min(added.values()))
    row, written = Campaign.objects.filter(pk=campaign.pk), 0
    for batches in _steps(planner.batches()):
        with write_step():
            if not row.select_for_update(no_key=True).exists():
                raise InputError("This campaign was deleted meanwhile.")
            seats = store_batches(campaign.pk, batches, _next_batch(campaign))
            row.update(planned=F("planned") + seats, is_unsettled=True)
        written += seats
    with write_step():
        row.update(identical_share=planner.identical_share)
        if written:
            row.filter(state=Campaign.State.CLOSED).update(state=Campaign.State.OPEN)
        entries.update(is_planned=True)
        update_share(campaign)
    return written


def _next_batch(campaign: Campaign) -> int:
    return campaign.items.aggregate(last=Max("batch", default=-1))["last"] + 1


def _steps(batches: Iterator[Batch]) -> Iterator[list[Batch]]:
    step: list[Batch] = []
    seats = 0
    for batch in batches:
        step.append(batch)
        seats += batch.seats * len(batch.screens)
        if seats >= _SEATS_PER_STEP:
            yield step
            step, seats = [], 0
    if step:
        yield step


def _material(campaign: Campaign, added: list[int]) -> Material:
    """The launch's sample and what raters saw beside it, whatever the test set has gained since."""
    material = Material.of(campaign)
    earlier = Earlier()
    for reuse in campaign.reuses.select_related("origin"):
        earlier.add(reuse, own_ratings(reuse.origin), material.outputs)
    items = campaign.items.filter(kind="system", is_whole=False)
    for number, candidates in items.values_list(
        "passage__segment__number", "candidates"
    ).iterator():
        texts = frozenset(candidate["text"] for candidate in candidates)
        earlier.screens[number][texts].update(range(campaign.raters_per_item))
    passages = dict(campaign.passages.values_list("segment__number", "shown"))
    units = _sample(campaign)
    return replace(material, added=added, units=units, passages=passages, known=earlier)


def _sample(campaign: Campaign) -> list[list[int]]:
    """The numbers of the segments of each unit."""
    pages = defaultdict(list)
    items = campaign.items.filter(kind="system", is_whole=False).order_by("pk")
    for batch, page, number in items.values_list("batch", "page", "passage__segment__number"):
        pages[batch, page].append(number)
    unrated = Unrated.objects.filter(campaign=campaign).values_list("units", flat=True).first()
    return list({unit[0]: unit for unit in [*pages.values(), *(unrated or [])]}.values())


def _join_equal_texts(campaign: Campaign, added: list[Output], first_batch: int) -> None:
    """Where an added system has a text that an earlier round showed, those ratings are its too."""
    items = campaign.items.filter(batch__lt=first_batch).order_by("pk")
    items = items.annotate(number=F("passage__segment__number"))
    changed = []
    differs: dict[tuple[int, ...], bool] = defaultdict(bool)  # Anywhere on a page.
    for item in items.only("candidates", "batch", "page", "altered", "is_whole").iterator():
        has_changed = False
        for output in added:
            for index, candidate in enumerate(item.candidates):
                place = item.batch, item.page, index, output.pk
                if item.is_whole:  # It comes last on its page, and has no text of its own.
                    is_equal = not differs[place]
                else:
                    text = output.texts[item.number - 1]
                    is_equal = index != item.altered and candidate["text"] == text
                    differs[place] |= not is_equal
                if is_equal and output.pk not in candidate["outputs"]:
                    candidate["outputs"].append(output.pk)
                    has_changed = True
        if has_changed:
            changed.append(item)
    in_steps(changed, lambda some: Item.objects.bulk_update(some, ["candidates"]))
