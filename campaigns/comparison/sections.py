"""The cards of the pages Compare and Style."""

from dataclasses import replace
from functools import partial
from urllib.parse import urlencode

from campaigns.comparison import charts, figures
from campaigns.comparison.browser import ANY_CHECK
from campaigns.comparison.comparison import Comparison
from campaigns.results.stats.bins import BINS
from campaigns.results.wording import abridged, listed
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table
from mtcore.metrics import metrics as built_in
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import paired_test_name
from mtcore.metrics.ranking import on_same_segments
from mtcore.metrics.significance import RESAMPLES
from mtcore.scoring.verdict_table import verdict_table

_ALL_ROWS = 200
_MOST_REMARKS = 2  # More would push the chart out of sight.

_Cells = tuple[Column, dict[str, float | None]]  # A table's column, and its cells by system.


def column_of(metric: Metric, label: str = "") -> Column:
    arrow = "↑" if metric.higher_is_better else "↓"
    name = metric.name if metric.is_style else f"{metric.name} {arrow}"
    return Column(label or name, "number", metric.digits)


def _ranking(comparison: Comparison, metric: Metric) -> Section | None:
    if not comparison.best_first:
        return Section("ranking", metric.name, f"No chosen system has {metric.name} here.")
    parts: list[Part] = [_ranking_table(comparison, metric)]
    if any(score is not None for score in comparison.best_first.values()):
        parts.insert(0, _ranking_chart(comparison, metric))
    remarks = figures.remarks(comparison, metric)
    if len(remarks) <= _MOST_REMARKS:
        return Section("ranking", metric.name, " ".join(remarks), parts)
    scored = [own.covered[comparison.mask] for own in comparison.measured(metric).values()]
    missing, total = sum(int((~each).sum()) for each in scored), sum(map(len, scored))
    text = f"There is no score for {missing:,} of the {total:,} translations." if missing else ""
    title = f"{len(remarks)} notes on missing or partial scores"
    columns, rows = [Column("Note", "prose")], [[remark] for remark in remarks]
    parts.append(Table("ranking-notes", title, columns, rows, most_shown=_ALL_ROWS, folded=True))
    return Section("ranking", metric.name, text, parts)


def _ranking_chart(comparison: Comparison, metric: Metric) -> Chart:
    """Its bars are the verdicts' intervals, so that it cannot contradict the conclusion."""
    scores = {name: score for name, score in comparison.best_first.items() if score is not None}
    first = next(iter(scores))
    pairs = [pair for pair in comparison.pairs if pair.a == first]
    axis, note = column_of(metric).label, f"{comparison.scope} {metric.about}".strip()
    if not on_same_segments(comparison.measured(metric), comparison.mask):
        axis = f"Adjusted {axis}"
        note += " The systems have different segments, and are placed by those that they share."
    if pairs:
        note += f" A system whose bar reaches the dashed line cannot be told apart from {first}."
    return Chart(
        "ranking-chart",
        metric.name,
        f"{metric.name} of each system. The tables below have the figures.",
        partial(charts.draw_ranking, scores, pairs, axis),
        size=(7, 1.2 + 0.26 * len(scores)),
        note=note,
    )


def _ranking_table(comparison: Comparison, metric: Metric) -> Table:
    scores = figures.system_scores(comparison, metric)
    columns = [column_of(metric), column_of(metric, "From"), column_of(metric, "To")]
    columns = [Column("System"), *columns, Column("Segments", "count")]
    is_even = on_same_segments(comparison.measured(metric), comparison.mask)
    rows = []
    for name, adjusted in comparison.best_first.items():
        own = scores[name]
        row = [name, own.score, own.low, own.high, own.segments]
        rows.append(row if is_even else [*row, adjusted])
    note = (
        f"Each 95% interval is of one system’s score on this test set, from {RESAMPLES:,} "
        "resamples of its segments. It is for quoting that score, and does not compare systems. "
    )
    return Table(
        "ranking-table",
        f"{metric.name} with intervals",
        columns if is_even else [*columns, column_of(metric, "Adjusted")],
        rows,
        note=note + _signatures(comparison, comparison.measured(metric)),
        most_shown=_ALL_ROWS,
        folded=True,
    )


