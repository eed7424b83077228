"""What a test set offers to compare: its outputs, their metrics, and parts of its segments."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from evalsite.common.languages import language_name
from evalsite.common.scripts import has_spaces
from mtcore.metrics.measuring import Measurement
from mtcore.models import MetricResult, Output, TestSet
from mtcore.scoring.measurements import load_measurement, metrics_of

_LENGTHS = {"1-10": 10, "11-20": 20, "21-30": 30, "31-50": 50, "51-100": 100, "101+": np.inf}


@dataclass(frozen=True)
class Subset:
    label: str
    mask: np.ndarray  # Over the segments.


class Contents:
    def __init__(self, testset: TestSet) -> None:
        self.testset = testset
        self.outputs = list(testset.outputs.select_related("system").defer("texts"))
        self.references = [output for output in self.outputs if output.is_reference]
        self.systems = [output for output in self.outputs if not output.is_reference]
        self.results = MetricResult.objects.filter(output__testset=testset)
        self.metrics = metrics_of(self.results.defer("statistics").order_by("pk"))
        self.subsets = _subsets(testset)

    def measured(
        self, metric: str, outputs: Mapping[str, Output], reference: Output | None
    ) -> dict[str, Measurement]:
        """Those of the named outputs that have this metric, against one reference or else all."""
        results = self.results.filter(metric=metric, output__in=outputs.values())
        by_output, against = {r.output_id: r for r in results}, reference.pk if reference else None
        return {
            name: load_measurement(by_output[output.pk], self.metrics[metric], output, against)
            for name, output in outputs.items()
            if output.pk in by_output
        }


def _subsets(testset: TestSet) -> dict[str, dict[str, Subset]]:
    """By `origlang`, `domain` and `length`, then by the value that a query gives for each."""
    rows = testset.segments.values_list("origlang", "domain", "source")
    origlangs, domains, sources = (np.array(column, object) for column in zip(*rows, strict=True))
    unspaced = not has_spaces(testset.source_lang)
    sizes = [len(source) if unspaced else len(source.split()) for source in sources]
    lengths = np.array(list(_LENGTHS))[np.searchsorted(list(_LENGTHS.values()), sizes)]
    unit = "characters" if unspaced else "words"
    # The source's language comes first, as in the tables of the field.
    tags = sorted(set(origlangs) - {""}, key=lambda tag: (tag != testset.source_lang, tag))
    return {
        "origlang": {t: Subset(f"{language_name(t)} original", origlangs == t) for t in tags},
        "domain": {name: Subset(name, domains == name) for name in sorted(set(domains) - {""})},
        "length": {
            name: Subset(f"{name.replace('-', '–')} {unit}", lengths == name)
            for name in _LENGTHS
            if name in lengths
        },
    }
