"""What an analysis takes and gives. Nothing here imports pandas, so a view can read results."""

from collections.abc import Callable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from campaigns.protocols.base import Protocol
from campaigns.protocols.measure import Measure
from campaigns.protocols.settings import ScreenSettings
from mtcore.display.sections import Section

if TYPE_CHECKING:
    from pandas import DataFrame

SPLITS = {
    "professional": "Professional rater",
    "bilingual": "Bilingual rater",
    "native_language": "Rater’s native language",
    "origlang": "Original language",
    "domain": "Domain",
    "length": "Length",
}


@dataclass
class Estimates:
    """The systems, best first, and each two of them in that order. Undefined is `None`."""

    # name, n, mean, low, high, cluster; optionally segments, wins, z, z_low, z_high.
    systems: list[dict[str, Any]]
    # a, b, p, winner (a name, or `None`); optionally better, same, worse, difference, low, high,
    # and the verdict of a stricter test: p_holm and confirmed (a name, or `None`).
    pairs: list[dict[str, Any]]
    methods: str  # How they were computed, in sentences for a paper.
    ranked_by: str = "mean"  # The systems' key that the chart shows: mean, z or strength.
    conclusion: str = ""  # By default it is written from the clusters.
    interval: str = "95% interval"
    note: str = ""  # How to read the table of pairs.
    warnings: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Design:
    """How the ratings were collected. `None` is unknown, as for ratings from a file."""

    raters_per_item: int | None = None
    source_lang: str = ""
    target_lang: str = ""
    against: str | None = None
    context: bool | None = None
    by_document: bool = False
    collected_here: bool = False
    is_simulated: bool = False
    is_running: bool = False
    # By rater: professional, bilingual (true, false or None) and native_language.
    profiles: dict[str, dict[str, Any]] = field(default_factory=dict)
    excluded: dict[str, str] = field(default_factory=dict)  # The reason, by rater.


@dataclass(frozen=True)
class RatingSet:
    # A column for each field of `Rating`, oldest row first, without the excluded raters.
    # It holds controls (see `kind`), and flagged rows, whose score is NaN.
    ratings: "DataFrame"
    protocol: Protocol
    settings: ScreenSettings
    design: Design = field(default_factory=Design)
    # Replaces the standard estimates. It gets the scored `system` and `repeat` rows.
    estimator: Callable[["DataFrame", Measure], Estimates] | None = None
    set_aside: "DataFrame | None" = None  # The excluded raters' rows.


@dataclass
class Results:
    figures: dict[str, Any]  # The JSON of `evalsite analyze`, but for its warnings.
    conclusion: str = ""
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # Sentences on the analysis, for a paper.
    warnings: list[str] = field(default_factory=list)  # Why a figure is undefined.
    caveats: list[str] = field(default_factory=list)  # Why to read the result with care.

    def insert(self, section: Section, *, after: str) -> None:
        """Put a section after the one with that key, or last if there is none."""
        keys = [other.key for other in self.sections]
        self.sections.insert(keys.index(after) + 1 if after in keys else len(keys), section)

    def to_json(self) -> dict[str, Any]:
        words = {"conclusion": self.conclusion, "methods": " ".join(self.methods)}
        return plain(self.figures | words | {"caveats": self.caveats, "warnings": self.warnings})


def plain(value: Any) -> Any:
    """Python's own types in place of NumPy's, and `None` in place of NaN."""
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and value - value != 0 else value
