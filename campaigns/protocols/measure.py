"""What a protocol's scores mean."""

from dataclasses import dataclass
from typing import Literal


@dataclass(frozen=True)
class Measure:
    """What the `score` of a protocol's ratings is, and how systems are compared on it."""

    name: str  # What one score is called: a score, a penalty, a rank.
    higher_is_better: bool
    # "z": WMT's order and rank-sum test on z-scores. "mean": the same test on raw scores.
    # "preference": sign tests and Bradley-Terry, on the outputs that shared a screen.
    compare_by: Literal["z", "mean", "preference"]
    bounded: bool  # Scores lie on the settings' scale. A penalty does not.
    ranks: bool  # Scores are places on a screen, 1 the best, so their means say nothing.

    @property
    def sign(self) -> int:
        """What to multiply a score by, so that higher is better."""
        return 1 if self.higher_is_better else -1

    @property
    def heading(self) -> str:
        return "Mean score" if self.name == "score" else self.name.capitalize()
