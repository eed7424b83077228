"""Reads ratings into the frame that analyses work on."""

from collections.abc import Iterable
from dataclasses import fields
from itertools import islice
from operator import attrgetter
from typing import Any

import numpy as np
import pandas as pd

from campaigns.ratings.table import COLUMNS, Rating

_NUMBERS = {field.name for field in fields(Rating) if field.type in (int | None, float | None)}
_CHUNK = 10_000


def read_frame(ratings: Iterable[Rating]) -> pd.DataFrame:
    """Equal texts become one object, so that a source rated 50 times is held once."""
    seen: dict[str, str] = {}
    columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    rows = map(attrgetter(*COLUMNS), ratings)
    while chunk := list(islice(rows, _CHUNK)):
        for column, values in zip(columns.values(), zip(*chunk, strict=True), strict=True):
            column += [seen.setdefault(v, v) if type(v) is str else v for v in values]
    return pd.DataFrame({name: _series(name, values) for name, values in columns.items()})


def _series(name: str, values: list[Any]) -> pd.Series:
    if name in _NUMBERS:
        return pd.Series(values, dtype=float)
    if name == "flagged":
        return pd.Series(values, dtype=bool)
    series = pd.Series(values, dtype=None if values else str)
    # Numbers and names in one column could not be sorted.
    return series.astype(str) if name in ("segment", "item") and series.dtype == object else series


def counted(ratings: pd.DataFrame) -> pd.DataFrame:
    """The rows that systems are judged on: those with a score, but for the hidden controls."""
    return ratings[ratings.score.notna() & ratings.kind.isin(("system", "repeat"))]


def in_proportion(ratings: pd.DataFrame) -> pd.DataFrame:
    """Of a system's outputs that have a `counted_share`, only that share, evenly spread."""
    partly = ratings[ratings.counted_share.notna()]
    if partly.empty:
        return ratings
    segment = partly.groupby(["system", "counted_share"]).segment
    place = segment.transform(lambda own: pd.factorize(own)[0]).astype(int)
    before, after = (np.floor(partly.counted_share * n + 0.5) for n in (place, place + 1))
    return ratings.drop(partly.index[before == after])


def scored(ratings: pd.DataFrame) -> pd.DataFrame:
    """Every score that was given to a segment, the hidden controls too."""
    return ratings[ratings.score.notna() & (ratings.kind != "document")]


def last_ratings(ratings: pd.DataFrame) -> pd.DataFrame:
    """Each rater's last rating of each output, which is numbered as a `unit`.

    Rounds are kept apart, or a change of harshness between them would pass for disagreement.
    """
    unit = ["segment", "system", "rating_round"]
    last = counted(ratings).drop_duplicates(["rater", *unit], keep="last")
    return last.assign(unit=last.groupby(unit, dropna=False).ngroup())
