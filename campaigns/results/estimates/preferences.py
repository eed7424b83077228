"""Systems compared on the screens that they shared: sign tests and Bradley-Terry."""

from itertools import combinations

import numpy as np
import pandas as pd

from campaigns.protocols.base import Protocol
from campaigns.results.estimates.scores import mean_scores
from campaigns.results.figures import Estimates, Pair, RatedSystem, plain
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats import bradley_terry
from campaigns.results.stats.preferences import by_segment, preferences, tally
from campaigns.results.stats.resampling import DRAWS, FEWEST_UNITS
from campaigns.results.stats.scores import sampling_units, segment_means, with_value
from mtcore.metrics.verdict import is_significant

_NOTE = (
    "The first p-value counts every judgement. Raters of one segment are not independent, so the "
    "sign test by segment counts each segment once."
)


def judgements(rating_set: RatingSet) -> pd.DataFrame:
    """Each rater's last word on each segment and pair. A hidden repeat is not counted again."""
    ratings = rating_set.counted.assign(unit=sampling_units(rating_set.counted, FEWEST_UNITS))
    real = ratings[ratings.kind == "system"]
    pairs = _without_chance_meetings(preferences(real, rating_set.protocol.sign), real)
    return pairs.drop_duplicates(["rater", "segment", "a", "b"], keep="last")


def preference_estimates(rating_set: RatingSet, judged: pd.DataFrame) -> Estimates:
    """`judged` are the `judgements`, at least one. The clusters are left to the caller."""
    protocol = rating_set.protocol
    votes = by_segment(judged)
    systems = _by_strength(rating_set, judged, votes)
    names = [system.name for system in systems]
    pairs = compare(names, judged, votes)
    estimates = Estimates(systems, pairs, "", _methods(len(names), protocol), _NOTE)
    if protocol.gives_ranks or len(names) > 2:
        estimates.ranked_by = "strength"
    warn = estimates.warnings.append
    if not bradley_terry.is_connected(votes, names):
        warn("Some systems were never compared, even through others: no order follows.")
    if any(pair.p is None for pair in pairs):
        warn("The sign test is undefined for two systems that never met, or always tie.")
    return estimates


def _by_strength(
    rating_set: RatingSet, judged: pd.DataFrame, votes: pd.DataFrame
) -> list[RatedSystem]:
    """The strongest first, and last those that met no other."""
    ratings, protocol = rating_set.counted, rating_set.protocol
    if protocol.gives_ranks:
        segments = ratings.groupby("system").segment
        systems = [RatedSystem(str(name), len(own), own.nunique()) for name, own in segments]
    else:
        systems = mean_scores(rating_set, with_value(segment_means(ratings), "score"))
    add_strengths(systems, judged, votes, with_ranks=True)
    if protocol.gives_ranks:
        for system in systems:
            system.low, system.high = system.strength_low, system.strength_high
    return sorted(systems, key=lambda s: np.inf if s.strength is None else -round(s.strength, 6))


def add_strengths(
    systems: list[RatedSystem], judged: pd.DataFrame, votes: pd.DataFrame, *, with_ranks: bool
) -> None:
    table = bradley_terry.ranking(votes, sorted({*votes.a.unique(), *votes.b.unique()}))
    table["expected_wins"] = bradley_terry.expected_wins(judged)
    rows = plain(table.reindex([system.name for system in systems]).to_dict("records"))
    for system, row in zip(systems, rows, strict=True):
        system.strength, system.expected_wins = row["strength"], row["expected_wins"]
        system.strength_low, system.strength_high = row["strength_low"], row["strength_high"]
        if with_ranks:
            system.rank_low, system.rank_high = row["rank_low"], row["rank_high"]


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


def compare(names: list[str], judged: pd.DataFrame, votes: pd.DataFrame) -> list[Pair]:
    by_pair, segments = judged.groupby(["a", "b"]).indices, votes.groupby(["a", "b"]).indices
    labels, majorities = judged.label.to_numpy(), votes.label.to_numpy()
    pairs = []
    for a, b in combinations(names, 2):
        # Labels are seen from the system that comes first by name.
        key, turn = ((a, b), 1) if a < b else ((b, a), -1)
        own = labels[by_pair.get(key, [])]
        headline = tally(turn * majorities[segments.get(key, [])])
        leader = a if headline.better > headline.worse else b
        winner = leader if is_significant(headline.p) else None
        pair = Pair(**vars(tally(turn * own)), a=a, b=b, n=len(own), winner=winner)
        pair.by_segment = headline
        pairs.append(pair)
    return pairs


def _methods(systems: int, protocol: Protocol) -> str:
    text = (
        "Two outputs on one screen also gave a preference or a tie. Preferences were aggregated "
        "per segment by majority, and each pair of systems was compared by an exact two-sided sign "
        "test without ties (p < 0.05)."
    )
    if systems > 2:
        text += (
            " A cluster ends under a system that beats all those below it, by that test or by the "
            "model on this test set."
        )
    if systems > 2 or protocol.gives_ranks:
        text += (
            " Systems were ordered by a Bradley-Terry model, in which a tie is half a win, with "
            f"intervals from {DRAWS:,} bootstrap resamples."
        )
    return text
