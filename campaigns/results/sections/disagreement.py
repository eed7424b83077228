"""The outputs that raters disagree on most, and what they wrote."""

from typing import Any

import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.results.base import Results
from campaigns.results.frame import last_ratings
from campaigns.results.stats.agreement import pairable
from campaigns.results.words import count
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_LISTED = 50
_OUTPUT = ["segment", "system"]


def add_disagreement(results: Results, ratings: pd.DataFrame, measure: Measure) -> None:
    items = _most_disputed(ratings, measure)
    results.figures["disagreement"] = items
    parts: list[Part] = [_disputes(items)] if items else []
    remarks = ratings[ratings.flagged | (ratings.comment != "")]
    if len(remarks):
        parts.append(_comments(remarks))
    if parts:
        results.sections.append(Section("disagreement", "Disagreement and comments", parts=parts))


def _most_disputed(ratings: pd.DataFrame, measure: Measure) -> list[dict[str, Any]]:
    shared = pairable(last_ratings(_as_standing(ratings) if measure.ranks else ratings))
    spread = shared.groupby(_OUTPUT).score.std().round(9)
    widest = spread[spread > 0].nlargest(_LISTED)
    real = ratings[ratings.kind.isin(("system", "repeat"))]
    rows = real[real.segment.isin(widest.index.get_level_values("segment"))].groupby(_OUTPUT)
    items = []
    for (segment, system), value in widest.items():
        given = rows.get_group((segment, system))
        texts = {name: given[name].iloc[0] for name in ("source", "target")}
        listed = given[["rater", "score", "flagged", "comment"]].to_dict("records")
        items.append({"segment": segment, "system": system, "spread": value, **texts})
        items[-1]["ratings"] = listed
    return items


def _as_standing(ratings: pd.DataFrame) -> pd.DataFrame:
    """Places from 0 to 1, so that screens with different numbers of outputs can be compared."""
    screen = ratings.groupby(["rater", "segment", "item"]).score
    others = screen.transform("count") - 1
    return ratings.assign(score=(screen.rank() - 1) / others.where(others > 0))


def _disputes(items: list[dict[str, Any]]) -> Table:
    columns = [Column("Segment"), Column("System"), Column("Spread", "number", 1)]
    columns.append(Column("Ratings", "prose"))
    keys = [key for key in ("source", "target") if any(item[key] for item in items)]
    columns += [Column({"source": "Source", "target": "Translation"}[key], "prose") for key in keys]
    rows = [
        [item["segment"], item["system"], item["spread"], "\n".join(map(_line, item["ratings"]))]
        + [item[key] for key in keys]
        for item in items
    ]
    note = "Spread is the standard deviation of the raters’ last scores."
    return Table("disagreement", "The most disputed outputs", columns, rows, note, most_shown=10)


def _line(rating: dict[str, Any]) -> str:
    missing = "flagged" if rating["flagged"] else "blank"
    score = missing if pd.isna(rating["score"]) else f"{rating['score']:g}"
    return f"{rating['rater']}: {score}" + f" “{rating['comment']}”" * bool(rating["comment"])


def _comments(remarks: pd.DataFrame) -> Table:
    screens: dict[tuple[Any, ...], list[str]] = {}
    keys = remarks[["segment", "rater", "flagged", "comment"]].itertuples(index=False, name=None)
    for key, system in zip(keys, remarks.system, strict=True):
        screens.setdefault(key, []).append(system)
    rows = [
        (segment, ", ".join(dict.fromkeys(systems)), rater, "flagged" * flagged, comment)
        for (segment, rater, flagged, comment), systems in screens.items()
    ]
    columns = [*map(Column, ("Segment", "Systems", "Rater", "Flag")), Column("Comment", "prose")]
    title = f"{count(len(rows), 'comment')} or flag{'s' * (len(rows) != 1)}"
    note = "A flagged screen has no score, and is left out of every figure."
    return Table("comments", title, columns, rows, note, most_shown=200, folded=True)
