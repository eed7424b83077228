"""Parts of the ratings: by the rater's profile, or the text's origin, domain or length."""

from dataclasses import replace

import numpy as np
import pandas as pd

from campaigns.ratings.table import Subset
from campaigns.results.estimates.modelled import model_of
from campaigns.results.figures import Figures, Group, RatedSystem, Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.tables import by_system
from campaigns.results.stats.scores import by_segment_and_system, on_unlike_segments
from campaigns.results.wording import abridged
from evalsite.common.errors import InputError
from mtcore.display.sections import Section
from mtcore.display.tables import Table

SPLITS = {
    "professional": "Professional rater",
    "bilingual": "Bilingual rater",
    "native_language": "Rater’s native language",
    "origlang": "Original language",
    "domain": "Domain",
    "length": "Length",
}
_OF_SEGMENTS = ("origlang", "domain", "length")
_LENGTHS = ("short", "medium", "long")
_MOST_GROUPS = 50
_MOST_COLUMNS = 8
_UNKNOWN = "unknown"


def parse_split(split: str) -> tuple[str, str]:
    key, _, group = (part.strip() for part in split.partition("="))
    if key not in SPLITS:
        raise InputError(f"Split by one of {', '.join(SPLITS)}, like domain=news.", "only")
    return key, group


def scope_of(split: str) -> dict[str, str]:
    if not split:
        return {}
    key, group = parse_split(split)
    return {SPLITS[key]: group}


def one_group(rating_set: RatingSet, split: str) -> RatingSet:
    """The ratings of a group that is named like `domain=news`, with the z-scores of the whole."""
    group = rating_set.with_z().part(_is_in_group(rating_set, split))
    if parse_split(split)[0] not in _OF_SEGMENTS:
        return group
    # How many of a group's segments were skipped as identical is not known.
    return replace(group, all_ratings=group.all_ratings.assign(identical_share=float("nan")))


def members(rating_set: RatingSet, split: str) -> Subset:
    """The same group, for an export, which reads the ratings one by one."""
    key, _ = parse_split(split)
    column = key if key in rating_set.ratings else "segment" if key == "length" else "rater"
    values = rating_set.ratings[column][_is_in_group(rating_set, split)]
    return Subset(split, column, frozenset(map(str, values.unique())))


def _is_in_group(rating_set: RatingSet, split: str) -> pd.Series:
    key, group = parse_split(split)
    groups = _groups(rating_set, key)
    chosen = groups.str.casefold() == group.casefold()
    if not chosen.any():
        known = abridged(sorted(groups.unique())) or "none"
        raise InputError(f"No rating has {key} “{group}”. The groups are: {known}.", "only")
    return chosen


def add_splits(results: Results, rating_set: RatingSet, *, with_tables: bool) -> None:
    """List the groups of every split that has several, and compare their means."""
    text = "For intervals and tests, choose a group at the top of the page."
    section = Section("splits", "By group", text)
    best = results.figures.systems[0]
    # Under a goal, whose plan adapts, plain means by group would be biased.
    has_means = isinstance(best, RatedSystem) and best.mean is not None and not rating_set.goal
    results.figures.splits = {}
    for key in SPLITS:
        groups = _groups(rating_set, key)
        sizes = groups.value_counts().sort_index().nlargest(_MOST_GROUPS)
        if len(sizes) < 2:
            continue
        order = (*_LENGTHS, _UNKNOWN) if key == "length" else sizes.index
        names = [name for name in order if name in sizes]
        results.figures.splits[key] = [Group(name, int(sizes[name])) for name in names]
        if with_tables and has_means:
            shown = groups[groups.isin(names[:_MOST_COLUMNS])]
            ratings = rating_set.counted.assign(group=shown).dropna(subset="group")
            table = _scores(results.figures, rating_set, ratings, key, names[:_MOST_COLUMNS])
            section.parts.append(table)
    if section.parts:
        results.sections.append(section)


def _groups(rating_set: RatingSet, key: str) -> pd.Series:
    ratings = rating_set.ratings
    if key == "length":
        return _lengths(ratings)
    if key in ratings:
        return ratings[key].replace("", _UNKNOWN)
    if not rating_set.design.profiles:
        return pd.Series(_UNKNOWN, ratings.index, dtype=str)
    words = {True: "yes", False: "no", None: _UNKNOWN, "": _UNKNOWN}
    values = {rater: getattr(profile, key) for rater, profile in rating_set.design.profiles.items()}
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
        names[known.index] = np.array(_LENGTHS)[third]
    return ratings.segment.map(names).astype(str)


def _scores(
    figures: Figures, rating_set: RatingSet, ratings: pd.DataFrame, key: str, groups: list[str]
) -> Table:
    title = SPLITS[key]
    if figures.criteria:
        first = next(iter(figures.criteria))
        ratings = ratings[ratings.criterion.replace("", "overall") == first]
        title = f"{title} ({first})"
    means = ratings.groupby(["system", "group", "segment"], as_index=False).agg(
        value=("score", "mean")
    )
    scores, note = means.groupby(["system", "group"]).value.mean().unstack(), "Plain means."
    if _would_mislead(figures, means):
        by_screen = getattr(figures.systems[0], "strength", None) is not None
        for group, own in ratings.groupby("group"):
            names = sorted(own.system.unique())
            model = model_of(own, rating_set.protocol, names, by_screen)
            scores[group] = pd.Series(model.adjusted, names)
        note = (
            "Adjusted scores, since the systems met different segments or raters. One that cannot "
            "be compared within a group has none."
        )
    if key == "length":
        note += " The groups are thirds of the segments, by the length of the source."
    scores = scores.reindex(index=figures.order, columns=groups)
    return replace(by_system(f"by-{key.replace('_', '-')}", title, scores, note), folded=True)


def _would_mislead(figures: Figures, means: pd.DataFrame) -> bool:
    """Whether plain means would, by the signs of the whole or by the segments of any one group."""
    if figures.ranked_by == "adjusted" or any(s.adjusted is None for s in figures.systems):
        return True
    return any(on_unlike_segments(by_segment_and_system(own)) for _, own in means.groupby("group"))
