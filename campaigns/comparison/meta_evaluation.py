"""Metrics against people: which metric ranks the systems and their segments as the raters did."""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from campaigns.comparison.comparison import Comparison, Row
from campaigns.comparison.human_scores import HumanScores
from campaigns.results.figures import plain
from campaigns.results.stats import meta_evaluation as meta
from mtcore.metrics.base import Metric


@dataclass(frozen=True)
class Paired:
    """The systems that have both kinds of score. Signs are set so that higher is better."""

    names: list[str]
    human: np.ndarray  # (systems,)
    metric: np.ndarray
    human_segments: np.ndarray  # (systems, rated segments)
    metric_segments: np.ndarray
    human_sign: int  # What gives the scores back on their own scale.
    metric_sign: int


def paired(comparison: Comparison, human: HumanScores, metric: Metric) -> Paired | None:
    """As at WMT, a metric scores a system on all chosen segments, whether rated or not."""
    mask, measured = comparison.mask, comparison.measured(metric)
    rated = {n: s for n, s in (human.standardised or human.scores).items() if n in measured}
    rated = {n: s for n, s in rated.items() if not np.isnan(s[mask]).all()}
    scores = {n: score for n in rated if (score := measured[n].score(mask)) is not None}
    if not scores:
        return None
    human_sign, sign = (1 if side.higher_is_better else -1 for side in (human.metric, metric))
    ratings = human_sign * np.array([rated[name] for name in scores])
    by_segment = sign * np.array([measured[name].segment_scores() for name in scores])
    kept = mask & ~np.isnan(ratings).all(axis=0)
    ratings = ratings[:, kept]
    by_segment = np.where(np.isnan(ratings), np.nan, by_segment[:, kept])
    means, overall = np.nanmean(ratings, axis=1), sign * np.array(list(scores.values()))
    return Paired(list(scores), means, overall, ratings, by_segment, human_sign, sign)


def judge_metrics(comparison: Comparison, human: HumanScores, but: str = "") -> list[Row]:
    """The figures of each metric of quality, the most accurate first.

    One that scores fewer systems has an easier task, so it comes after those that score more.
    """
    rows = [
        {"metric": metric.key, "name": metric.name, **_figures(found)}
        for metric in comparison.contents.metrics.values()
        if not metric.is_style and metric.key != but
        if (found := paired(comparison, human, metric))
    ]

    def merit(row: Row) -> list[float]:
        by_system = [row["system"][key] for key in ("soft_accuracy", "accuracy")]
        values = len(row["systems"]), *by_system, row["segment"]["pearson"]
        return [-(value or 0) for value in values]

    return sorted(rows, key=merit)


def _figures(found: Paired) -> Row:
    human_p, metric_p = meta.p_values(found.human_segments), meta.p_values(found.metric_segments)
    outliers = meta.outliers(found.human)
    kept = np.ix_(~outliers, ~outliers)
    return {
        "systems": points(found),
        "system": meta.system_level(found.human, found.metric, human_p, metric_p),
        "system_without_outliers": meta.system_level(
            found.human[~outliers], found.metric[~outliers], human_p[kept], metric_p[kept]
        ),
        "segment": meta.segment_level(found.human_segments, found.metric_segments),
        "disagreements": _disagreements(found, human_p),
    }


def points(found: Paired) -> list[Row]:
    """Each system's two scores on their own scales, the raters' best first."""
    outliers = meta.outliers(found.human)
    return [
        {
            "name": found.names[index],
            "human": float(found.human_sign * found.human[index]),
            "metric": float(found.metric_sign * found.metric[index]),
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
            "p": plain(human_p[a, b]),
        }
        for a, b in combinations(np.argsort(-found.human), 2)
        if found.human[a] > found.human[b] and found.metric[a] < found.metric[b]
    ]
    return sorted(rows, key=lambda row: -row["human_gap"])