def _everything(comparison: Comparison, chosen: Metric) -> Section | None:
    metrics = [m for m in comparison.contents.metrics.values() if m.is_style == chosen.is_style]
    if comparison.human and not chosen.is_style:
        metrics.append(comparison.human.metric)
    scores = [(column_of(metric), comparison.scores(metric)) for metric in metrics]
    names = [name for name in _order(comparison) if any(name in cells for _, cells in scores)]
    title = "All style metrics" if chosen.is_style else "All metrics"
    arrows = "" if chosen.is_style else " ↑ Higher is better. ↓ Lower is better."
    note = f"{comparison.scope}{arrows}{_partial_note(comparison, metrics)}"
    table = _by_system("all-scores", title, names, scores, note)
    about = Table(
        "all-signatures",
        "What each one measures, and its signature",
        [Column("Metric"), Column("Measures", "prose"), Column("Signature", "prose")],
        [
            [m.name, m.about or "Computed elsewhere.", _signatures(comparison, found)]
            for m in metrics
            if m.key in comparison.contents.metrics and (found := comparison.measured(m))
        ],
        folded=True,
    )
    return Section("all", title, parts=[table, about])


def _signatures(comparison: Comparison, measured: dict[str, Measurement]) -> str:
    return " ".join(dict.fromkeys(own.signature_on(comparison.mask) for own in measured.values()))


def _by_system(key: str, title: str, names: list[str], scores: list[_Cells], note: str) -> Table:
    columns = [Column("System"), *(column for column, _ in scores)]
    rows = [[name, *(cells.get(name) for _, cells in scores)] for name in names]
    return Table(key, title, columns, rows, note, most_shown=_ALL_ROWS)


def _partial_note(comparison: Comparison, metrics: list[Metric]) -> str:
    uneven = [
        m.name for m in metrics if not on_same_segments(comparison.measured(m), comparison.mask)
    ]
    if not uneven:
        return ""
    return (
        f" Under {abridged(uneven)}, the systems were scored on different segments, so a "
        "difference may come from the segments."
    )


def _checks(comparison: Comparison, metric: Metric) -> Section | None:
    if metric.is_style or not (failures := comparison.failures):
        return None
    counts: list[_Cells] = [
        (Column(built_in()[key].name, "count"), {name: each.failed for name, each in own.items()})
        for key, own in failures.items()
    ]
    failed = {name for _, cells in counts for name, number in cells.items() if number}
    if not failed:
        checks = listed([column.label.lower() for column, _ in counts])
        return Section("checks", "Checks", f"No segment fails the check of {checks}.")
    names = [name for name in _order(comparison) if any(name in cells for _, cells in counts)]
    note = f"{comparison.chosen_segments}."
    table = _by_system("checks-failed", "Segments that fail", names, counts, note)
    shown = failed if len(failed) > 1 else {*failed, *[n for n in names if n not in failed][:1]}
    outputs = [output.pk for output in comparison.outputs if str(output) in shown]
    query = urlencode({"findings": ANY_CHECK, "outputs": outputs}, doseq=True)
    link = ("See the segments that fail", f"../side-by-side/?{query}")
    return Section("checks", "Checks", parts=[table], link=link)


def _pairs(comparison: Comparison, metric: Metric) -> Section | None:
    if not (pairs := comparison.pairs):
        return None
    verdicts = verdict_table("pairs-table", metric, pairs)
    verdicts.most_shown, verdicts.folded = _ALL_ROWS, len(pairs) > 10
    columns = [Column("A"), Column("B"), Column("Segments", "count")]
    columns += [column_of(metric, "From"), column_of(metric, "To")]
    columns += [Column("p, Holm-corrected", "p"), Column("p, uncorrected", "p")]
    test = paired_test_name(comparison.test, len(comparison.best_first))
    here = Table(
        "pairs-test-set",
        "The tests on this test set",
        columns,
        [[p.a, p.b, p.segments, p.test_set_low, p.test_set_high, p.test_set_p, p.p] for p in pairs],
        note=f"The uncorrected p is the one that papers usually give: two-sided, by {test}. It "
        "allows neither for documents nor for the number of pairs.",
        most_shown=_ALL_ROWS,
        folded=True,
    )
    apart = sum(pair.on_this_test_set for pair in pairs)
    text = f"{apart:,} of {len(pairs):,} pairs differ in {metric.name}"
    if any(pair.documents for pair in pairs):
        confirmed = sum(pair.confirmed for pair in pairs)
        text += f" on this test set, and {confirmed:,} on new documents like these"
    return Section("pairs", "Significance", f"{text}." if len(pairs) > 1 else "", [verdicts, here])


