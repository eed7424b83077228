"""Takes work out of a rater's share, and puts free seats into others'."""

import math
from collections import defaultdict
from dataclasses import dataclass, field
from itertools import chain, groupby
from typing import Any

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet, Sum

from campaigns.collecting.vacancies import free_seats, in_steps, update_vacancies
from campaigns.models import Assignment, Campaign, Item, Participant
from campaigns.planning.shares import MOST_RATERS
from evalsite.common.transactions import write_step

_PLACE = ("pk", "batch", "item__page", "item__original")
_TOLERANCE = 1.05  # Of an even part. Within it, a batch stays with one rater.

_Pages = dict[tuple[int, int | None], list[int]]  # Assignments' ids, by batch and page.


@dataclass
class _Piece:
    """One seat of a page and of its controls, which cannot be divided."""

    rows: list[int] = field(default_factory=list)
    items: list[int] = field(default_factory=list)
    weight: int = 0  # Source words, and one for each screen, as a screen can have none.


@dataclass
class _Hand:
    """What one rater is being given."""

    rater: int
    room: float  # Screens.
    weight: int = 0


def held_by(rater: Participant) -> QuerySet[Assignment]:
    return Assignment.objects.filter(participant=rater, pending=True)


def reserved_for(rater: Participant) -> QuerySet[Assignment]:
    return free_seats(rater.campaign).filter(reserved=rater.pk)


def taken_from(rater: Participant) -> QuerySet[Assignment]:
    """The seats that left their share because they could not work, and that nobody has begun."""
    return free_seats(rater.campaign).filter(taken_from=rater.pk)


def note_loss(rater: Participant, batches: list[int]) -> None:
    """Remember whose the seats were that have just come free, so that it can be undone."""
    if rater.has_share and not rater.is_crowd:
        freed = free_seats(rater.campaign).filter(batch__in=batches, reserved=0, taken_from=None)
        freed.update(taken_from=rater.pk)


def place_left_by(rater: Participant) -> int:
    """Whose the rest of this rater's work becomes. A crowd worker's waits for another worker."""
    return -MOST_RATERS - rater.pk if rater.is_crowd and rater.has_share else 0


def take_back(
    rater: Participant, keep: int = 0, *, finishes_page: bool = False, for_good: bool = True
) -> None:
    """Free all their work but the next `keep` screens, and the rest of the last one's page.

    `finishes_page` also leaves them a document that they have begun. Unless it is `for_good`,
    `give_back` can return the work.
    """
    columns = ("pk", "batch", "item__page")
    rows = list(held_by(rater).order_by("item_id").values_list(*columns))
    if finishes_page and rows and _has_begun(rater, *rows[0][1:]):
        keep = max(keep, 1)
    rows += reserved_for(rater).order_by("batch", "seat", "item_id").values_list(*columns)
    kept = {row[1:] for row in rows[:keep]}
    lost = defaultdict(list)
    for pk, batch, page in rows:
        if (batch, page) not in kept:
            lost[batch].append(pk)
    place, first_loser = place_left_by(rater), None if for_good else F("taken_from")
    for batches in in_steps(batch for batch, ids in lost.items() for _ in ids):
        some = Assignment.objects.filter(pk__in=[pk for batch in batches for pk in lost[batch]])
        with write_step():
            # Either can have become the other since it was read.
            some.filter(participant=None).update(reserved=place, taken_from=first_loser)
            some.filter(participant=rater).update(pending=False)
            update_vacancies(rater.campaign, batches, place)
            if not for_good:
                note_loss(rater, batches)
    recount(rater)


def give_back(rater: Participant) -> None:
    """Return what was taken from a rater who can work again, as far as they have room."""
    recount(rater)
    if _room(rater) <= 0:
        return
    seats = taken_from(rater)
    lost = Assignment.objects.filter(participant=rater, pending=False, number=None)
    begun = lost.filter(Exists(seats.filter(item=OuterRef("item"))))
    with write_step():
        # They have rows of their own for these, which only `resume` can bring back.
        seats.filter(batch__in=begun.values("batch")).update(reserved=0)
        resume(rater)
    hand_over(rater, [rater])


