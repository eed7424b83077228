"""The batches of a plan, and their rows. Those are written in SQL, as models are far slower."""

import json
from collections.abc import Callable, Iterable, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass
from functools import lru_cache
from itertools import chain, islice
from typing import Any

from django.db import connection

from campaigns.planning.holdings import Outline, Piece
from campaigns.protocols.base import Candidate
from evalsite.common.scripts import words
from mtcore.models import Segment

Step = Callable[[], AbstractContextManager[None]]
"""Surrounds each statement. The rows are prepared outside it."""

_BATCHES_AT_ONCE = 500
_ROWS_PER_STEP = 1500  # With fewer, most of a step would be its commit.
_PASSAGE = "campaigns_passage (campaign_id, segment_id, shown)"
_ITEM = """campaigns_item
    (campaign_id, passage_id, candidates, kind, batch, seats, page, original, altered, is_whole,
    words)"""
_SEAT = 'campaigns_assignment (campaign_id, item_id, batch, seat, "order", reserved)'


@dataclass(frozen=True)
class Screen:
    """Becomes an `Item`, which explains the fields."""

    segment: Segment
    shown: dict[str, Any]
    candidates: list[Candidate]
    kind: str = "system"
    altered: int | None = None
    is_whole: bool = False
    by_seat: bool = False  # Each seat shows another one of the candidates.

    @property
    def words(self) -> int:
        return 0 if self.is_whole else _count_words(self.segment.source or "")


@dataclass(frozen=True)
class Page:
    """One screen or, in document mode, the screens of one document in order."""

    screens: list[Screen]
    original: int | None = None  # Of a control: the index of the page that it checks.


@dataclass(frozen=True)
class Batch:
    """What one rater takes at once. Each seat goes to another rater."""

    pages: list[Page]
    seats: int
    reserved: Mapping[tuple[int, int], int] | None = None  # `Assignment.reserved` by seat and page.

    @property
    def screens(self) -> list[Screen]:
        return [screen for page in self.pages for screen in page.screens]

    def outline(self) -> Outline:
        controls = {page.original: index for index, page in enumerate(self.pages)}
        pieces = []
        for index, page in enumerate(self.pages):
            if page.original is None:
                first, control = page.screens[0], controls.get(index)
                times = 1 if control is None else 2
                size = times * len(page.screens), times * sum([s.words for s in page.screens])
                pieces.append(Piece(index, control, *size, first.segment.number, _systems(first)))
        return Outline.of(pieces, self.seats, self.pages[0].screens[0].by_seat)


def _systems(screen: Screen) -> tuple[int | str, ...]:
    """In post-editing, a condition that is no system goes by its name."""
    candidates: list[Any] = screen.candidates
    return tuple([name for each in candidates for name in each["outputs"] or [each["condition"]]])


@lru_cache(maxsize=1024)  # A source comes back for each system.
def _count_words(source: str) -> int:
    return len(words(source))


def store_batches(
    campaign: int, batches: Iterable[Batch], first: int = 0, step: Step = nullcontext
) -> int:
    """Number the batches from `first`, as raters will take them. Returns the assignments added."""
    numbered, added = enumerate(batches, first), 0
    while chunk := list(islice(numbered, _BATCHES_AT_ONCE)):
        added += _store(campaign, chunk, step)
    return added


def remove_batches(campaign: int, kept: int = -1, step: Step = nullcontext) -> int:
    """Those after `kept`, which nobody may have taken. Returns the assignments removed."""
    later = f"batch > {kept:d}"
    unused = "NOT EXISTS (SELECT 1 FROM campaigns_item WHERE passage_id = campaigns_passage.id)"
    removed = _delete("campaigns_assignment", campaign, later, step)
    _delete("campaigns_item", campaign, later, step)
    _delete("campaigns_passage", campaign, unused, step)
    return removed


def _delete(table: str, campaign: int, condition: str, step: Step) -> int:
    some = f"SELECT id FROM {table} WHERE campaign_id = %s AND {condition} LIMIT {_ROWS_PER_STEP}"
    deleted = 0
    while True:
        with step(), connection.cursor() as cursor:
            cursor.execute(f"DELETE FROM {table} WHERE id IN ({some})", [campaign])
            deleted += cursor.rowcount
            if cursor.rowcount < _ROWS_PER_STEP:
                return deleted


def _store(campaign: int, batches: list[tuple[int, Batch]], step: Step) -> int:
    shown = {screen.segment.pk: screen.shown for _, batch in batches for screen in batch.screens}
    passages = [(campaign, segment, json.dumps(texts)) for segment, texts in shown.items()]
    passage_ids = dict(zip(shown, _insert(_PASSAGE, passages, step), strict=True))
    items = []
    for number, batch in batches:
        for index, page in enumerate(batch.pages):
            for screen in page.screens:
                texts = (passage_ids[screen.segment.pk], json.dumps(screen.candidates), screen.kind)
                place = (number, batch.seats, index, page.original)
                items.append(
                    (campaign, *texts, *place, screen.altered, screen.is_whole, screen.words)
                )
    item_ids = iter(_insert(_ITEM, items, step))
    seats = []
    for number, batch in batches:
        pages = enumerate(batch.pages)
        screens = [(next(item_ids), index, each) for index, page in pages for each in page.screens]
        for seat in range(batch.seats):
            for pk, index, screen in screens:
                reserved = batch.reserved[seat, index] if batch.reserved else 0
                seats.append((campaign, pk, number, seat, _order(screen, seat), reserved))
    return len(_insert(_SEAT, seats, step))


def _order(screen: Screen, seat: int) -> str:
    return json.dumps(seat_order(len(screen.candidates), seat, screen.by_seat))


def seat_order(candidates: int, seat: int, by_seat: bool) -> list[int]:
    """The `order` of a free seat."""
    return [seat % candidates] if by_seat else list(range(candidates))


def _insert(table: str, rows: Sequence[tuple[object, ...]], step: Step) -> list[int]:
    """Returns the rows' ids, which rise in the order given."""
    ids: list[int] = []
    for start in range(0, len(rows), _ROWS_PER_STEP):
        some = rows[start : start + _ROWS_PER_STEP]
        marks = ", ".join(["(" + ", ".join(["%s"] * len(some[0])) + ")"] * len(some))
        values: list[Any] = list(chain.from_iterable(some))
        with step(), connection.cursor() as cursor:
            cursor.execute(f"INSERT INTO {table} VALUES {marks} RETURNING id", values)
            ids += sorted(pk for (pk,) in cursor.fetchall())
    return ids
