"""The section that sets each two systems against each other."""

from functools import partial
from typing import Any

from campaigns.protocols.measure import Measure
from campaigns.results.base import Estimates
from campaigns.results.conclusion import Pair, verdict
from campaigns.results.sections import drawings
from campaigns.results.sections.systems import span, table_of
from campaigns.results.stats.significance import is_significant
from campaigns.results.words import number, p_value
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_MOST_BARS = 6
_LARGEST_MATRIX = 24


def pairs_section(estimates: Estimates, measure: Measure) -> Section:
    pairs = estimates.pairs
    parts: list[Part] = []
    bars = [(p["a"], p["b"], p["better"], p["same"], p["worse"]) for p in pairs if _judged(p)]
    if bars and len(pairs) <= _MOST_BARS:
        alt = "For each two systems, how often each was better, and how often they were the same."
        size = (8, 0.5 + 0.45 * len(bars))
        parts.append(
            Chart("shares", "Better, same, worse", alt, partial(drawings.shares, bars), size)
        )
    if len(estimates.systems) > 2:
        parts += _matrix(estimates, measure)
    return Section("pairs", "Head to head", parts=[*parts, _tests(estimates)])


def position_sentence(position: dict[str, Any] | None) -> str:
    if position is None:
        return "Too few screens have changed sides to tell whether raters favour a position."
    counts = (
        f"the earlier (left) text won on {position['first']:,} screens and the later (right) one "
        f"on {position['second']:,}"
    )
    test = "" if position["p"] is None else f" ({p_value(position['p'])})"
    if is_significant(position["p"]):
        return f"Raters favour a position: {counts}{test}. Positions rotate, so no system gains."
    return f"Raters show no preference for a position: {counts}{test}."


def _judged(pair: Pair) -> int:
    return sum(pair.get(key) or 0 for key in ("better", "same", "worse"))


def _tests(estimates: Estimates) -> Table:
    rows = [
        pair
        | {
            f"{k}_share": pair[k] / _judged(pair)
            for k in ("better", "same", "worse")
            if _judged(pair)
        }
        | {"range": span(pair, "low", "high", 2), "verdict": verdict(pair) or "undecided"}
        | {"p_segments": pair.get("by_segment", {}).get("p"), "judged": _judged(pair) or None}
        for pair in estimates.pairs
    ]
    columns = {
        "a": Column("A"),
        "b": Column("B"),
        "verdict": Column("Better"),
        "difference": Column("A − B in z" if estimates.ranked_by == "z" else "A − B", "number"),
        "range": Column(estimates.interval, "number"),
        "p": Column("p", "p"),
        "p_segments": Column("p by segment", "p"),
        "p_holm": Column("Strict p", "p"),
        "better_share": Column("A better", "percent", 0),
        "same_share": Column("Same", "percent", 0),
        "worse_share": Column("A worse", "percent", 0),
        "judged": Column("n", "count"),
    }
    folded = len(rows) > _MOST_BARS
    options = {"note": estimates.note, "folded": folded, "most_shown": 200}
    return table_of("pairs", "Tests of each pair", columns, rows, **options)


def _matrix(estimates: Estimates, measure: Measure) -> list[Part]:
    names = [system["name"] for system in estimates.systems]
    by_score = any(pair.get("difference") is not None for pair in estimates.pairs)
    leads: dict[tuple[str, str], float] = {}
    texts: dict[tuple[str, str], str] = {}
    for pair in estimates.pairs:
        if (lead := _lead(pair, by_score)) is None:
            continue
        for row, column, value in ((pair["a"], pair["b"], lead), (pair["b"], pair["a"], -lead)):
            leads[row, column] = value * (measure.sign if by_score else 1)
            shown = number(value, 2 if abs(value) < 10 else 0) if by_score else f"{0.5 + value:.0%}"
            mark = "**" if pair.get("confirmed") == row else "*" * (pair["winner"] == row)
            texts[row, column] = shown + mark
    largest = max(map(abs, leads.values()), default=0) or 1
    shades = {cell: value / largest for cell, value in leads.items()}
    unit = "z-score" if estimates.ranked_by == "z" else measure.heading.lower()
    note = (
        f"The row’s {unit} less the column’s."
        if by_score
        else "The row’s share of its untied comparisons with the column."
    ) + " * The row is significantly better."
    if any("confirmed" in pair for pair in estimates.pairs):
        note += " ** It is better by the strict test."
    top = names[:_LARGEST_MATRIX]
    shading = [[shades.get((a, b)) for b in top] for a in top]
    labels = [[texts.get((a, b)) for b in top] for a in top]
    chart = Chart(
        "head-to-head",
        "Each against each",
        "A matrix of each system against each other. The table below has the figures.",
        partial(drawings.matrix, top, shading, labels),
        size=(min(3 + 0.7 * len(top), 10.5), min(1.4 + 0.36 * len(top), 9)),
        note=note + f" The best {len(top)} systems." * (top != names),
    )
    columns = [Column("System"), *(Column(name, "number") for name in names)]
    cells = [[a, *(texts.get((a, b)) for b in names)] for a in names]
    return [chart, Table("matrix", "The matrix as a table", columns, cells, note, folded=True)]


def _lead(pair: Pair, by_score: bool) -> float | None:
    if by_score:
        return pair.get("difference")
    untied = (pair.get("better") or 0) + (pair.get("worse") or 0)
    return pair["better"] / untied - 0.5 if untied else None