def hand_over(rater: Participant, to: list[Participant], screens: float = math.inf) -> None:
    """Give these raters about so many of the seats that were taken from this one, for good."""
    seats, ids = taken_from(rater), [other.pk for other in to]
    reserve(seats.exclude(reserved__in=ids), to, most=screens / len(to))
    theirs = seats.filter(reserved__in=ids)
    for batches in in_steps(theirs.values_list("batch", flat=True)):
        with write_step():
            theirs.filter(batch__in=batches).update(taken_from=None)


def release(rows: QuerySet[Assignment], holder: Participant, taker: Participant) -> None:
    """Of these rows of the holder's, free as many pages as the taker has room for."""
    held = held_by(holder)
    chosen = _with_controls(_within(rows, _room(taker)), held)
    held.filter(pk__in=list(chain(*chosen.values()))).update(pending=False)
    update_vacancies(holder.campaign, [batch for batch, _ in chosen])


def _with_controls(pages: _Pages, rows: QuerySet[Assignment]) -> _Pages:
    """Adds those of the rows that check these pages."""
    for pk, batch, page, original in rows.values_list(*_PLACE):
        if (batch, original) in pages:
            pages.setdefault((batch, page), []).append(pk)
    return pages


def _within(rows: QuerySet[Assignment], room: float) -> _Pages:
    """The pages that begin within so many screens."""
    pages: _Pages = {}
    for count, (pk, batch, page, _) in enumerate(rows.order_by("item_id").values_list(*_PLACE)):
        if count < room or (batch, page) in pages:
            pages.setdefault((batch, page), []).append(pk)
    return pages


def _has_begun(rater: Participant, batch: int, page: int) -> bool:
    items = Item.objects.filter(campaign=rater.campaign_id, batch=batch, page=page)
    return Assignment.objects.filter(participant=rater, item__in=items, revision__gt=0).exists()


def resumable(rater: Participant, reserved: int = 0) -> QuerySet[Assignment]:
    """What the rater once held and lost unanswered, where nobody else has taken it."""
    lost = Assignment.objects.filter(participant=rater, pending=False, number=None)
    vacancy = Assignment.objects.filter(item=OuterRef("item"), participant=None, reserved=reserved)
    return lost.filter(Exists(vacancy))


def resume(rater: Participant, reserved: int = 0) -> None:
    """Give those back on their own rows, so that they look as they did."""
    lost = resumable(rater, reserved)
    chosen = _with_controls(_within(lost.filter(item__original=None), _room(rater)), lost)
    if chosen:
        with transaction.atomic():
            lost.filter(pk__in=list(chain(*chosen.values()))).update(pending=True)
            update_vacancies(rater.campaign, [batch for batch, _ in chosen])
        recount(rater)


def give(raters: list[Participant], reserved: int = 0) -> None:
    """Give out the free seats with this mark: first to whoever lost them, then evenly."""
    able = [rater for rater in raters if rater.can_work]
    for rater in able:
        resume(rater, reserved)
    if able:
        reserve(free_seats(able[0].campaign).filter(reserved=reserved), able)


def reserve(
    offered: QuerySet[Assignment], raters: list[Participant], most: float = math.inf
) -> None:
    """Divide free seats evenly by words. A seat that none of them can take stays as it is.

    Each gets at most `most` screens. The caller recounts their shares.
    """
    hands = [_Hand(rater.pk, min(_room(rater), most)) for rater in raters]
    hands = [hand for hand in hands if hand.room > 0]
    sizes = list(offered.values_list("batch", "item__words")) if hands else []
    even = sum(words + 1 for _, words in sizes) / max(len(hands), 1)
    for batches in in_steps(batch for batch, _ in sizes):
        if not any(hand.room >= 1 for hand in hands):
            return
        with write_step():
            given = _divide(offered, raters[0].campaign, batches, hands, even)
            for rater, ids in given.items():
                Assignment.objects.filter(pk__in=ids, participant=None).update(reserved=rater)


