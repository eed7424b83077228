"""What raters did with pre-filled spans."""

import json
from collections import Counter
from dataclasses import dataclass

import pandas as pd

FEWEST_PLANTED = 5
_MOST_PLANTED_KEPT = 0.75  # A careful rater keeps some, as a planted span can hit a real error.
_FEWEST_SUGGESTIONS = 20


@dataclass
class Review:
    """Of one rater, of one system, or of all. Only the last two counts are of planted spans."""

    name: str
    texts: int  # Ratings.
    unexamined: int  # Those that started from nothing, as nobody had examined the text.
    suggested: int
    kept: int
    changed: int
    removed: int
    added: int
    planted: int
    planted_kept: int  # Also if it was changed.

    @property
    def flag(self) -> str:
        """A reason to look at a rater's work, if there is one."""
        is_tested = self.planted >= FEWEST_PLANTED
        if is_tested and self.planted_kept > _MOST_PLANTED_KEPT * self.planted:
            return "accepts planted errors"
        is_idle = self.kept == self.suggested and not self.added
        # One who removes the false spans does read, however good the others are.
        if is_idle and self.planted_kept == self.planted and self.suggested >= _FEWEST_SUGGESTIONS:
            return "accepts every suggestion"
        return ""


@dataclass
class Prefilled:
    origins: list[str]  # As in the ratings table's `prefilled_by`.
    total: Review
    raters: list[Review]
    systems: list[Review]


def prefilled_rows(ratings: pd.DataFrame) -> pd.DataFrame:
    """The ratings with errors that were given in a campaign with pre-filled spans."""
    return ratings[(ratings.prefilled_by != "") & (ratings.spans != "")]


def by_rater(ratings: pd.DataFrame) -> list[Review]:
    """A text that several systems share was checked once."""
    rows = prefilled_rows(ratings)
    is_copy = rows.duplicated(["rater", "segment", "item", "position"]) & (rows["item"] != "")
    return [review(str(name), own) for name, own in rows[~is_copy].groupby("rater")]


def by_system(ratings: pd.DataFrame) -> list[Review]:
    rows = prefilled_rows(ratings)
    return [review(str(name), own) for name, own in rows[rows.kind == "system"].groupby("system")]


def review(name: str, rows: pd.DataFrame) -> Review:
    real: Counter[str] = Counter()
    planted: Counter[str] = Counter()
    for cell in filter(None, rows.prefilled_spans):
        for span in json.loads(cell):
            (planted if span.get("planted") else real)[span.get("outcome") or "kept"] += 1
    return Review(
        name,
        texts=len(rows),
        unexamined=int((rows.prefilled_spans == "").sum()),
        suggested=real.total(),
        kept=real["kept"],
        changed=real["changed"],
        removed=real["removed"],
        added=sum(len(json.loads(cell)) for cell in filter(None, rows.added_spans)),
        planted=planted.total(),
        planted_kept=planted.total() - planted["removed"],
    )


def summed(name: str, reviews: list[Review]) -> Review:
    counts = (list(vars(each).values())[1:] for each in reviews)
    return Review(name, *map(sum, zip(*counts, strict=True)))
