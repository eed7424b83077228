"""Metric scores of all the segments that a rated sample was drawn from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd


@dataclass(frozen=True)
class SegmentScores:
    segments: list[int | str]  # As the ratings name them.
    documents: list[str]  # Each segment's, or "" where that is unknown.
    # By the metric's name and then the system's: a score for each segment, or NaN.
    scores: Mapping[str, Mapping[str, np.ndarray]]

    @property
    def metrics(self) -> list[str]:
        return list(self.scores)

    def of(self, systems: Sequence[str]) -> np.ndarray:
        """(segments, systems, metrics)"""
        found = np.full((len(self.segments), len(systems), len(self.scores)), np.nan)
        for place, by_system in enumerate(self.scores.values()):
            for column, system in enumerate(systems):
                found[:, column, place] = by_system.get(system, np.nan)
        return found

    def rows_of(self, segments: Sequence[int | str] | pd.Series) -> np.ndarray:
        """Where these segments stand, with -1 for an unknown one."""
        return pd.Index(map(str, self.segments)).get_indexer(pd.Index(segments).astype(str))
