"""What the ratings say about each rater. Every function gives a frame or series by rater."""

from dataclasses import dataclass, field

import numpy as np
import pandas as pd
import scipy

from mtcore.metrics.verdict import LEVEL

FEWEST_PAIRS = 5
_OUTPUT = ["rater", "segment", "system"]
_REAL = ("system", "repeat")


@dataclass
class Rater:
    """The functions below say what each figure is."""

    name: str
    n: int
    mean: float | None
    reference_mean: float | None
    seconds: float | None
    controls: int
    drop: float | None
    p: float | None
    passed: bool | None
    repeats: int
    repeat_gap: float | None
    shared: int
    correlation: float | None
    longest_run: int
    commonest_share: float
    excluded: bool = False
    flags: list[str] = field(default_factory=list)


def check_raters(ratings: pd.DataFrame, units: pd.DataFrame, sign: int) -> pd.DataFrame:
    """The figures of a `Rater`. `units` are each rater's last ratings, for the correlation."""
    table = pd.DataFrame({"n": ratings.groupby("rater").size()}).assign(
        mean=ratings.score.where(ratings.kind.isin(_REAL)).groupby(ratings.rater).mean(),
        reference_mean=ratings[ratings.kind == "reference"].groupby("rater").score.mean(),
        seconds=median_seconds(ratings),
    )
    table = table.join(control_test(ratings, sign)).join(self_consistency(ratings))
    table = table.join(agreement_with_others(units)).join(straight_lining(ratings))
    counts = ["controls", "repeats", "shared"]
    return table.assign(**{name: table[name].fillna(0).astype(int) for name in counts})


def control_test(ratings: pd.DataFrame, sign: int = 1) -> pd.DataFrame:
    """A one-sided paired t-test that originals score better than their degraded copies.

    `sign` is -1 where a lower score is better. `passed` is `None` with too few pairs.
    """
    drops = _against_original(ratings)
    found = (sign * drops.change).groupby(drops.rater).agg(["size", "mean", "std"])
    varies = found["std"] > 1e-12
    t = found["mean"] / found["std"].where(varies) * np.sqrt(found["size"])
    # The same drop every time leaves no doubt either way.
    p = scipy.special.stdtr(found["size"] - 1, -t).where(varies, (found["mean"] <= 0).astype(float))
    tested = found["size"] >= FEWEST_PAIRS
    passed = (p < LEVEL).astype(object).where(tested, None)
    columns = {"controls": found["size"], "drop": found["mean"], "p": p.where(tested)}
    return pd.DataFrame(columns | {"passed": passed})


def self_consistency(ratings: pd.DataFrame) -> pd.DataFrame:
    """How far apart the first and the last score are, of the outputs that a rater saw again."""
    twice = rated_twice(ratings)
    gaps = (twice["first"] - twice["last"]).abs().groupby("rater")
    return pd.DataFrame({"repeats": gaps.size(), "repeat_gap": gaps.mean()})


def rated_twice(ratings: pd.DataFrame) -> pd.DataFrame:
    """The `first` and `last` score, by rater, segment, system and round."""
    real, keys = ratings[ratings.kind.isin(_REAL)], [*_OUTPUT, "rating_round"]
    again = real[real.duplicated(keys, keep=False)]
    return again.groupby(keys, dropna=False).score.agg(["first", "last"])


def agreement_with_others(units: pd.DataFrame) -> pd.DataFrame:
    """Pearson's r between a rater's scores and the mean of everyone else's for the same `unit`."""
    shared = units[units.duplicated("unit", keep=False)]
    by_unit = shared.groupby("unit").score
    others = (by_unit.transform("sum") - shared.score) / (by_unit.transform("size") - 1)
    own, rest = (x - x.groupby(shared.rater).transform("mean") for x in (shared.score, others))
    sums = pd.DataFrame({"both": own * rest, "own": own**2, "rest": rest**2, "n": 1})
    sums = sums.groupby(shared.rater).sum()
    defined = (sums.n >= FEWEST_PAIRS) & (sums.own > 1e-12) & (sums.rest > 1e-12)
    correlation = sums.both / np.sqrt(sums.own * sums.rest).where(defined)
    return pd.DataFrame({"shared": sums.n, "correlation": correlation})


def median_seconds(ratings: pd.DataFrame) -> pd.Series:
    """For a screen, whose time stands in each of its rows."""
    first_row = (ratings["item"] == "") | ~ratings.duplicated(["rater", "item"])
    return ratings[first_row].groupby("rater").seconds.median()


def straight_lining(ratings: pd.DataFrame) -> pd.DataFrame:
    """The longest run of one score, and the share that the rater's commonest score has."""
    ordered = ratings[["rater", "number", "score"]].sort_values(["rater", "number"], kind="stable")
    rater, score = ordered.rater, ordered.score
    run = ((score != score.shift()) | (rater != rater.shift())).cumsum()
    counts = ordered.groupby(["rater", "score"]).size().groupby("rater")
    longest = run.groupby(run).transform("size").groupby(rater).max()
    return pd.DataFrame({"longest_run": longest, "commonest_share": counts.max() / counts.sum()})


def _against_original(ratings: pd.DataFrame) -> pd.DataFrame:
    """For each degraded text: the same rater's score for its original, less its own."""
    originals = ratings[ratings.kind == "system"].groupby(_OUTPUT).score.mean().rename("original")
    degraded = ratings[ratings.kind == "degraded"].drop_duplicates(_OUTPUT, keep="last")
    # Identical outputs were one text on the screen, and are one piece of evidence.
    same_text = degraded.duplicated(["rater", "segment", "item", "position"])
    degraded = degraded[degraded.position.isna() | ~same_text]
    both = degraded.join(originals, on=_OUTPUT, how="inner")
    return both.assign(change=both.original - both.score).reset_index(drop=True)
