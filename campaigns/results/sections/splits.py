"""Parts of the ratings: by the rater's profile, or the text's origin, domain or length."""

from dataclasses import replace

import numpy as np
import pandas as pd

from campaigns.results.base import SPLITS, RatingSet, Results
from campaigns.results.frame import counted
from campaigns.results.standard import with_z
from campaigns.results.words import listed
from evalsite.common.errors import InputError
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_MOST_GROUPS = 50
_MOST_COLUMNS = 8
_UNKNOWN = "unknown"


def only(study: RatingSet, split: str) -> RatingSet:
    """The study of one group, named like `domain=news`. z-scores stay those of the whole."""
    key, _, group = (part.strip() for part in split.partition("="))
    if key not in SPLITS:
        raise InputError(f"Split by one of {', '.join(SPLITS)}, like domain=news.", "only")
    groups = _groups(study, key)
    chosen = groups.str.casefold() == group.casefold()
    if not chosen.any():
        known = listed(sorted(groups.unique())) or "none"
        raise InputError(f"No rating has {key} “{group}”. The groups are: {known}.", "only")
    return replace(study, ratings=with_z(study.ratings)[chosen], set_aside=None)


def add_splits(results: Results, study: RatingSet, *, with_tables: bool) -> None:
    """List the groups of every split that has several, and compare their means."""
    found: dict[str, list[dict[str, object]]] = {}
    parts: list[Part] = []
    for key, name in SPLITS.items():
        groups = _groups(study, key)
        sizes = groups.value_counts().sort_index().nlargest(_MOST_GROUPS)
        if len(sizes) < 2:
            continue
        names = (
            [g for g in ("short", "medium", "long", _UNKNOWN) if g in sizes]
            if key == "length"
            else list(sizes.index)
        )
        found[key] = [{"group": group, "n": sizes[group]} for group in names]
        if with_tables:
            parts.append(_means(results, study.ratings.assign(group=groups), key, name, names))
    results.figures["splits"] = found
    if parts:
        text = "Raw means by group. For intervals and tests, choose a group at the top of the page."
        results.insert(Section("splits", "By group", text, parts), after="bins")


def _groups(study: RatingSet, key: str) -> pd.Series:
    ratings = study.ratings
    if key == "length":
        return _lengths(ratings)
    if key in ratings:
        return ratings[key].replace("", _UNKNOWN)
    words = {True: "yes", False: "no", None: _UNKNOWN, "": _UNKNOWN}
    values = {rater: profile.get(key) for rater, profile in study.design.profiles.items()}
    named = {rater: words.get(value, value) for rater, value in values.items()}
    return ratings.rater.map(named).astype(object).fillna(_UNKNOWN).astype(str)


def _lengths(ratings: pd.DataFrame) -> pd.Series:
    """Thirds of the segments by the source's characters, which suits scripts without spaces."""
    segments = ratings.drop_duplicates("segment").set_index("segment")
    sizes = segments.source.str.len().where(segments.source != "")
    if sizes.isna().all():
        sizes = segments.source_words
    names = pd.Series(_UNKNOWN, segments.index, dtype=str)
    if len(known := sizes.dropna()):
        third = np.digitize(known, known.quantile([1 / 3, 2 / 3]), right=True)
        names[known.index] = np.array(["short", "medium", "long"])[third]
    return ratings.segment.map(names).astype(str)


def _means(
    results: Results, ratings: pd.DataFrame, key: str, name: str, groups: list[str]
) -> Table:
    ratings = counted(ratings)
    if criteria := results.figures.get("criteria"):
        first = next(iter(criteria))
        ratings = ratings[ratings.criterion.replace("", "overall") == first]
        name = f"{name} ({first})"
    groups, order = (
        groups[:_MOST_COLUMNS],
        [system["name"] for system in results.figures["systems"]],
    )
    means = ratings.groupby(["system", "group", "segment"]).score.mean()
    table = means.groupby(["system", "group"]).mean().unstack().reindex(index=order, columns=groups)
    columns = [Column("System"), *(Column(group, "number") for group in groups)]
    rows = table.reset_index().to_numpy().tolist()
    note = "Thirds of the segments, by the length of the source." * (key == "length")
    return Table(f"by-{key.replace('_', '-')}", name, columns, rows, note, folded=True)
