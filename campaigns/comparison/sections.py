"""The cards of the pages Compare and Style."""

from collections.abc import Callable
from functools import partial
from itertools import compress

from campaigns.comparison import figures
from campaigns.comparison.base import Comparison
from campaigns.comparison.charts import draw_scores
from campaigns.comparison.figures import BINS, Row
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table
from mtcore.metrics.base import Metric
from mtcore.metrics.significance import RESAMPLES, TESTS, TRIALS

_ALL_ROWS = 200


def column_of(metric: Metric, label: str = "") -> Column:
    arrow = "" if metric.is_style else " ↑" if metric.higher_is_better else " ↓"
    return Column(label or f"{metric.name}{arrow}", "number", metric.digits)


def _ranking(comparison: Comparison, metric: Metric) -> Section | None:
    rows = [row for row in figures.ranked(comparison, metric) if row["score"] is not None]
    if not rows:
        return Section("ranking", metric.name, f"No chosen system has {metric.name} here.")
    column = column_of(metric)
    note = f"{comparison.scope} {metric.about}"
    note += _partial_note(comparison, [row["name"] for row in rows])
    if any(row["low"] is not None for row in rows):
        note += f" Intervals are 95%, from {RESAMPLES:,} resamples of the segments."
    chart = Chart(
        "ranking-chart",
        metric.name,
        f"{metric.name} of each system. The table below has the figures.",
        partial(draw_scores, rows, column.label),
        size=(7, 0.9 + 0.26 * len(rows)),
        note=note,
    )
    columns = [column, column_of(metric, "From"), column_of(metric, "To")]
    table = Table(
        "ranking-table",
        f"{metric.name} with intervals",
        [Column("System"), *columns, Column("Segments", "count")],
        [[row[key] for key in ("name", "score", "low", "high", "segments")] for row in rows],
        note=" ".join(dict.fromkeys(row["signature"] for row in rows)),
        most_shown=_ALL_ROWS,
        folded=len(rows) > 6,
    )
    return Section("ranking", metric.name, parts=[chart, table])


def _everything(comparison: Comparison, chosen: Metric) -> Section | None:
    metrics = [m for m in comparison.material.metrics.values() if m.is_style == chosen.is_style]
    if comparison.people and not chosen.is_style:
        metrics.append(comparison.people.metric)
    scores = [
        {name: found.score(comparison.mask) for name, found in comparison.measured(m).items()}
        for m in metrics
    ]
    names = [n for n in _order(comparison) if any(n in column for column in scores)]
    title = "All style metrics" if chosen.is_style else "All metrics"
    arrows = "" if chosen.is_style else " ↑ Higher is better. ↓ Lower is better."
    table = Table(
        "all-scores",
        title,
        [Column("System"), *map(column_of, metrics)],
        [[name, *(column.get(name) for column in scores)] for name in names],
        note=f"{comparison.scope}{arrows}{_partial_note(comparison, names)}",
        most_shown=_ALL_ROWS,
    )
    about = Table(
        "all-signatures",
        "What each one measures, and its signature",
        [Column("Metric"), Column("Measures", "prose"), Column("Signature", "prose")],
        [
            [m.name, m.about or "Computed elsewhere.", next(iter(found.values())).signature]
            for m in metrics
            if m.key in comparison.material.metrics and (found := comparison.measured(m))
        ],
        folded=True,
    )
    return Section("all", title, parts=[table, about])


def _partial_note(comparison: Comparison, names: list[str]) -> str:
    size, notes = comparison.material.testset.size, []
    for output in comparison.outputs:
        if output.coverage < size and str(output) in names:
            covered = sum(text is not None for text in compress(output.texts, comparison.mask))
            if covered < comparison.mask.sum():
                notes.append(f" {output} covers only {covered:,} of these segments.")
    return "".join(notes)


def _pairs(comparison: Comparison, metric: Metric) -> Section | None:
    if not (pairs := comparison.pairs):
        return None
    apart = sum(pair["p"] < 0.05 for pair in pairs)
    columns = [Column("A"), Column("B"), column_of(metric, "A − B")]
    columns += [Column("p", "p"), Column("p, Holm-corrected", "p")]
    table = Table(
        "pairs-table",
        "Every pair",
        columns,
        [[pair[key] for key in ("a", "b", "difference", "p", "p_holm")] for pair in pairs],
        note=f"Two-sided {TESTS[comparison.test]} with {TRIALS:,} trials, on the segments that "
        "both systems have. With many pairs, trust the corrected value.",
        most_shown=_ALL_ROWS,
        folded=len(pairs) > 10,
    )
    text = f"{apart} of {len(pairs)} pairs differ in {metric.name} at p < 0.05."
    return Section("pairs", "Significance", text if len(pairs) > 1 else "", [table])


