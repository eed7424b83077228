"""Systems compared on the screens that they shared: sign tests and Bradley-Terry."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.results.base import Estimates
from campaigns.results.estimates.scores import confirm, ranked_rows, raw_means
from campaigns.results.stats import bradley_terry
from campaigns.results.stats.preferences import by_segment, preferences, tally
from campaigns.results.stats.resampling import DRAWS, resampling_units
from campaigns.results.stats.scores import segment_means
from campaigns.results.stats.significance import Sample, difference, is_significant

_NOTE = (
    "Better, same, worse and the first p-value count every judgement. Raters of one segment are "
    "not independent, so the sign test by segment counts each segment once. The strict p-value "
    "gives the verdict: it also allows for documents and for the number of pairs."
)


def preference_estimates(ratings: pd.DataFrame, measure: Measure) -> Estimates | None:
    """`None` if no two systems have been on one screen."""
    units, unit = resampling_units(ratings)
    ratings = ratings.assign(unit=units)
    judged = judgements(ratings, measure)
    if judged.empty:
        return None
    votes, names = by_segment(judged), sorted(ratings.system.unique())
    if measure.ranks:
        systems = ratings.groupby("system").segment.agg(n="size", segments="nunique")
    else:
        systems = raw_means(ratings, segment_means(ratings, "score"))
    met = sorted({*votes.a.unique(), *votes.b.unique()})
    systems = systems.join(bradley_terry.ranking(votes, met))
    systems["expected_wins"] = bradley_terry.expected_wins(judged)
    if measure.ranks:
        systems = systems.assign(low=systems.strength_low, high=systems.strength_high)
    order = systems.strength.round(6).sort_values(ascending=False, kind="stable").index
    pairs = _pairs(judged, votes, list(order), in_documents=unit == "documents")
    warnings = []
    if not bradley_terry.is_connected(votes, names):
        warnings.append("Some systems were never compared, even through others: no order follows.")
    if any(pair["by_segment"]["p"] is None for pair in pairs):
        warnings.append("The sign test is undefined for two systems that tie on every segment.")
    return Estimates(
        ranked_rows(systems.loc[order], pairs),
        pairs,
        _methods(len(names), unit, measure),
        ranked_by="strength" if measure.ranks or len(names) > 2 else "mean",
        note=_NOTE,
        warnings=warnings,
    )


def judgements(ratings: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    """Each rater's last word on each segment and pair. A hidden repeat is not counted again."""
    real = ratings[ratings.kind == "system"]
    pairs = preferences(real.assign(score=measure.sign * real.score))
    return _without_chance_meetings(pairs, real).drop_duplicates(
        ["rater", "segment", "a", "b"], keep="last"
    )


def _without_chance_meetings(pairs: pd.DataFrame, ratings: pd.DataFrame) -> pd.DataFrame:
    """Systems that share a screen only where their texts are identical could do nothing but tie."""
    texts = ratings.position.max()
    if texts == 1 and not pairs.label.any():
        return pairs.iloc[:0]
    if texts != 2:
        return pairs
    screens = ratings.groupby(["rater", "segment", "item"], observed=True).ngroup()
    seen = screens.groupby(ratings.system, observed=True).nunique()
    baselines = seen.index[seen == screens.nunique()]
    return pairs[pairs.a.isin(baselines) | pairs.b.isin(baselines)] if len(baselines) else pairs


def _pairs(
    judged: pd.DataFrame, votes: pd.DataFrame, order: list[str], *, in_documents: bool
) -> list[dict[str, Any]]:
    by_pair, segments = judged.groupby(["a", "b"]).indices, votes.groupby(["a", "b"]).indices
    labels, majorities, units = (
        judged.label.to_numpy(),
        votes.label.to_numpy(),
        votes.unit.to_numpy(),
    )
    pairs, strict, leaders = [], [], []
    for a, b in combinations(order, 2):
        key, turn = ((a, b), 1) if a < b else ((b, a), -1)
        if key not in by_pair:
            continue
        rows = segments[key]
        headline = tally(turn * majorities[rows])
        p, leader = headline["p"], a if headline["better"] > headline["worse"] else b
        counts = {"n": len(by_pair[key]), **tally(turn * labels[by_pair[key]])}
        winner = leader if is_significant(p) else None
        pairs.append({"a": a, "b": b, **counts, "by_segment": headline, "winner": winner})
        if in_documents and p is not None:
            p = max(p, _across_documents(majorities[rows], units[rows]))
        strict.append(p)
        leaders.append(leader)
    confirm(pairs, strict, leaders)
    return pairs


def _across_documents(labels: np.ndarray, units: np.ndarray) -> float:
    """A system can suit a whole document, and the sign test would take that for many wins."""
    won = Sample(np.arange(len(labels)), labels, units)
    p = difference(won, won._replace(values=np.zeros(len(labels)))).p
    return 1.0 if p is None else p


def _methods(systems: int, unit: str, measure: Measure) -> str:
    text = (
        "Two outputs on one screen gave a preference or a tie. Preferences were aggregated per "
        "segment by majority, and each two systems were compared by an exact two-sided sign test "
        "without ties (p < 0.05)."
    )
    if unit == "documents":
        text += " A difference also had to pass a t-test with errors clustered by document."
    if systems > 2:
        text += (
            " A cluster ends under a system that beats all those below it, and a difference is "
            "only claimed if it survives Holm’s correction."
        )
    if systems > 2 or measure.ranks:
        text += " Systems were ordered by a Bradley-Terry model, in which a tie is half a win."
    return f"{text} The 95% intervals come from {DRAWS:,} bootstrap resamples of {unit}."
