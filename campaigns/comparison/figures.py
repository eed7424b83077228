"""The numbers of a comparison. The names of the fields are the keys of the API's JSON."""

from dataclasses import dataclass, field

import numpy as np

from campaigns.comparison.comparison import Comparison
from campaigns.results.stats.bins import BINS, shared_bins
from mtcore.metrics.base import Metric
from mtcore.metrics.checks.failures import Tallies
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import ComparedPair, why_undefined
from mtcore.metrics.significance import intervals


@dataclass
class SystemScore:
    score: float | None
    low: float | None
    high: float | None
    segments: int
    signature: str


@dataclass
class RankedSystem:
    name: str
    adjusted: float | None  # Its score, once it is allowed for which segments it has.


@dataclass
class SubsetScores:
    key: str | int  # What a query gives to choose this subset, or this reference.
    label: str
    segments: int
    scores: dict[str, float | None]  # By system.


@dataclass
class BinShares:
    segments: int
    counts: dict[str, int]  # By bin.
    shares: dict[str, float | None]


@dataclass
class SystemBins(BinShares):
    name: str
    scores: dict[str, float | None]  # The metric overall, and in each bin.


@dataclass
class ByAdequacy:
    both: BinShares | None  # Where exactly two systems fall in the same bin.
    systems: list[SystemBins]


@dataclass
class ComparisonFigures:
    segments: int
    systems: dict[str, dict[str, SystemScore]]  # By system, then by the metric's key.
    warnings: list[str] = field(default_factory=list)
    failures: Tallies = field(default_factory=dict)
    metric: str | None = None  # The rest is about this one.
    conclusion: str = ""
    ranking: list[RankedSystem] = field(default_factory=list)
    pairs: list[ComparedPair] = field(default_factory=list)
    breakdowns: dict[str, list[SubsetScores]] = field(default_factory=dict)
    adequacy: ByAdequacy | None = None


def compare(comparison: Comparison) -> ComparisonFigures:
    """Every metric's scores, and for the chosen one its tests and its breakdowns."""
    found = ComparisonFigures(int(comparison.mask.sum()), {name: {} for name in comparison.names})
    found.failures = comparison.failures
    metrics = list(comparison.contents.metrics.values())
    if comparison.human:
        metrics.append(comparison.human.metric)
    for metric in metrics:
        found.warnings += remarks(comparison, metric)
        for name, own in system_scores(comparison, metric).items():
            found.systems[name][metric.key] = own
            if own.score is None:
                found.warnings.append(f"{metric.name} has no score for {name} on these segments.")
    if chosen := comparison.metric:
        found.metric = chosen.key
        found.conclusion = comparison.conclusion
        found.ranking = [RankedSystem(*row) for row in comparison.best_first.items()]
        found.pairs = comparison.pairs
        found.warnings += why_undefined(found.pairs, chosen.name)
        found.breakdowns = breakdowns(comparison, chosen)
        found.adequacy = by_adequacy(comparison, chosen)
    else:
        found.warnings.append("Nothing is scored yet.")
    return found


def remarks(comparison: Comparison, metric: Metric) -> list[str]:
    """What the metric noted about whole outputs, such as answers that it could not read."""
    measured = comparison.measured(metric)
    return [remark for name, own in measured.items() for remark in own.remarks(name)]


def system_scores(comparison: Comparison, metric: Metric) -> dict[str, SystemScore]:
    measured = comparison.measured(metric)
    mask = comparison.mask
    bounds = intervals(measured, mask)
    scores = {}
    for name, own in measured.items():
        low, high = bounds.get(name, (None, None))
        segments = int(own.scored(mask).sum())
        scores[name] = SystemScore(own.score(mask), low, high, segments, own.signature_on(mask))
    return scores


def breakdowns(comparison: Comparison, metric: Metric) -> dict[str, list[SubsetScores]]:
    """The metric on each part of the chosen segments, and against each reference alone."""
    found = {
        kind: [
            _part(key, subset.label, comparison.measured(metric), mask)
            for key, subset in subsets.items()
            if (mask := subset.mask & comparison.mask).any()
        ]
        for kind, subsets in comparison.contents.subsets.items()
    }
    found["reference"] = [
        _part(output.pk, str(output), comparison.measured(metric, output), comparison.mask)
        for output in comparison.contents.references
        if metric.against == "reference"
    ]
    return found


def _part(
    key: str | int, label: str, measured: dict[str, Measurement], mask: np.ndarray
) -> SubsetScores:
    scored = np.any([found.covered & mask for found in measured.values()], axis=0)
    scores = {name: found.score(mask) for name, found in measured.items()}
    return SubsetScores(key, label, int(scored.sum()), scores)


def by_adequacy(comparison: Comparison, metric: Metric) -> ByAdequacy | None:
    """Each system's share of each bin, and the metric there.

    Two systems are compared where both were rated, and scored where both fall in the same bin.
    """
    all_bins = comparison.human.bins if comparison.human else {}
    names = [name for name in comparison.systems if name in all_bins]
    if not names:
        return None
    found = ByAdequacy(both=None, systems=[])
    bins = scored_on = [np.where(comparison.mask, all_bins[name], "") for name in names]
    if len(names) == 2:
        first, second, same = shared_bins(np.array(bins))
        bins, scored_on = [first, second], [same, same]
        found.both = _shares(same, rated=first != "")
    for name, own, scored in zip(names, bins, scored_on, strict=True):
        masks = {"overall": comparison.mask} | {bin: scored == bin for bin in BINS}
        measured = comparison.measured(metric).get(name)
        scores = {key: measured.score(mask) if measured else None for key, mask in masks.items()}
        shares = _shares(own, rated=own != "")
        found.systems.append(SystemBins(**vars(shares), name=name, scores=scores))
    return found


def _shares(bins: np.ndarray, rated: np.ndarray) -> BinShares:
    total = int(rated.sum())
    counts = {bin: int((bins == bin).sum()) for bin in BINS}
    return BinShares(total, counts, {bin: counts[bin] / total if total else None for bin in BINS})
