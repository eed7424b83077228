"""The form in which kernels get texts."""

from typing import NamedTuple

import numpy as np


class Packed(NamedTuple):
    """The tokens of several columns. Segment s of column c is sequence c * segments + s."""

    ids: np.ndarray
    starts: np.ndarray  # One more than there are sequences.
    segments: int

    @property
    def lengths(self) -> np.ndarray:
        """(columns, segments)"""
        return np.diff(self.starts).reshape(-1, self.segments)

    def column(self, index: int) -> "Packed":
        first = index * self.segments
        return Packed(self.ids, self.starts[first : first + self.segments + 1], self.segments)
