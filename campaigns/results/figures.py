"""What an analysis gives: its figures as typed data, and the one place where they become JSON.

The names of the fields are the keys of the JSON, which is released. An undefined figure is `None`,
and null there. A field with `init=False` belongs only to some analyses: until it is set, it reads
as `None` and its key is absent.
"""

import math
from collections.abc import Iterable, Sequence
from copy import copy
from dataclasses import dataclass, field, is_dataclass
from typing import Any

from campaigns.results.stats.agreement import Agreement
from campaigns.results.stats.bins import Bins
from campaigns.results.stats.effort import Condition, MatchBand, TimeModel, TimePair, Translator
from campaigns.results.stats.preferences import Position, Tally
from campaigns.results.stats.prefilled import Prefilled
from campaigns.results.stats.quality import Rater
from campaigns.results.stats.spans import Overlap
from mtcore.display.sections import Section


@dataclass
class RatedSystem:
    name: str
    n: int  # Ratings.
    segments: int
    low: float | None = None  # The interval of the mean or, where scores are ranks, of strength.
    high: float | None = None
    cluster: int = 1
    mean: float | None = field(default=None, init=False)
    domain_mean: float | None = field(default=None, init=False)
    # By the model, with segments and raters allowed for. Two of these intervals overlap unless the
    # systems' difference is confirmed.
    adjusted: float | None = field(default=None, init=False)
    adjusted_low: float | None = field(default=None, init=False)
    adjusted_high: float | None = field(default=None, init=False)
    wins: int | None = field(default=None, init=False)  # How many systems it beats.
    settled: bool | None = field(default=None, init=False)  # A goal needs no more of its ratings.
    z: float | None = field(default=None, init=False)
    z_low: float | None = field(default=None, init=False)
    z_high: float | None = field(default=None, init=False)
    strength: float | None = field(default=None, init=False)  # By the Bradley-Terry model.
    strength_low: float | None = field(default=None, init=False)
    strength_high: float | None = field(default=None, init=False)
    rank_low: int | None = field(default=None, init=False)
    rank_high: int | None = field(default=None, init=False)
    expected_wins: float | None = field(default=None, init=False)


def by_adjusted(systems: Iterable[RatedSystem], sign: int) -> list[RatedSystem]:
    """In the verdict's order, with those that cannot be compared last. Ties keep their order."""
    return sorted(systems, key=lambda s: (s.adjusted is None, -sign * round(s.adjusted or 0, 9)))


@dataclass
class Pair(Tally):
    """Two systems, `a` the higher in the ranking. The counts are seen from its side."""

    a: str
    b: str
    n: int
    winner: str | None  # By the test that draws the clusters.
    p_sign: float | None = field(default=None, init=False)
    by_segment: Tally | None = field(default=None, init=False)
    # From here on, the model's figures: see `Verdict`. Differences are a − b, in points.
    difference: float | None = field(default=None, init=False)
    ahead: str | None = field(default=None, init=False)  # The system that it favours.
    confirmed: bool | None = field(default=None, init=False)
    p_holm: float | None = field(default=None, init=False)
    low: float | None = field(default=None, init=False)
    high: float | None = field(default=None, init=False)
    detectable: float | None = field(default=None, init=False)
    on_this_test_set: bool | None = field(default=None, init=False)
    test_set_p: float | None = field(default=None, init=False)
    test_set_low: float | None = field(default=None, init=False)
    test_set_high: float | None = field(default=None, init=False)

    @property
    def verdict(self) -> str | None:
        """The system that may be called better."""
        return self.ahead if self.confirmed else None

    @property
    def behind(self) -> str | None:
        return self.ahead and (self.b if self.ahead == self.a else self.a)

    @property
    def won(self) -> tuple[str, str] | None:
        """The winner and the loser by the convention's test."""
        return self._led_by(self.winner)

    @property
    def claimed(self) -> tuple[str, str] | None:
        """The better and the worse system, if that holds at least on this test set."""
        return self._led_by(self.ahead if self.on_this_test_set else None)

    def _led_by(self, name: str | None) -> tuple[str, str] | None:
        if name is None:
            return None
        return name, self.b if name == self.a else self.a

    def turned(self) -> "Pair":
        """Of two systems' scores, as seen from `b`."""
        other = copy(self)
        other.a, other.b, other.better, other.worse = self.b, self.a, self.worse, self.better
        ends = (self.difference, self.high, self.low, self.test_set_high, self.test_set_low)
        other.difference, other.low, other.high, other.test_set_low, other.test_set_high = (
            None if value is None else -value for value in ends
        )
        return other

    @property
    def shares(self) -> list[float | None]:
        return [part / self.n if self.n else None for part in (self.better, self.same, self.worse)]


