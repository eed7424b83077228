"""What an analysis takes: a ratings table, and what is known of how it was collected."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import TYPE_CHECKING

import pandas as pd

from campaigns.protocols.base import Protocol
from campaigns.protocols.screen_settings import ScreenSettings
from campaigns.results import frame
from campaigns.results.segment_scores import SegmentScores
from campaigns.results.stats import spans
from campaigns.results.stats.scores import z_scores

if TYPE_CHECKING:
    from mtcore.scoring.scores import ScoreTable


@dataclass(frozen=True)
class Profile:
    professional: bool | None = None
    bilingual: bool | None = None
    native_language: str = ""


@dataclass(frozen=True)
class Design:
    """What the ratings table does not say. The defaults mean unknown, as for a file."""

    source_lang: str = ""
    target_lang: str = ""
    against: str = ""
    context: bool | None = None
    by_document: bool = False
    stretch: int | None = None  # The most segments on a page, if any document is longer.
    collected_here: bool = False
    is_simulated: bool = False
    is_standardised: bool = False  # The scores are z-scores already.
    is_running: bool = False
    is_selection: bool = False  # The researcher chose the segments.
    is_balanced: bool = False  # Domains were drawn alike, and not by their sizes.
    has_unmatched_raters: bool = False  # Of reused ratings: they may be others under another name.
    profiles: dict[str, Profile] = field(default_factory=dict)  # By rater.
    excluded: dict[str, str] = field(default_factory=dict)  # The reason, by rater.
    systems: list[str] = field(default_factory=list)  # Also those that nobody has rated yet.
    budget: int | None = None  # A goal's, in screens.
    hours: float | None = None  # Or in raters' time.
    stopped_early: bool = False  # The goal's question was decided.
    metrics: "ScoreTable | None" = None  # The systems' automatic scores on the test set.
    # Reads those of each segment, which few analyses need.
    segment_scores: Callable[[], SegmentScores | None] | None = None


@dataclass(frozen=True)
class RatingSet:
    # A column for each field of `Rating`, oldest row first. It holds controls (see `kind`), the
    # rows of excluded raters, and flagged rows, whose score is NaN.
    all_ratings: pd.DataFrame
    protocol: Protocol
    settings: ScreenSettings
    design: Design = field(default_factory=Design)

    @cached_property
    def ratings(self) -> pd.DataFrame:
        """Without the excluded raters."""
        is_excluded = self.all_ratings.rater.isin(list(self.design.excluded))
        return self.all_ratings[~is_excluded] if is_excluded.any() else self.all_ratings

    @cached_property
    def excluded(self) -> dict[str, str]:
        """The reason, by rater, for the excluded raters who gave ratings."""
        reasons = self.design.excluded
        return {name: reasons[name] for name in self.all_ratings.rater.unique() if name in reasons}

    @cached_property
    def profiles(self) -> list[Profile]:
        """One for each rater who counts."""
        return [self.design.profiles.get(name, Profile()) for name in self.ratings.rater.unique()]

    @cached_property
    def counted(self) -> pd.DataFrame:
        return frame.in_proportion(frame.counted(self.ratings))

    @cached_property
    def last_ratings(self) -> pd.DataFrame:
        return frame.last_ratings(self.counted)

    @cached_property
    def has_documents(self) -> bool:
        return bool((self.counted.document != "").any())

    @cached_property
    def marked(self) -> pd.DataFrame:
        return spans.marked(self.counted)

    @cached_property
    def goal(self) -> str:
        """The kind of goal that chose what was rated, if one did."""
        goals = set(self.ratings.adaptive_goal.unique()) - {""}
        if not goals or not self.protocol.gives_one_score or len(self.systems) < 2:
            return ""
        return goals.pop() if len(goals) == 1 else "ranking"

    @cached_property
    def systems(self) -> list[str]:
        """The rated ones by name, so that a campaign and its export break ties alike."""
        rated = sorted(self.all_ratings.system.unique())
        return list(dict.fromkeys([*rated, *self.design.systems]))

    @property
    def worst_and_best(self) -> tuple[int, int]:
        """The ends of the scale."""
        low, high = self.settings.scale.low, self.settings.scale.high
        return (low, high) if self.protocol.higher_is_better else (high, low)

    def with_z(self) -> "RatingSet":
        """With a column `z`. A part that is taken afterwards keeps the z-scores of the whole."""
        if "z" in self.all_ratings:
            return self
        scored = frame.scored(self.all_ratings)
        z = scored.score if self.design.is_standardised else z_scores(scored)
        return replace(self, all_ratings=self.all_ratings.assign(z=z))

    def part(self, chosen: pd.Series) -> "RatingSet":
        """Only the rows for which `chosen` is true."""
        rows = self.all_ratings[chosen.reindex(self.all_ratings.index, fill_value=False)]
        return replace(self, all_ratings=rows, design=replace(self.design, systems=self.systems))
