"""The sections on the systems: their ranking, and how their scores are spread."""

from collections.abc import Mapping, Sequence
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.protocols.settings import Scale
from campaigns.results.base import Estimates
from campaigns.results.sections import drawings
from campaigns.results.words import number
from mtcore.display.charts import Chart
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_MOST_BARS = 21


def systems_section(estimates: Estimates, measure: Measure, scale: Scale) -> Section:
    systems, key = estimates.systems, estimates.ranked_by
    arrow = "↑" if measure.sign > 0 else "↓"
    digits = 1 if measure.bounded and scale.high - scale.low >= 50 else 2
    rows = [
        system
        | {"range": span(system, "low", "high", digits, when="mean")}
        | {"z_range": span(system, "z_low", "z_high", 3), "ranks": _ranks(system)}
        | {"strength_range": span(system, "strength_low", "strength_high", 2)}
        for system in systems
    ]
    columns = {
        "name": Column("System"),
        "cluster": Column("Cluster", "count"),
        "mean": Column(f"{measure.heading} {arrow}", "number", digits),
        "range": Column(estimates.interval, "number"),
        "z": Column(f"z {arrow}", "number", 3),
        "z_range": Column(f"{estimates.interval} of z", "number"),
        "expected_wins": Column("Expected wins ↑", "number", 3),
        "strength": Column("Strength ↑", "number"),
        "strength_range": Column(f"{estimates.interval} of strength", "number"),
        "ranks": Column("Rank", "number"),
        "n": Column("Ratings", "count"),
        "segments": Column("Segments", "count"),
    }
    note = "A line separates clusters: the system just above it beats all those below."
    if "strength" in systems[0]:
        note += " Strength is the log-odds of beating an average system."
    table = table_of("systems", "Ranking", columns, rows, note=note, most_shown=len(rows))
    table.rules = [i for i in range(1, len(rows)) if rows[i]["cluster"] != rows[i - 1]["cluster"]]
    axis = {"z": "z-score", "strength": "Bradley-Terry strength"}.get(key, measure.heading)
    ends = ("low", "high") if key == "mean" else (f"{key}_low", f"{key}_high")
    points = [
        (s["name"], s.get(key), s.get(ends[0]), s.get(ends[1]), s["cluster"]) for s in systems
    ]
    better = "higher" if key == "strength" or measure.sign > 0 else "lower"
    chart = Chart(
        "intervals",
        "Systems",
        f"{axis} of each system, with its interval and cluster. The table below has the figures.",
        partial(
            drawings.intervals, points, f"{axis} with {estimates.interval} ({better} is better)"
        ),
        size=(8, 0.8 + 0.3 * len(systems)),
        note="Intervals can overlap although a paired test tells two systems apart.",
    )
    return Section("systems", "Systems", parts=[chart, table])


def distributions_section(
    ratings: pd.DataFrame, order: Sequence[str], measure: Measure, scale: Scale
) -> Section:
    edges = score_edges(ratings.score, measure, scale, _MOST_BARS)
    scores = ratings.score.clip(edges[0], edges[-1]).groupby(ratings.system)
    heights = {name: (np.histogram(own, edges)[0] / len(own)).tolist() for name, own in scores}
    rows = [(name, heights[name]) for name in order if name in heights]
    chart = Chart(
        "distributions",
        "Score distributions",
        "A histogram of the scores of each system.",
        partial(
            drawings.distributions,
            rows,
            edges.tolist(),
            "Score" if measure.bounded else measure.heading,
        ),
        size=(8, 0.8 + (0.7 if len(rows) < 5 else 0.4) * len(rows)),
        note="The share of each system’s ratings at each score."
        + " The last bar holds all higher ones." * bool(ratings.score.max() > edges[-1]),
    )
    return Section("distributions", "Score distributions", parts=[chart])


def score_edges(scores: pd.Series, measure: Measure, scale: Scale, most: int) -> np.ndarray:
    """A bin for each point of a short scale, and up to `most` equal bins on a long one."""
    low, high = scale.low, scale.high
    if not measure.bounded:
        low = int(np.floor(scores.min()))
        high = max(int(np.ceil(scores.quantile(0.99))), low + 1)
    if high - low < most:
        return np.arange(low, high + 2) - 0.5
    return np.linspace(low, high, most)


def table_of(
    key: str,
    title: str,
    columns: Mapping[str, Column],
    rows: Sequence[Mapping[str, Any]],
    **options: Any,
) -> Table:
    """A table of the columns that some row has a value for."""
    used = [name for name in columns if any(row.get(name) is not None for row in rows)]
    cells = [[row.get(name) for name in used] for row in rows]
    return Table(key, title, [columns[name] for name in used], cells, **options)


def span(row: Mapping[str, Any], low: str, high: str, digits: int, when: str = "") -> str | None:
    if any(row.get(key) is None for key in (low, high, when or low)):
        return None
    return f"{number(row[low], digits)} to {number(row[high], digits)}"


def _ranks(system: Mapping[str, Any]) -> str | None:
    best, worst = system.get("rank_low"), system.get("rank_high")
    if best is None or worst is None:
        return None
    return f"{best:.0f}" if best == worst else f"{best:.0f} to {worst:.0f}"
