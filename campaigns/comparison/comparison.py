"""The systems, segments, reference and ratings that a researcher chose to look at."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from campaigns.comparison.conclusion import conclusion
from campaigns.comparison.contents import Contents, Subset
from campaigns.comparison.failures import leaders_of, with_failures
from campaigns.comparison.human_scores import HUMAN, HumanScores, human_scores_of
from campaigns.models import Campaign
from mtcore.metrics.base import Metric
from mtcore.metrics.checks.failures import Tallies, tallies
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import ComparedPair, compare_pairs
from mtcore.metrics.ranking import adjusted_scores
from mtcore.models import Output
from mtcore.scoring.checking import examined


@dataclass
class Comparison:
    contents: Contents
    outputs: list[Output]
    metric: Metric | None  # The one that is looked at closely. `None` while there is none.
    reference: Output | None = None  # `None` is all of them together.
    campaign: Campaign | None = None
    filters: list[Subset] = field(default_factory=list)
    test: str = "randomisation"
    _loaded: dict[tuple[str, Output | None], dict[str, Measurement]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [str(output) for output in self.outputs]

    @property
    def systems(self) -> list[str]:
        """The names without those of the references."""
        return [str(output) for output in self.outputs if not output.is_reference]

    @cached_property
    def mask(self) -> np.ndarray:
        everything = np.ones(self.contents.testset.size, bool)
        return np.all([everything, *(subset.mask for subset in self.filters)], axis=0)

    @cached_property
    def human(self) -> HumanScores | None:
        return human_scores_of(self.campaign) if self.campaign else None

    @cached_property
    def best_first(self) -> dict[str, float | None]:
        """The systems that have a score under the chosen metric, with their adjusted scores."""
        return adjusted_scores(self.measured(self.metric), self.mask) if self.metric else {}

    @cached_property
    def pairs(self) -> list[ComparedPair]:
        """Every two systems that the chosen metric can test, on their common segments."""
        if not (metric := self.metric):
            return []
        measured = {name: self.measured(metric)[name] for name in self.best_first}
        pairs = compare_pairs(measured, self.test, self.mask, self.contents.documents)
        return [pair for pair in pairs if pair.p is not None]

    @cached_property
    def failures(self) -> Tallies:
        outputs = dict(zip(self.names, self.outputs, strict=True))
        return tallies(examined(self.contents.testset, outputs), self.mask)

    @property
    def conclusion(self) -> str:
        if not self.metric:
            return ""
        text = conclusion(self.measured(self.metric), self.best_first, self.pairs, self.mask)
        if self.metric.is_style:
            return text
        return with_failures(text, self.failures, leaders_of(self.best_first))

    @property
    def chosen_segments(self) -> str:
        return ", ".join(subset.label for subset in self.filters) or "All segments"

    @property
    def scope(self) -> str:
        """The choice in words, for a table's note."""
        words = [self.chosen_segments]
        if len(self.contents.references) > 1:
            against = f"“{self.reference}”" if self.reference else "all references"
            words.append(f"against {against}")
        return f"{', '.join(words)}."

    def measured(self, metric: Metric, reference: Output | None = None) -> dict[str, Measurement]:
        """The chosen outputs that have this metric, against the chosen reference by default."""
        if metric.key == HUMAN and (human := self.human):
            return {name: human.measured(name) for name in self.names if name in human.scores}
        reference = reference or self.reference
        if (metric.key, reference) not in self._loaded:
            outputs = {str(output): output for output in self.outputs}
            measured = self.contents.measured(metric.key, outputs, reference)
            self._loaded[metric.key, reference] = measured
        return self._loaded[metric.key, reference]

    def scores(self, metric: Metric) -> dict[str, float | None]:
        return {name: found.score(self.mask) for name, found in self.measured(metric).items()}
