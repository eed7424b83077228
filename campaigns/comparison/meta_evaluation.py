"""Metrics against people: which metric ranks the systems and their segments as the raters did."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np
import pandas as pd

from campaigns.comparison.comparison import Comparison
from campaigns.comparison.human_scores import HumanScores, is_human
from campaigns.results.figures import plain
from campaigns.results.stats import meta_evaluation as meta
from campaigns.results.stats.scores import on_unlike_segments
from mtcore.metrics.base import Metric
from mtcore.metrics.external import mean_statistics
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.ranking import adjusted_scores, on_same_segments

MERITS = {
    ("system", "soft_accuracy"): "soft pairwise accuracy",
    ("system", "accuracy"): "pairwise accuracy",
    ("system", "pearson"): "Pearson’s correlation over systems",
    ("segment", "pearson"): "Pearson’s correlation over segments",
}
"""The figures that rank the metrics. A later one settles a tie."""


@dataclass(frozen=True)
class PairedScores:
    """The systems that have both kinds of score. Signs are set so that higher is better."""

    names: list[str]
    human: np.ndarray  # (systems,)
    metric: np.ndarray
    human_segments: np.ndarray  # (systems, rated segments)
    metric_segments: np.ndarray
    human_sign: int  # What gives the scores back on their own scale.
    metric_sign: int


@dataclass
class SystemPoint:
    """A system's two scores, each on its own scale."""

    name: str
    human: float
    metric: float
    outlier: bool


@dataclass
class ReversedPair:
    people_prefer: str
    metric_prefers: str
    human_gap: float
    metric_gap: float
    p: float | None  # Of the raters' preference.


@dataclass
class MetricAgreement:
    """The names of the fields are the keys of the API's JSON."""

    metric: str
    name: str
    systems: list[SystemPoint]
    system: meta.Coefficients
    system_without_outliers: meta.Coefficients
    segment: meta.Coefficients
    disagreements: list[ReversedPair]

    def figure(self, merit: tuple[str, str]) -> float | None:
        level, key = merit
        return getattr(self, level)[key]


def paired(comparison: Comparison, human: HumanScores, metric: Metric) -> PairedScores | None:
    """As at WMT, a metric scores a system on all chosen segments, whether rated or not."""
    mask = comparison.mask
    measured = comparison.measured(metric)
    rated = human.standardised or human.scores
    scored = {name for name, own in measured.items() if own.score(mask) is not None}
    by_raters = {
        name: Measurement(human.metric, "", mean_statistics(own))
        for name, own in rated.items()
        if name in scored
    }
    means = _system_scores(by_raters, mask)
    scores = _system_scores({name: measured[name] for name in means}, mask)
    if not scores:
        return None
    human_sign = 1 if human.metric.higher_is_better else -1
    sign = 1 if metric.higher_is_better else -1
    ratings = human_sign * np.array([rated[name] for name in scores])
    by_segment = sign * np.array([measured[name].segment_scores() for name in scores])
    kept = mask & ~np.isnan(ratings).all(axis=0)
    ratings = ratings[:, kept]
    by_segment = np.where(np.isnan(ratings), np.nan, by_segment[:, kept])
    people = human_sign * np.array([means[name] for name in scores])
    overall = sign * np.array(list(scores.values()))
    return PairedScores(list(scores), people, overall, ratings, by_segment, human_sign, sign)


def _system_scores(measured: dict[str, Measurement], mask: np.ndarray) -> dict[str, float]:
    """Plain scores, as at WMT, unless they would credit a system with its easy segments."""
    scores = {name: own.score(mask) for name, own in measured.items()}
    if not on_same_segments(measured, mask):
        table = pd.DataFrame({name: own.segment_scores()[mask] for name, own in measured.items()})
        if on_unlike_segments(table.dropna(axis=1, how="all")):
            scores |= adjusted_scores(measured, mask)
    return {name: score for name, score in scores.items() if score is not None}


def judge_metrics(comparison: Comparison, human: HumanScores) -> list[MetricAgreement]:
    """The figures of each metric of quality, the most accurate first.

    Only metrics that score the same systems are ranked together, as fewer are an easier task. The
    group with the most systems comes first.
    """
    groups: dict[frozenset[str], list[MetricAgreement]] = {}
    for metric in comparison.contents.metrics.values():
        is_people = is_human(metric) or metric.key == human.metric.key
        competes = not (metric.is_style or metric.is_check or is_people)
        if competes and (found := paired(comparison, human, metric)):
            groups.setdefault(frozenset(found.names), []).append(_agreement(metric, found))
    ordered = sorted(groups, key=len, reverse=True)
    return [row for names in ordered for row in _ranked(groups[names])]


def shared_merits(rows: list[MetricAgreement]) -> list[tuple[str, str]]:
    """Those that all these metrics have. A missing figure says nothing against a metric."""
    return [merit for merit in MERITS if all(row.figure(merit) is not None for row in rows)]


def _ranked(rows: list[MetricAgreement]) -> list[MetricAgreement]:
    merits = shared_merits(rows)
    return sorted(rows, key=lambda row: [row.figure(merit) for merit in merits], reverse=True)


def _agreement(metric: Metric, found: PairedScores) -> MetricAgreement:
    human_p, metric_p = meta.p_values(found.human_segments), meta.p_values(found.metric_segments)
    usual = ~meta.outliers(found.human)
    usual_pairs = np.ix_(usual, usual)
    return MetricAgreement(
        metric.key,
        metric.name,
        systems=points(found),
        system=meta.system_level(found.human, found.metric, human_p, metric_p),
        system_without_outliers=meta.system_level(
            found.human[usual], found.metric[usual], human_p[usual_pairs], metric_p[usual_pairs]
        ),
        segment=meta.segment_level(found.human_segments, found.metric_segments),
        disagreements=_disagreements(found, human_p),
    )


def points(found: PairedScores) -> list[SystemPoint]:
    """The raters' best first."""
    human, metric = found.human_sign * found.human, found.metric_sign * found.metric
    outliers = meta.outliers(found.human)
    return [
        SystemPoint(found.names[i], float(human[i]), float(metric[i]), bool(outliers[i]))
        for i in np.argsort(-found.human, kind="stable")
    ]


def _disagreements(found: PairedScores, human_p: np.ndarray) -> list[ReversedPair]:
    """The pairs that the metric puts the other way round, the raters' clearest first."""
    pairs = []
    for a, b in combinations(np.argsort(-found.human), 2):
        human_gap = float(found.human[a] - found.human[b])
        metric_gap = float(found.metric[b] - found.metric[a])
        if human_gap > 0 and metric_gap > 0:
            p = plain(human_p[a, b])
            pairs.append(ReversedPair(found.names[a], found.names[b], human_gap, metric_gap, p))
    return sorted(pairs, key=lambda pair: -pair.human_gap)
