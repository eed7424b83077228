"""The systems, segments, reference and ratings that a researcher chose to look at."""

from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from campaigns.comparison.people import HUMAN, People, people_of
from campaigns.comparison.subsets import Subset, subsets_of
from campaigns.models import Campaign
from campaigns.results.stats.significance import holm
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.significance import paired_tests
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import load_measurement, metrics_of


class Material:
    """What a test set offers to choose from."""

    def __init__(self, testset: TestSet) -> None:
        self.testset = testset
        self.outputs = list(testset.outputs.select_related("system").defer("texts"))
        self.references = [output for output in self.outputs if output.is_reference]
        self.systems = [output for output in self.outputs if not output.is_reference]
        self.results = MetricResult.objects.filter(output__testset=testset)
        self.metrics = metrics_of(self.results.defer("statistics").order_by("pk"))
        self.subsets = subsets_of(testset)


@dataclass
class Comparison:
    material: Material
    outputs: list[Output]
    metric: Metric | None  # The one that is looked at closely. `None` while there is none.
    reference: Output | None = None  # `None` is all of them together.
    campaign: Campaign | None = None
    filters: list[Subset] = field(default_factory=list)
    test: str = "randomisation"
    _loaded: dict[tuple[str, int | None], dict[str, Measurement]] = field(default_factory=dict)

    @cached_property
    def names(self) -> list[str]:
        return [str(output) for output in self.outputs]

    @cached_property
    def mask(self) -> np.ndarray:
        everything = np.ones(self.material.testset.size, bool)
        return np.all([everything, *(subset.mask for subset in self.filters)], axis=0)

    @cached_property
    def people(self) -> People | None:
        return people_of(self.campaign) if self.campaign else None

    @cached_property
    def best_first(self) -> list[str]:
        """The systems that have a score under the chosen metric."""
        if not self.metric:
            return []
        scores = {
            name: found.score(self.mask) for name, found in self.measured(self.metric).items()
        }
        known = {name: score for name, score in scores.items() if score is not None}
        return sorted(known, key=known.__getitem__, reverse=self.metric.higher_is_better)

    @cached_property
    def pairs(self) -> list[dict[str, Any]]:
        """Every two systems that the chosen metric can test, on their common segments."""

        if not (metric := self.metric):
            return []
        measured = {name: self.measured(metric)[name] for name in self.best_first}
        rows: list[dict[str, Any]] = []
        for (a, b), p in paired_tests(measured, self.test, self.mask).items():
            if p is not None:
                common = measured[a].covered & measured[b].covered & self.mask
                totals = np.array([measured[name].statistics[common].sum(0) for name in (a, b)])
                gap = float(np.subtract(*metric.score(totals)))
                rows.append({"a": a, "b": b, "metric": metric.key, "difference": gap, "p": p})
        for row, corrected in zip(rows, holm([row["p"] for row in rows]), strict=True):
            row["p_holm"] = corrected
        return rows

    @property
    def scope(self) -> str:
        """The choice in words, for a table's note."""
        words = [subset.label for subset in self.filters] or ["All segments"]
        if len(self.material.references) > 1:
            words.append(
                f"against “{self.reference}”" if self.reference else "against all references"
            )
        return f"{', '.join(words)}."

    def measured(self, metric: Metric, reference: Output | None = None) -> dict[str, Measurement]:
        """The chosen outputs that have this metric, against the chosen reference by default."""
        if metric.key == HUMAN:
            people = self.people
            return {n: people.measured(n) for n in self.names if people and n in people.scores}
        reference = reference or self.reference
        key = metric.key, reference.pk if reference else None
        if key not in self._loaded:
            results = self.material.results.filter(metric=metric.key, output__in=self.outputs)
            by_output = {result.output_id: result for result in results}
            self._loaded[key] = {
                str(output): load_measurement(by_output[output.pk], metric, output, key[1])
                for output in self.outputs
                if output.pk in by_output
            }
        return self._loaded[key]
