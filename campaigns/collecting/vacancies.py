"""Keeps one free seat for each rating that is still missing, whatever happened to the raters.

A page is the unit: if one segment of a document lacks a rating, the whole page is dealt again.
"""

from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from itertools import count, islice

from django.db.models import F, Q, QuerySet

from campaigns.models import Assignment, Campaign, Item
from campaigns.planning.batches import seat_order

_ROWS_PER_STEP = 300
# A flag holds its seat until the researcher has it dealt again: a broken item would go round.
_HOLDS_SEAT = Q(participant__excluded=False) & (
    Q(pending=True) | Q(number__isnull=False) & ~Q(flagged=True, is_replaced=True)
)


@dataclass
class _Page:
    batch: int
    original: int | None
    seats: dict[int, int] = field(default_factory=dict)  # How many each of its items has.
    held: dict[int, list[int]] = field(default_factory=lambda: defaultdict(list))  # By item.
    free: dict[int, int] = field(default_factory=dict)  # For each free seat, whose it is.

    @property
    def missing(self) -> int:
        return max(0, *(seats - len(self.held[item]) for item, seats in self.seats.items()))

    def unheld_seats(self) -> Iterator[int]:
        """A seat keeps its number, which in post-editing decides the condition."""
        for seat in count():
            if seat not in self.free and any(seat not in self.held[item] for item in self.seats):
                yield seat


def free_seats(campaign: Campaign) -> QuerySet[Assignment]:
    return Assignment.objects.filter(campaign=campaign, participant=None)


def in_steps(batches: Iterable[int]) -> Iterator[list[int]]:
    """From the batch of each row, groups of batches with few enough rows for one `write_step`."""
    step: list[int] = []
    rows = 0
    for batch, size in sorted(Counter(batches).items()):
        step.append(batch)
        rows += size
        if rows >= _ROWS_PER_STEP:
            yield step
            step, rows = [], 0
    if step:
        yield step


def update_vacancies(campaign: Campaign, batches: list[int], reserved: int = 0) -> None:
    """Add and remove these batches' free seats. Call it in the transaction that changed them.

    A page's first new seat gets `reserved`.
    """
    pages = _read_pages(campaign, batches)
    changes = _Changes(campaign)
    for page in pages.values():
        if page.original is None:
            changes.set_free(page, _seats_for(page, reserved))
    for page in pages.values():
        if page.original is not None:
            changes.set_free(page, _seats_for_control(page, pages[page.batch, page.original]))
            changes.drop_unfillable(page)
    changes.save()


def _read_pages(campaign: Campaign, batches: list[int]) -> dict[tuple[int, int], _Page]:
    items = Item.objects.filter(campaign=campaign, batch__in=batches)
    pages: dict[tuple[int, int], _Page] = {}
    page_of: dict[int, _Page] = {}
    # The lock keeps two raters from both adding the same missing seat.
    locked = items.select_for_update(no_key=True).order_by("batch", "page", "pk")
    for item in locked.values_list("pk", "batch", "page", "original", "seats", named=True):
        page = pages.setdefault((item.batch, item.page), _Page(item.batch, item.original))
        page.seats[item.pk] = item.seats
        page_of[item.pk] = page
    rows = Assignment.objects.filter(Q(participant=None) | _HOLDS_SEAT, item__in=items)
    for pk, seat, rater, reserved in rows.values_list("item", "seat", "participant", "reserved"):
        if rater:
            page_of[pk].held[pk].append(seat)
        else:
            page_of[pk].free[seat] = reserved
    return pages


def _seats_for(page: _Page, reserved: int) -> dict[int, int]:
    """If there are too many, those that are part of a share stay."""
    by_claim = sorted(page.free, key=lambda seat: (page.free[seat] == 0, -page.free[seat], seat))
    seats = {seat: page.free[seat] for seat in by_claim[: page.missing]}
    for seat in islice(page.unheld_seats(), page.missing - len(seats)):
        seats[seat] = 0 if reserved in seats.values() else reserved
    return seats


def _seats_for_control(page: _Page, original: _Page) -> dict[int, int]:
    """A control goes only with its original, and so to the same rater."""
    together = [seat for seat, whose in original.free.items() if page.free.get(seat) == whose]
    added = [seat for seat in original.free if seat not in page.free]
    return {seat: original.free[seat] for seat in (together + added)[: page.missing]}


class _Changes:
    """Collected, so that a step takes a few statements."""

    def __init__(self, campaign: Campaign) -> None:
        self._campaign = campaign
        self._added: list[Assignment] = []
        self._removed: dict[int, list[int]] = defaultdict(list)  # Items, by seat.
        self._dropped: dict[int, list[int]] = defaultdict(list)  # Items, by the seats they lose.

    def set_free(self, page: _Page, seats: dict[int, int]) -> None:
        for seat in page.free.keys() - seats.keys():
            self._removed[seat] += page.seats
        for seat in seats.keys() - page.free.keys():
            place = {"batch": page.batch, "seat": seat, "reserved": seats[seat]}
            self._added += [
                Assignment(campaign=self._campaign, item_id=item, **place) for item in page.seats
            ]
        page.free = seats

    def drop_unfillable(self, control: _Page) -> None:
        """A control whose original is rated could only have checked the rater who has left."""
        for item, seats in control.seats.items():
            if (lost := seats - len(control.held[item]) - len(control.free)) > 0:
                self._dropped[lost].append(item)

    def save(self) -> None:
        changed = {row.item_id for row in self._added}
        for seat, items in self._removed.items():
            Assignment.objects.filter(item__in=items, seat=seat, participant=None).delete()
            changed.update(items)
        for lost, items in self._dropped.items():
            Item.objects.filter(pk__in=items).update(seats=F("seats") - lost)
            campaign = Campaign.objects.filter(pk=self._campaign.pk)
            campaign.update(planned=F("planned") - lost * len(items))
            changed.update(items)
        candidates = dict(Item.objects.filter(pk__in=changed).values_list("pk", "candidates"))
        by_seat = self._campaign.protocol.edits_text
        for row in self._added:
            row.order = seat_order(len(candidates[row.item_id]), row.seat, by_seat)
        Assignment.objects.bulk_create(self._added)
        Item.objects.filter(pk__in=changed).update(is_dealt_again=True)
