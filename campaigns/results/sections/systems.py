"""The ranking of the systems."""

from functools import partial

from campaigns.results.figures import Estimates, RatedSystem, Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import drawings
from campaigns.results.sections.tables import interval, table_of
from campaigns.results.wording import abridged
from mtcore.display.charts import Chart
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table


def add_systems(results: Results, rating_set: RatingSet, estimates: Estimates) -> None:
    figures = results.figures
    figures.systems, figures.pairs = estimates.systems, estimates.pairs
    figures.conclusion, figures.ranked_by = estimates.conclusion, estimates.ranked_by
    figures.flagged = int(rating_set.ratings.flagged.sum())
    results.methods.append(estimates.methods)
    results.warnings += estimates.warnings
    if lacking := abridged(system.name for system in estimates.systems if system.low is None):
        warning = f"Too few segments or documents are rated for an interval: {lacking}."
        results.warnings.append(warning)
    chart, table = _chart(rating_set, estimates), _table(rating_set, estimates)
    results.sections.append(Section("systems", "Systems", parts=[chart, table]))


def _chart(rating_set: RatingSet, estimates: Estimates) -> Chart:
    protocol, key = rating_set.protocol, estimates.ranked_by
    name = {"z": "z-score", "strength": "Bradley-Terry strength"}.get(key, protocol.score_heading)
    shown = ("mean", "low", "high") if key == "mean" else (key, f"{key}_low", f"{key}_high")
    rows = [(s.name, *(getattr(s, field) for field in shown), s.cluster) for s in estimates.systems]
    better = "higher" if key == "strength" or protocol.higher_is_better else "lower"
    return Chart(
        "intervals",
        "Systems",
        f"{name} of each system, with its interval and cluster. The table below has the figures.",
        partial(drawings.intervals, rows, f"{name} with {estimates.interval} ({better} is better)"),
        size=(8, 0.8 + 0.3 * len(rows)),
        note="Intervals can overlap although a paired test tells two systems apart.",
    )


def _table(rating_set: RatingSet, estimates: Estimates) -> Table:
    protocol, systems = rating_set.protocol, estimates.systems
    arrow = "↑" if protocol.higher_is_better else "↓"
    digits = 1 if protocol.is_bounded and rating_set.settings.scale.span >= 50 else 2
    columns = {
        "name": Column("System"),
        "cluster": Column("Cluster", "count"),
        "mean": Column(f"{protocol.score_heading} {arrow}", "number", digits),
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
    if systems[0].strength is not None:
        note += " Strength is the log-odds of beating an average system."
    table = table_of("systems", "Ranking", columns, (_row(s, digits) for s in systems), note)
    table.most_shown = len(systems)
    table.rules = [i for i in range(1, len(systems)) if systems[i].cluster > systems[i - 1].cluster]
    return table


def _row(system: RatedSystem, digits: int) -> dict[str, object]:
    ranks = interval(system.rank_low, system.rank_high, 0)
    if ranks and system.rank_low == system.rank_high:
        ranks = f"{system.rank_low:.0f}"
    return vars(system) | {
        "range": None if system.mean is None else interval(system.low, system.high, digits),
        "z_range": interval(system.z_low, system.z_high, 3),
        "strength_range": interval(system.strength_low, system.strength_high),
        "ranks": ranks,
    }
