"""What a researcher chooses about the rater's screen. Frozen when the campaign is launched."""

import re
from dataclasses import asdict, dataclass, field
from typing import Any

from evalsite.common.errors import InputError

MOST_POINTS = 1001


@dataclass(frozen=True)
class Scale:
    low: int
    high: int
    labels: dict[int, str] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not 0 < self.high - self.low < MOST_POINTS:
            raise InputError(f"A scale runs upwards, over 2 to {MOST_POINTS:,} points.", "scale")
        if stray := [point for point in self.labels if point not in self]:
            raise InputError(f"There is a label for {stray[0]}, which is off the scale.", "labels")

    @property
    def span(self) -> int:
        return self.high - self.low

    def __contains__(self, score: float) -> bool:
        return self.low <= score <= self.high

    def __str__(self) -> str:
        return f"{self.low}–{self.high}"

    @classmethod
    def parse(cls, text: str, labels: dict[int, str] | None = None) -> "Scale":
        found = re.fullmatch(r"\s*(-?\d{1,6})\s*(?:[-–—:]|\.\.|to)\s*(-?\d{1,6})\s*", text)
        if not found:
            raise InputError(f"“{text}” is not a scale. Write it like 1-5.", "scale")
        return cls(int(found[1]), int(found[2]), labels or {})


@dataclass(frozen=True)
class ScreenSettings:
    scale: Scale
    instructions: str = ""
    against: str = "source"  # What outputs are compared with: source, reference or nothing.
    context: bool = True
    highlight: bool = False
    baseline: int | None = None  # An output's id. Without one, side by side compares all pairs.
    options: dict[str, Any] = field(default_factory=dict)  # The protocol's own; see `read_options`.

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ScreenSettings":
        scale = data["scale"]
        labels = {int(point): label for point, label in scale["labels"].items()}
        return cls(**{**data, "scale": Scale(scale["low"], scale["high"], labels)})