def _parts(comparison: Comparison, metric: Metric) -> Section | None:
    found, measured = figures.breakdowns(comparison, metric), comparison.measured(metric)
    # One part is the whole again.
    found = {kind: parts if len(parts) > 1 else [] for kind, parts in found.items()}
    names = [name for name in _order(comparison) if name in measured]
    overall = {name: measured[name].score(comparison.mask) for name in names}
    against = [part | {"label": f"Against {part['label']}"} for part in found["reference"]]
    first = by_origin_and_reference(bool(found["origlang"]), bool(against))
    tables: list[Part] = []
    for key, by, parts in (
        ("origin", first, found["origlang"] + against),
        ("domain", "domain", found["domain"]),
        ("length", "length of the source", found["length"]),
    ):
        if not (parts and names):
            continue
        columns = [column_of(metric, part["label"]) for part in parts]
        values = [overall, *(part["scores"] for part in parts)]
        if key == "origin" and comparison.people:
            human = comparison.measured(comparison.people.metric)
            columns.append(column_of(comparison.people.metric))
            values.append({name: rated.score(comparison.mask) for name, rated in human.items()})
        sizes = "; ".join(f"{part['label']} {part['segments']:,}" for part in parts)
        tables.append(
            Table(
                f"parts-{key}",
                f"{metric.name} by {by}",
                [Column("System"), column_of(metric, "Overall"), *columns],
                [[name, *(column.get(name) for column in values)] for name in names],
                note=f"{comparison.scope} Segments: {sizes}.",
                most_shown=_ALL_ROWS,
                folded=bool(tables) and len(names) > 6,
            )
        )
    return Section("parts", "Parts of the test set", parts=tables) if tables else None


def by_origin_and_reference(by_origin: bool, by_reference: bool) -> str:
    """What a table's columns are split by, for its title."""
    if by_origin:
        return "original language and reference" if by_reference else "original language"
    return "reference" if by_reference else ""


def _adequacy(comparison: Comparison, metric: Metric) -> Section | None:
    found, people = figures.by_adequacy(comparison, metric), comparison.people
    if not (found and people):
        return None
    place = {name: index for index, name in enumerate(_order(comparison))}
    systems, both = sorted(found["systems"], key=lambda row: place[row["name"]]), found["both"]
    rows: list[Row] = [*systems, both | {"name": "Both"}] if both else systems
    medium, high = (f"{edge:.3g}" for edge in people.edges)
    note = f"{comparison.scope} {people.name} in {comparison.campaign}: medium begins at "
    note += f"{medium} and high at {high}."
    if both:
        note += " “Both” is where the two fall in the same bin."
    shares = Table(
        "adequacy-shares",
        "Segments in each adequacy bin",
        [Column("System"), *(Column(b.title(), "percent") for b in BINS), Column("Rated", "count")],
        [[row["name"], *row["shares"].values(), row["segments"]] for row in rows],
        note=note,
        rules=[2] if both else [],
    )
    where = "Each system is scored on its own segments of a bin."
    if both:
        counts = "{low:,} low, {medium:,} medium and {high:,} high".format(**both["counts"])
        where = f"Bins hold the segments in “Both”: {counts}."
    scores = Table(
        "adequacy-scores",
        f"{metric.name} by adequacy",
        [Column("System"), *(column_of(metric, bin.title()) for bin in ("overall", *BINS))],
        [[row["name"], *row["scores"].values()] for row in systems],
        note=f"{comparison.scope} {where}",
    )
    hint = "Choose exactly two systems to compare them where raters found both equally adequate."
    return Section("adequacy", "At equal adequacy", "" if both else hint, [shares, scores])


def _order(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys([*comparison.best_first, *comparison.names]))


SECTIONS: dict[str, Callable[[Comparison, Metric], Section | None]] = {
    "ranking": _ranking,
    "all": _everything,
    "pairs": _pairs,
    "parts": _parts,
    "adequacy": _adequacy,
}
"""A part's key begins with its section's, so a download builds only that one."""