def _parts(comparison: Comparison, metric: Metric) -> Section | None:
    overall = comparison.scores(metric)
    found = figures.breakdowns(comparison, metric)
    # A single part would only repeat the overall score.
    found = {kind: parts if len(parts) > 1 else [] for kind, parts in found.items()}
    names = [name for name in _order(comparison) if name in overall]
    against = [replace(part, label=f"Against {part.label}") for part in found["reference"]]
    first = by_origin_and_reference(bool(found["origlang"]), bool(against))
    tables: list[Part] = []
    for key, by, parts in (
        ("origin", first, found["origlang"] + against),
        ("domain", "domain", found["domain"]),
        ("length", "length of the source", found["length"]),
    ):
        if not (parts and names):
            continue
        scores = [(column_of(metric, "Overall"), overall)]
        scores += [(column_of(metric, part.label), part.scores) for part in parts]
        if key == "origin" and (human := comparison.human):
            scores.append((column_of(human.metric), comparison.scores(human.metric)))
        sizes = "; ".join(f"{part.label} {part.segments:,}" for part in parts)
        note = f"{comparison.scope} Segments: {sizes}.{_partial_note(comparison, [metric])}"
        table = _by_system(f"parts-{key}", f"{metric.name} by {by}", names, scores, note)
        table.folded = bool(tables) and len(names) > 6
        tables.append(table)
    return Section("parts", "Parts of the test set", parts=tables) if tables else None


def by_origin_and_reference(by_origin: bool, by_reference: bool) -> str:
    """What a table's columns are split by, for its title."""
    if by_origin:
        return "original language and reference" if by_reference else "original language"
    return "reference" if by_reference else ""


def _adequacy(comparison: Comparison, metric: Metric) -> Section | None:
    found = figures.by_adequacy(comparison, metric)
    human = comparison.human
    if not (found and human):
        return None
    order = _order(comparison)
    systems = sorted(found.systems, key=lambda row: order.index(row.name))
    rows = [[row.name, *row.shares.values(), row.segments] for row in systems]
    medium, high = (f"{edge:.3g}" for edge in human.edges)
    note = f"{comparison.scope} {human.metric.name} in {comparison.campaign}: medium begins at "
    note += f"{medium} and high at {high}."
    where = "Each system is scored on its own segments of a bin."
    if both := found.both:
        rows.append(["Both", *both.shares.values(), both.segments])
        note += " “Both” is where the two fall in the same bin."
        counts = "{low:,} low, {medium:,} medium and {high:,} high".format(**both.counts)
        where = f"Bins hold the segments in “Both”: {counts}."
    shares = Table(
        "adequacy-shares",
        "Segments in each adequacy bin",
        [Column("System"), *(Column(b.title(), "percent") for b in BINS), Column("Rated", "count")],
        rows,
        note=note,
        rules=[2] if both else [],
    )
    scores = Table(
        "adequacy-scores",
        f"{metric.name} by adequacy",
        [Column("System"), *(column_of(metric, bin.title()) for bin in ("overall", *BINS))],
        [[row.name, *row.scores.values()] for row in systems],
        note=f"{comparison.scope} {where}",
    )
    hint = "Choose exactly two systems to compare them where raters found both equally adequate."
    return Section("adequacy", "At equal adequacy", "" if both else hint, [shares, scores])


def _order(comparison: Comparison) -> list[str]:
    return list(dict.fromkeys([*comparison.best_first, *comparison.names]))


SECTIONS = {
    "ranking": _ranking,
    "checks": _checks,
    "all": _everything,
    "pairs": _pairs,
    "parts": _parts,
    "adequacy": _adequacy,
}
"""A part's key begins with its section's, so a download builds only that one."""
