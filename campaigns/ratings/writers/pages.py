"""Gathers the rows of the ratings table into the screens and pages that raters saw.

Raters' rows are interleaved, and a revised one comes late. They are sorted in a temporary
database, so that memory does not grow with their number.
"""

import pickle
import sqlite3
from collections.abc import Iterable, Iterator
from contextlib import closing
from dataclasses import dataclass

from campaigns.ratings.table import Rating

Screen = list[Rating]
"""One rater's rows for one segment, one for each system and criterion."""


@dataclass
class Page:
    screens: list[Screen]
    whole: Screen  # The scores for the document as a whole, if any.


def pages_of(ratings: Iterable[Rating], *, by_document: bool) -> Iterator[Page]:
    """In the order of their first ratings. All screens of a page have the same columns."""
    with closing(sqlite3.connect("", check_same_thread=False)) as database:
        database.execute("CREATE TABLE ratings (rater, round, item, rating)")
        database.execute("CREATE TABLE pages (first INTEGER PRIMARY KEY, page)")
        rows = ((r.rater, r.rating_round, r.item, pickle.dumps(r)) for r in ratings)
        database.executemany("INSERT INTO ratings VALUES (?, ?, ?, ?)", rows)
        query = "SELECT rowid, rating FROM ratings ORDER BY rater, round, item, rowid"
        ordered = ((number, pickle.loads(row)) for number, row in database.execute(query))
        pages = _pages(_screens(ordered), by_document)
        pickled = ((first, pickle.dumps(page)) for first, page in pages)
        database.executemany("INSERT INTO pages VALUES (?, ?)", pickled)
        for (page,) in database.execute("SELECT page FROM pages ORDER BY first"):
            yield pickle.loads(page)


def is_control(screen: Screen) -> bool:
    return any(rating.kind != "system" for rating in screen)


def _screens(ratings: Iterable[tuple[int, Rating]]) -> Iterator[tuple[int, Screen]]:
    first, screen = 0, Screen()
    for number, rating in ratings:
        if screen and not _is_on(screen, rating):
            yield first, screen
            screen = []
        if not screen:
            first = number
        screen.append(rating)
    if screen:
        yield first, screen


def _is_on(screen: Screen, rating: Rating) -> bool:
    """A row that does not name its screen shares it only with its own further criteria."""
    other = screen[0]
    return (
        (rating.rater, rating.segment, rating.item) == (other.rater, other.segment, other.item)
        and (rating.kind == "document") == (other.kind == "document")
        and (rating.item != "" or (rating.system, rating.kind) == (other.system, other.kind))
        and not any((rating.system, rating.criterion) == (r.system, r.criterion) for r in screen)
    )


def _pages(screens: Iterable[tuple[int, Screen]], by_document: bool) -> Iterator[tuple[int, Page]]:
    first, page = 0, None
    for number, screen in screens:
        if page and not _continues(page, screen, by_document):
            yield first, page
            page = None
        if not page:
            first, page = number, Page([], [])
        if screen[0].kind == "document":
            page.whole = screen
        else:
            page.screens.append(screen)
    if page:
        yield first, page


def _continues(page: Page, screen: Screen, by_document: bool) -> bool:
    if page.whole:
        return False
    last, new = page.screens[-1][0], screen[0]
    if (last.rater, last.document) != (new.rater, new.document):
        return False
    if new.kind == "document":
        return True
    if _columns(page.screens[-1]) != _columns(screen) or last.segment == new.segment:
        return False
    if new.item == "":
        return False
    if new.item == last.item:  # A page that was imported from Pearmut is one item.
        return True
    if not (isinstance(last.segment, int) and isinstance(new.segment, int)):
        return False
    return by_document and new.document != "" and last.segment < new.segment


def _columns(screen: Screen) -> tuple[bool, set[tuple[str, int | None]]]:
    return is_control(screen), {(rating.system, rating.position) for rating in screen}
