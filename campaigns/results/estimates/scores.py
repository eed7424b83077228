"""Systems compared by their scores: WMT's ranking, with a stricter test beside it."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.results.base import Estimates, plain
from campaigns.results.stats import significance
from campaigns.results.stats.preferences import tally
from campaigns.results.stats.resampling import DRAWS, mean_intervals, resampling_units
from campaigns.results.stats.scores import segment_means
from campaigns.results.stats.significance import Sample, is_significant

_NOTE = (
    "The p-value is WMT’s one-sided rank-sum test, which draws the clusters. The strict p-value is "
    "two-sided, paired where the systems share most segments, and corrected for the number of "
    "pairs. Better, same and worse count the shared segments."
)


def score_estimates(ratings: pd.DataFrame, measure: Measure) -> Estimates:
    """`ratings` are the counted rows. To compare by z-scores they need a column `z`."""
    units, unit = resampling_units(ratings)
    ratings = ratings.assign(unit=units)
    raw = compared = segment_means(ratings, "score")
    systems, key, warnings = raw_means(ratings, raw), "mean", []
    if measure.compare_by == "z":
        standardised = segment_means(ratings, "z")
        z = mean_intervals(standardised)
        systems = systems.assign(z=z["mean"], z_low=z.low, z_high=z.high)
        if problem := _why_not_z(ratings, systems):
            warnings.append(f"Systems are compared by their raw means, since {problem}.")
        else:
            compared, key = standardised, "z"
    order = (measure.sign * systems[key]).sort_values(ascending=False, kind="stable").index
    samples, raw_samples = _samples(compared), _samples(raw)
    pairs = [
        _compare(a, b, samples, measure.sign) | _shares(raw_samples[a], raw_samples[b], measure)
        for a, b in combinations(order, 2)
    ]
    confirm(pairs, [pair["p_paired"] for pair in pairs], [p.pop("leader") for p in pairs])
    if any(pair["p"] is None for pair in pairs):
        warnings.append("The rank-sum test is undefined for systems whose scores are all equal.")
    if any(pair["low"] is None for pair in pairs):
        warnings.append("A difference has no interval if it never varies, or rests on one segment.")
    return Estimates(
        ranked_rows(systems.loc[order], pairs),
        pairs,
        _methods(key, unit),
        ranked_by=key,
        note=_NOTE,
        warnings=warnings,
    )


def raw_means(ratings: pd.DataFrame, means: pd.DataFrame) -> pd.DataFrame:
    systems = mean_intervals(means).assign(n=ratings.groupby("system").size())
    return systems[["n", "segments", "mean", "low", "high"]]


def confirm(pairs: list[dict[str, Any]], values: list[float | None], leaders: list[str]) -> None:
    """Give each pair the verdict that holds for all the pairs at once."""
    for pair, p, leader in zip(pairs, significance.holm(values), leaders, strict=True):
        pair |= {"p_holm": p, "confirmed": leader if is_significant(p) else None}


def ranked_rows(systems: pd.DataFrame, pairs: list[dict[str, Any]]) -> list[dict[str, Any]]:
    wins = {
        (pair["winner"], pair["b"] if pair["winner"] == pair["a"] else pair["a"])
        for pair in pairs
        if pair["winner"] is not None
    }
    table = systems.assign(
        wins=[sum(winner == name for winner, _ in wins) for name in systems.index],
        cluster=significance.clusters(list(systems.index), wins),
    )
    return plain(table.reset_index(names="name").to_dict("records"))


def _why_not_z(ratings: pd.DataFrame, systems: pd.DataFrame) -> str:
    if systems.z.isna().any():
        return "a rater who always gives the same score has no z-scores"
    compares = ratings.groupby("rater").system.transform("nunique") > 1
    if len(systems) > 1 and compares.mean() < 0.5:
        return "most raters saw a single system, and z-scores would erase the differences"
    return ""


def _samples(means: pd.DataFrame) -> dict[str, Sample]:
    return {
        str(name): Sample(own.segment.to_numpy(), own.value.to_numpy(), own.unit.to_numpy())
        for name, own in means.groupby("system")
    }


def _compare(a: str, b: str, samples: dict[str, Sample], sign: int) -> dict[str, Any]:
    first, second = samples[a], samples[b]
    p = significance.rank_sum(sign * first.values, sign * second.values)
    winner = a if is_significant(p) else None
    # Ranks can favour the system with the worse mean.
    if p is not None and p > 0.95:
        reverse = significance.rank_sum(sign * second.values, sign * first.values)
        winner = b if is_significant(reverse) else None
    shared = significance.on_shared_segments(first, second)
    paired = 2 * len(shared[0].values) >= min(len(first.values), len(second.values))
    found = significance.difference(*(shared if paired else (first, second)))
    return {
        **{"a": a, "b": b, "p": p, "winner": winner, "paired": paired, "p_paired": found.p},
        **{"difference": found.estimate, "low": found.low, "high": found.high},
        "leader": a if sign * found.estimate > 0 else b,
    }


def _shares(a: Sample, b: Sample, measure: Measure) -> dict[str, Any]:
    a, b = significance.on_shared_segments(a, b)
    counts = tally(measure.sign * np.sign(a.values - b.values))
    return {"n": len(a.values), "p_sign": counts.pop("p"), **counts}


def _methods(key: str, unit: str) -> str:
    standardised = (
        "Scores were standardised per rater, over all of that rater’s ratings, and systems were "
        "ordered by these z-scores. "
    )
    return (
        f"{standardised if key == 'z' else ''}Ratings were averaged per system and segment, then "
        "over segments. As at WMT, systems were compared by a one-sided rank-sum test on the "
        "segment means (p < 0.05), and a cluster ends under a system that beats all those below "
        "it. A difference is only claimed if it also passes a two-sided t-test with Holm’s "
        "correction, paired where two systems share at least half their segments"
        f"{' and with errors clustered by document' if unit == 'documents' else ''}. "
        f"The 95% intervals come from {DRAWS:,} bootstrap resamples of {unit}."
    )
