"""Metrics against people: which metric ranks the systems and their segments as the raters did."""

from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from campaigns.comparison.base import Comparison
from campaigns.comparison.people import People
from campaigns.results.stats import meta_evaluation as meta
from mtcore.metrics.base import Metric

Row = dict[str, Any]


@dataclass(frozen=True)
class Paired:
    """The systems that have both kinds of score. Signs are set so that higher is better."""

    names: list[str]
    human: np.ndarray  # (systems,)
    metric: np.ndarray
    human_segments: np.ndarray  # (systems, rated segments)
    metric_segments: np.ndarray


def sign(scores: Metric | People) -> int:
    return 1 if scores.higher_is_better else -1


def paired(comparison: Comparison, people: People, metric: Metric) -> Paired | None:
    """As at WMT, a metric scores a system on all chosen segments, whether rated or not."""
    mask, measured = comparison.mask, comparison.measured(metric)
    rated = {n: s for n, s in (people.standardised or people.scores).items() if n in measured}
    rated = {n: s for n, s in rated.items() if not np.isnan(s[mask]).all()}
    scores = {n: score for n in rated if (score := measured[n].score(mask)) is not None}
    if not scores:
        return None
    human = sign(people) * np.array([rated[name] for name in scores])
    by_segment = sign(metric) * np.array([measured[name].segment_scores() for name in scores])
    kept = mask & ~np.isnan(human).all(axis=0)
    human = human[:, kept]
    by_segment = np.where(np.isnan(human), np.nan, by_segment[:, kept])
    overall = sign(metric) * np.array(list(scores.values()))
    return Paired(list(scores), np.nanmean(human, axis=1), overall, human, by_segment)


def judge_metrics(comparison: Comparison, people: People, but: str = "") -> list[Row]:
    """The figures of each metric of quality, the most accurate first.

    One that scores fewer systems has an easier task, so it comes after those that score more.
    """
    rows = [
        {"metric": metric.key, "name": metric.name, **_figures(found, metric, people)}
        for metric in comparison.material.metrics.values()
        if not metric.is_style and metric.key != but
        if (found := paired(comparison, people, metric))
    ]

    def merit(row: Row) -> list[float]:
        by_system = [row["system"][key] for key in ("soft_accuracy", "accuracy")]
        values = len(row["systems"]), *by_system, row["segment"]["pearson"]
        return [-(value or 0) for value in values]

    return sorted(rows, key=merit)


def _figures(found: Paired, metric: Metric, people: People) -> Row:
    human_p, metric_p = meta.p_values(found.human_segments), meta.p_values(found.metric_segments)
    outliers = meta.outliers(found.human)
    kept = np.ix_(~outliers, ~outliers)
    return {
        "systems": points(found, metric, people),
        "system": meta.system_level(found.human, found.metric, human_p, metric_p),
        "system_without_outliers": meta.system_level(
            found.human[~outliers], found.metric[~outliers], human_p[kept], metric_p[kept]
        ),
        "segment": meta.segment_level(found.human_segments, found.metric_segments),
        "disagreements": _disagreements(found, human_p),
    }


def points(found: Paired, metric: Metric, people: People) -> list[Row]:
    """Each system's two scores on their own scales, the raters' best first."""
    outliers = meta.outliers(found.human)
    return [
        {
            "name": found.names[index],
            "human": float(sign(people) * found.human[index]),
            "metric": float(sign(metric) * found.metric[index]),
            "outlier": bool(outliers[index]),
        }
        for index in np.argsort(-found.human, kind="stable")
    ]


def _disagreements(found: Paired, human_p: np.ndarray) -> list[Row]:
    """The pairs that the metric puts the other way round, the raters' clearest first."""
    rows = [
        {
            "people_prefer": found.names[a],
            "metric_prefers": found.names[b],
            "human_gap": float(found.human[a] - found.human[b]),
            "metric_gap": float(found.metric[b] - found.metric[a]),
            "p": None if np.isnan(human_p[a, b]) else float(human_p[a, b]),
        }
        for a, b in combinations(np.argsort(-found.human), 2)
        if found.human[a] > found.human[b] and found.metric[a] < found.metric[b]
    ]
    return sorted(rows, key=lambda row: -row["human_gap"])
