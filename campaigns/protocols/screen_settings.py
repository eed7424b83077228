"""What a researcher chooses about the rater's screen. Frozen when the campaign is launched."""

import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass
from typing import Any

from campaigns.protocols.declaring import listed, setting
from evalsite.common.errors import InputError

MOST_POINTS = 1001
_AGAINST = {
    "source": "The source",
    "reference": "The reference, for monolingual raters",
    "nothing": "Nothing",
}


def _read_labels(given: Any) -> dict[int, str]:
    if isinstance(given, Mapping):
        given = [f"{point}: {label}" for point, label in given.items()]
    labels = {}
    for line in listed(given, "labels"):
        if not (found := re.fullmatch(r"\s*(-?\d{1,6})(?!\d)[\s:=.–-]*(\S.*)", line)):
            raise InputError(f"“{line}” should read like “5 Flawless”.", "labels")
        labels[int(found[1])] = found[2].strip()
    return labels


@dataclass(frozen=True)
class Scale:
    low: int
    high: int
    labels: dict[int, str] = setting(
        {},
        "Scale labels",
        "Points of the scale with their labels, such as “5 Flawless”.",
        trait="has_scale",
        per_protocol=True,
        rows=4,
        parse=_read_labels,
        write=lambda labels: "\n".join(f"{point} {labels[point]}" for point in sorted(labels)),
    )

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
    def parse(cls, text: str) -> "Scale":
        found = re.fullmatch(r"\s*(-?\d{1,6})\s*(?:[-–—:]|\.\.|to)\s*(-?\d{1,6})\s*", text)
        if not found:
            raise InputError(f"“{text}” is not a scale. Write it like 1-5.", "scale")
        return cls(int(found[1]), int(found[2]))


@dataclass(frozen=True)
class ScreenSettings:
    """These need no column: they are stored together, as `Campaign.settings_json`."""

    scale: Scale = setting(
        Scale(0, 100),
        "Scale",
        "Such as 0-100 or 1-5.",
        kind=str,
        trait="has_scale",
        per_protocol=True,
        parse=Scale.parse,
        write=lambda scale: f"{scale.low}-{scale.high}",
    )
    instructions: str = setting(
        "", "Instructions", "What raters read first.", 0, 20_000, per_protocol=True, rows=7
    )
    against: str = setting(
        "source",
        "Raters compare with",
        "A reference that is itself being rated is never shown.",
        choices=_AGAINST,
        per_protocol=True,
        rows=2,
        trait="has_choice_of_text",
    )
    context: bool = setting(True, "Show the neighbouring sentences", "Within its document.")
    transcript: bool = setting(
        True,
        "Show the source text beside its picture, audio or video",
        "Without it, raters judge by what they see and hear.",
        needs="media",
    )
    highlight: bool = setting(
        False,
        "Highlight differences by default",
        "Raters can switch this.",
        trait="can_show_several",
    )
    baseline: int | None = setting(
        None,
        "Pairs to compare",
        "One of the systems, to be shown with each other one. If empty, all pairs.",
        card="what",
        trait="in_pairs",
    )
    options: dict[str, Any] = setting({}, "", "The protocol's own options.")

    def to_json(self) -> dict[str, Any]:
        return asdict(self)

    @classmethod
    def from_json(cls, data: dict[str, Any]) -> "ScreenSettings":
        scale = data["scale"]
        labels = {int(point): label for point, label in scale["labels"].items()}
        return cls(**{**data, "scale": Scale(scale["low"], scale["high"], labels)})