def _room(rater: Participant) -> float:
    return math.inf if rater.cap is None else rater.cap - rater.share_screens


def _divide(
    offered: QuerySet[Assignment],
    campaign: Campaign,
    batches: list[int],
    hands: list[_Hand],
    even: float,
) -> dict[int, list[int]]:
    """The ids of the rows that each rater gets."""
    raters_of = _raters_of_items(campaign, batches)
    given: dict[int, list[int]] = defaultdict(list)
    for pieces in _pieces(offered.filter(batch__in=batches)):
        hand: _Hand | None = None
        for piece in pieces:
            barred = set().union(*(raters_of[item] for item in piece.items))
            able = [h for h in hands if h.rater not in barred and h.room >= len(piece.rows)]
            if hand is None or hand not in able or hand.weight + piece.weight > even * _TOLERANCE:
                hand = min(able, key=lambda h: h.weight, default=None)
            if hand:
                hand.room -= len(piece.rows)
                hand.weight += piece.weight
                given[hand.rater] += piece.rows
                for item in piece.items:
                    raters_of[item].add(hand.rater)
    return given


def _raters_of_items(campaign: Campaign, batches: list[int]) -> dict[int, set[int]]:
    """Who has had each item, or has it coming."""
    items = Item.objects.filter(campaign=campaign, batch__in=batches)
    rows = Assignment.objects.filter(item__in=items)
    raters_of = defaultdict(set)
    for item, rater, reserved in rows.values_list("item", "participant", "reserved"):
        raters_of[item].add(rater or reserved)
    return raters_of


def _pieces(offered: QuerySet[Assignment]) -> list[list[_Piece]]:
    """For each seat of a batch. The heaviest come first, so that light ones can even things out."""
    columns = ("batch", "seat", "pk", "item", "item__page", "item__original", "item__words")
    rows = offered.order_by("batch", "seat", "item_id").values_list(*columns)
    seats = []
    for _, seat in groupby(rows, lambda row: row[:2]):
        pieces: dict[int, _Piece] = defaultdict(_Piece)
        for _, _, pk, item, page, original, words in seat:
            piece = pieces[page if original is None else original]
            piece.rows.append(pk)
            piece.items.append(item)
            piece.weight += words + 1
        seats.append(sorted(pieces.values(), key=lambda piece: -piece.weight))
    return sorted(seats, key=lambda pieces: -pieces[0].weight)


_AMOUNT: dict[str, Any] = {"screens": Count("pk"), "source_words": Sum("item__words", default=0)}


@transaction.atomic
def recount(rater: Participant) -> None:
    """Work out what is left of a share. The lock holds back the rater's next answer meanwhile."""
    if rater.has_share:
        row = Participant.objects.filter(pk=rater.pk)
        row.select_for_update(no_key=True).exists()
        parts = [rows.aggregate(**_AMOUNT) for rows in (held_by(rater), reserved_for(rater))]
        rater.screens_left = sum(part["screens"] for part in parts)
        rater.words_left = sum(part["source_words"] for part in parts)
        row.update(screens_left=rater.screens_left, words_left=rater.words_left)


def work_left(campaign: Campaign) -> dict[int, tuple[int, int]]:
    """The screens and words that each rater holds or has reserved."""
    held = Assignment.objects.filter(participant__in=campaign.participants.all(), pending=True)
    left: dict[int, tuple[int, int]] = {}
    for rows, whose in ((held, "participant"), (free_seats(campaign), "reserved")):
        for rater, screens, words in rows.values_list(whose).annotate(**_AMOUNT):
            earlier = left.get(rater, (0, 0))
            left[rater] = (earlier[0] + screens, earlier[1] + words)
    return left
