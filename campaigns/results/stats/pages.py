"""Segments that were dealt and rated together, as a document or a stretch of one."""

from collections.abc import Hashable, Iterable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from mtcore.metrics.differences import document_numbers


@dataclass(frozen=True)
class Pages:
    """A page's ratings share a topic and a rater's impression, so they count as one draw."""

    numbers: np.ndarray  # Each row's page, from 0, in the order of the pages' first rows.
    longest: int  # The segments of the campaign's longest page, which may not have come up yet.

    @classmethod
    def of(cls, names: Iterable[Hashable], longest: int) -> "Pages":
        return cls(document_numbers(names), longest)

    @cached_property
    def first_rows(self) -> np.ndarray:
        return np.unique(self.numbers, return_index=True)[1]

    def totals(self, values: np.ndarray) -> np.ndarray:
        """The sum of each page's rows."""
        order = np.argsort(self.numbers, kind="stable")
        starts = np.searchsorted(self.numbers[order], np.arange(len(self.first_rows)))
        return np.add.reduceat(values[order], starts, axis=0, dtype=np.result_type(values, int))