@dataclass
class Estimates:
    systems: list[RatedSystem]  # Best first.
    pairs: list[Pair]  # In that order.
    conclusion: str
    methods: str  # How they were computed, in sentences for a paper.
    note: str = ""  # What the convention's `p` and `winner` come from.
    ranked_by: str = "mean"  # The field of a system that gives the order.
    interval: str = "95% interval"
    advice: str = ""  # What stands in the way of a verdict, and what to collect.
    warnings: list[str] = field(default_factory=list)
    caveats: list[str] = field(default_factory=list)
    # The pairs whose gap in the ranking does not stand on the segments that they share.
    on_unlike_segments: set[tuple[str, str]] = field(default_factory=set)

    @property
    def is_of_one_document(self) -> bool:
        """Then nothing is known of new documents, and only this test set gives intervals."""
        has_own = any(pair.test_set_low is not None for pair in self.pairs)
        return has_own and all(pair.low is None for pair in self.pairs)


@dataclass
class AssistedSystem:
    name: str
    estimate: float | None  # For the whole test set, on the raters' scale.
    low: float | None  # Two of these intervals overlap unless the systems differ on this test set.
    high: float | None
    ratings_alone: float | None  # Its `adjusted` score.


@dataclass
class AssistedPair:
    """These mean what they do in a `Pair`."""

    a: str
    b: str
    difference: float | None
    ahead: str | None
    confirmed: bool
    p_holm: float | None
    low: float | None
    high: float | None
    on_this_test_set: bool
    test_set_p: float | None
    test_set_low: float | None
    test_set_high: float | None


@dataclass
class WithMetrics:
    """The estimates with metric scores as control variates."""

    metrics: list[str]
    segments: int  # That the sample was drawn from.
    rated_segments: int
    ratings: int
    worth: int  # So many ratings alone would give the differences as precisely.
    conclusion: str
    systems: list[AssistedSystem]
    pairs: list[AssistedPair]


@dataclass
class GivenRating:
    rater: str
    score: float | None
    flagged: bool
    comment: str


@dataclass
class DisputedOutput:
    segment: int | str
    system: str
    spread: float  # The standard deviation of its scores.
    source: str
    target: str
    ratings: list[GivenRating]


@dataclass
class DocumentScore:
    name: str  # The system's.
    n: int  # Documents.
    mean: float
    low: float | None = None
    high: float | None = None


@dataclass
class DetectableDifference:
    a: str
    b: str
    segments: int
    spread: float  # The standard deviation of the two systems' difference on a segment.
    difference: float


@dataclass
class Group:
    group: str
    n: int


@dataclass
class Exclusion:
    name: str
    reason: str


@dataclass
class Figures:
    systems: Sequence[RatedSystem | Condition] = ()
    pairs: Sequence[Pair | TimePair] = ()
    raters: Sequence[Rater | Translator] = ()
    conclusion: str = ""
    advice: str = ""
    ranked_by: str | None = field(default=None, init=False)
    flagged: int | None = field(default=None, init=False)
    position: Position | None = field(default=None, init=False)
    agreement: Agreement | None = field(default=None, init=False)
    bins: Bins | None = field(default=None, init=False)
    disagreement: list[DisputedOutput] | None = field(default=None, init=False)
    criteria: dict[str, "Figures"] | None = field(default=None, init=False)
    splits: dict[str, list[Group]] | None = field(default=None, init=False)
    excluded: list[Exclusion] | None = field(default=None, init=False)
    detectable: list[DetectableDifference] | None = field(default=None, init=False)
    documents: list[DocumentScore] | None = field(default=None, init=False)
    with_metrics: WithMetrics | None = field(default=None, init=False)
    # From here on, the protocols' own sections. The first three are by system, then by kind.
    errors: dict[str, dict[str, float]] | None = field(default=None, init=False)
    marks: dict[str, dict[str, float]] | None = field(default=None, init=False)
    categories: dict[str, dict[str, float]] | None = field(default=None, init=False)
    prefilled: Prefilled | None = field(default=None, init=False)
    span_overlap: Overlap | None = field(default=None, init=False)
    mixed_model: TimeModel | None = field(default=None, init=False)
    matches: list[MatchBand] | None = field(default=None, init=False)

    @property
    def order(self) -> list[str]:
        return [system.name for system in self.systems]


@dataclass
class Results:
    figures: Figures = field(default_factory=Figures)
    sections: list[Section] = field(default_factory=list)
    methods: list[str] = field(default_factory=list)  # Sentences on the analysis, for a paper.
    warnings: list[str] = field(default_factory=list)  # Why a figure is undefined.
    caveats: list[str] = field(default_factory=list)  # Why to read the result with care.
    on_scores: list[str] = field(default_factory=list)  # Caveats for wherever its scores are shown.
    scope: dict[str, str] = field(default_factory=dict)  # The chosen group and convention.
    conventions: dict[str, str] = field(default_factory=dict)  # The titles of those that fit.
    followed: str = ""  # The key of the chosen convention, or of the one that had to replace it.

    @property
    def conclusion(self) -> str:
        return self.figures.conclusion

    def to_json(self) -> dict[str, Any]:
        sentences = {"methods": " ".join(self.methods), "caveats": self.caveats}
        return plain(vars(self.figures) | sentences | {"warnings": self.warnings})


def plain(value: Any) -> Any:
    """JSON's types in place of dataclasses and NumPy's, and `None` in place of NaN."""
    if is_dataclass(value):
        return plain(vars(value))
    if isinstance(value, dict):
        return {key: plain(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [plain(item) for item in value]
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    return None if isinstance(value, float) and not math.isfinite(value) else value
