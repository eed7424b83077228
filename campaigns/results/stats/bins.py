"""Adequacy bins: low, medium and high, to compare systems where they are equally good."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

BINS = ("low", "medium", "high")


def bin_edges(low: float, high: float) -> tuple[float, float]:
    """Where medium and high begin: at 2.5 and 4.5 on 0-6, and in proportion on other scales."""
    return low + (high - low) * 2.5 / 6, low + (high - low) * 4.5 / 6


def adequacy_bins(ratings: pd.DataFrame, low: float, high: float) -> pd.DataFrame:
    """The bin of each output's mean score: a row for each segment, a column for each system."""
    means = ratings.groupby(["segment", "system"]).score.mean()
    names = np.array(BINS)[np.digitize(means, bin_edges(low, high))]
    return pd.Series(names, means.index, dtype=object).unstack()


def segments_by_bin(bins: pd.DataFrame, a: str, b: str) -> dict[str, dict[str, list]]:
    """For each bin, the segments of `a`, of `b` and of `both`, among those rated for both."""
    shared = bins[bins[a].notna() & bins[b].notna()]
    found = {}
    for name in BINS:
        first, second = shared[a] == name, shared[b] == name
        masks = {"a": first, "b": second, "both": first & second}
        found[name] = {key: shared.index[mask].tolist() for key, mask in masks.items()}
    return found


def bin_counts(bins: pd.DataFrame, systems: list[str]) -> list[dict[str, Any]]:
    """For each two systems: their `n` shared segments, counted by bin for each and for both."""
    codes = {name: pd.Index(BINS).get_indexer(bins[name]) for name in systems}
    found = []
    for a, b in combinations(systems, 2):
        shared = (codes[a] >= 0) & (codes[b] >= 0)
        joint = np.bincount(3 * codes[a][shared] + codes[b][shared], minlength=9).reshape(3, 3)
        counts = {"first": joint.sum(1), "second": joint.sum(0), "both": joint.diagonal()}
        found.append({"a": a, "b": b, "n": joint.sum(), **counts})
    return found
