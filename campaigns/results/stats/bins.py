"""Adequacy bins: low, medium and high, to compare systems where they are equally good."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

BINS = ("low", "medium", "high")


@dataclass
class BinCounts:
    """The `n` segments that two systems share, counted by bin for each and for both."""

    a: str
    b: str
    n: int
    first: list[int]
    second: list[int]
    both: list[int]


@dataclass
class Bins:
    edges: tuple[float, float]
    pairs: list[BinCounts]


def bin_edges(worst: float, best: float) -> tuple[float, float]:
    """Where medium and high begin: at 2.5 and 4.5 on 0-6, and in proportion on other scales.

    Where a lower score is better, the scale is given from its top, and the edges fall.
    """
    return worst + (best - worst) * 2.5 / 6, worst + (best - worst) * 4.5 / 6


def adequacy_bins(ratings: pd.DataFrame, worst: float, best: float) -> pd.DataFrame:
    """The bin of each output's mean score: a row for each segment, a column for each system."""
    means = ratings.groupby(["segment", "system"]).score.mean()
    names = np.array(BINS)[np.digitize(means, bin_edges(worst, best), right=best < worst)]
    return pd.Series(names, means.index, dtype=object).unstack()


def shared_bins(bins: np.ndarray) -> np.ndarray:
    """From (systems, segments) of bins' names, blank out the segments that some system lacks.

    A last row is added, which names the bin where all systems fall in the same one.
    """
    bins = np.where((bins != "").all(axis=0), bins, "")
    return np.vstack([bins, np.where((bins == bins[0]).all(axis=0), bins[0], "")])


def bin_counts(bins: pd.DataFrame, systems: list[str]) -> list[BinCounts]:
    codes = {name: pd.Index(BINS).get_indexer(bins[name]) for name in systems}
    found = []
    for a, b in combinations(systems, 2):
        shared = (codes[a] >= 0) & (codes[b] >= 0)
        joint = np.bincount(3 * codes[a][shared] + codes[b][shared], minlength=9).reshape(3, 3)
        first, second, both = np.array([joint.sum(1), joint.sum(0), joint.diagonal()]).tolist()
        found.append(BinCounts(a, b, sum(first), first, second, both))
    return found
