"""An evaluation's heat map, its trends and its table of differences."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import partial
from typing import NamedTuple

from django.urls import reverse

from campaigns.evaluations.columns import PairColumn
from campaigns.evaluations.overview import Change, Overview, SystemRow
from mtcore.display.charts import Chart, Figure, Palette, label
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Starred, Table
from mtcore.metrics import metrics
from mtcore.scoring.verdict_table import OFF_CENTRE

_TITLE = "Systems by language"
_SHADES = 3
_PANELS_IN_A_ROW = 4
_MARKS = (
    "↑ is significantly better on this test set and ↓ worse. ↑↑ and ↓↓ also hold for new documents "
    "like these."
)


class Cell(NamedTuple):
    text: str
    mark: str = ""
    shade: str = ""  # A class of static/evaluations.css.
    url: str = ""
    meaning: str = ""  # The mark in words.


@dataclass
class HeatMap(Table):
    """On a page its scores are shaded and lead to their segments. Its downloads are a table's."""

    cells: list[tuple[str, str, list[Cell]]] = field(default_factory=list)  # With name and total.
    headings: list[tuple[str, str]] = field(default_factory=list)  # Of test sets, with their pages.
    baseline: str = ""  # Only a chosen one.

    template = "campaigns/evaluations/heat_map.html"


def sections_of(
    overview: Overview, metric: str, versions: Sequence[Sequence[str]]
) -> list[Section]:
    if not any(column.scores for column in overview.columns):
        return []
    sections = [Section("scores", _TITLE, parts=[_heat_map(overview, metric)])]
    if failures := _failures(overview):
        sections.append(Section("checks", "Checks", parts=[*failures]))
    lines = [[row for name in line if (row := overview.system(name))] for line in versions]
    lines = [line for line in lines if len(line) > 1]
    if charts := [_trend(overview, line, number) for number, line in enumerate(lines, 1)]:
        sections.append(Section("trends", "Versions", parts=[*charts]))
    if any(row.changes for row in overview.systems):
        sections[0].parts.append(_differences(overview))
    return sections


def _heat_map(overview: Overview, metric: str) -> HeatMap:
    columns, systems, baseline = overview.columns, overview.systems, overview.baseline
    measures = {column.measure for column in columns if column.scores}
    headings = [Column("System"), Column("Mean rank", "number", 1)]
    for column in columns:
        text = overview.labels[column.testset.pk]
        if len(measures) > 1 and column.scores:
            text += f" ({column.measure})"
        headings.append(Column(text, "number", column.digits))
    rows, cells = [], []
    for system in systems:
        own = [_score(system, column) for column in columns]
        rows.append([system.name, system.mean_rank, *own])
        shown = [
            _cell(system, column, heading, baseline, metric)
            for column, heading in zip(columns, headings[2:], strict=True)
        ]
        cells.append((system.name, headings[1].show(system.mean_rank), shown))
    directions = {column.higher_is_better for column in columns if column.scores}
    note = ""
    if len(measures) == len(directions) == 1:
        note = f"{measures.pop()}; {'higher' if directions.pop() else 'lower'} is better. "
    if averages := sorted({column.average for column in columns} - {""}):
        note += f"The cells are {' or '.join(averages)}. "
    role = "the baseline" if overview.has_chosen_baseline else "the first system"
    note += f"Marks compare with {role}, {baseline}: {_MARKS}"
    if set(averages) - {"adjusted scores"}:
        note += " The marks allow for the raters’ harshness, so they need not follow the cells."
    if any(row.scores[c.testset.pk] is None for row in systems for c in columns if c.scores):
        note += f" A missing score counts as the last of {len(overview.systems)} places."
    found = HeatMap("scores", _TITLE, headings, rows, note, most_shown=len(rows), cells=cells)
    found.headings = [(h.label, _page_of(c)) for h, c in zip(headings[2:], columns, strict=True)]
    found.baseline = baseline if overview.has_chosen_baseline else ""
    return found


def _failures(overview: Overview) -> list[HeatMap]:
    keys = dict.fromkeys(key for column in overview.columns for key in column.failures)
    tables = [_failures_of(key, overview) for key in keys]
    return [table for table in tables if any(row[1] for row in table.rows)]


def _failures_of(key: str, overview: Overview) -> HeatMap:
    columns = [column for column in overview.columns if key in column.failures]
    labels = [overview.labels[column.testset.pk] for column in columns]
    rows, cells = [], []
    for name in (system.name for system in overview.systems):
        tallies = [column.failures[key].get(name) for column in columns]
        if any(tallies):
            total = sum(tally.failed for tally in tallies if tally)
            rows.append([name, total, *(tally and tally.failed for tally in tallies)])
            cells.append((name, f"{total:,}", [_failed_cell(key, name, c) for c in columns]))
    headings = [Column("System"), *(Column(text, "count") for text in ("All", *labels))]
    title = f"Segments that fail {metrics()[key].name.lower()}"
    found = HeatMap(f"failures-{key}", title, headings, rows, most_shown=len(rows), cells=cells)
    pages = [column.testset.get_absolute_url() for column in columns]
    found.headings = list(zip(labels, pages, strict=True))
    return found


def _failed_cell(key: str, system: str, column: PairColumn) -> Cell:
    if not (tally := column.failures[key].get(system)):
        return Cell("missing", shade="missing")
    if not tally.failed:
        return Cell("0")
    query = {"findings": key, "outputs": column.outputs[system]}
    url = reverse("side-by-side", args=[column.testset.pk], query=query)
    return Cell(f"{tally.failed:,}", shade="worse-2", url=url)


def _page_of(column: PairColumn) -> str:
    if column.campaign:
        return reverse("results", args=[column.campaign.pk])
    return column.testset.get_absolute_url()


def _mark(change: Change | None) -> str:
    if not (change and change.on_this_test_set):
        return ""
    return ("↑" if change.better else "↓") * (2 if change.confirmed else 1)


def verdict(change: Change) -> str:
    if not change.on_this_test_set:
        return "cannot be told apart"
    way = "better" if change.better else "worse"
    return f"{way}, also on new documents" if change.confirmed else f"{way} on this test set"


def _score(system: SystemRow, column: PairColumn) -> float | None:
    score, mark = system.scores[column.testset.pk], _mark(system.changes.get(column.testset.pk))
    return None if score is None else Starred(score, mark and f" {mark}")


def _cell(
    system: SystemRow, column: PairColumn, heading: Column, baseline: str, metric: str
) -> Cell:
    score, change = system.scores[column.testset.pk], system.changes.get(column.testset.pk)
    if score is None:
        return Cell("missing", shade="missing")
    return Cell(
        heading.show(score),
        _mark(change),
        _shade(column, score, baseline, change),
        segments_url(column, system.name, baseline, metric),
        verdict(change) if change else "",
    )


def _shade(column: PairColumn, score: float, baseline: str, change: Change | None) -> str:
    """By the distance from the baseline, as a share of the column's largest.

    A colour never contradicts a mark.
    """
    middle = column.scores.get(baseline)
    if middle is None or score == middle:
        return ""
    widest = max(abs(other - middle) for other in column.scores.values())
    is_ahead = (score > middle) == column.higher_is_better
    if change and change.on_this_test_set and change.better != is_ahead:
        return ""
    side = "better" if is_ahead else "worse"
    return f"{side}-{math.ceil(_SHADES * abs(score - middle) / widest - 1e-9) or 1}"


def segments_url(column: PairColumn, system: str, baseline: str, metric: str) -> str:
    """Empty for imported ratings of a system whose texts the test set lacks."""
    if system not in column.outputs:
        return ""
    outputs = [column.outputs[n] for n in dict.fromkeys([system, baseline]) if n in column.outputs]
    query: dict[str, object] = {"outputs": outputs}
    if column.by_segment:
        query |= {"metric": metric, "sort": "gap"}
    if column.campaign:
        query["campaign"] = column.campaign.pk
    return reverse("side-by-side", args=[column.testset.pk], query=query)


def _differences(overview: Overview) -> Table:
    digits = max(column.digits for column in overview.columns)
    columns = [Column("System"), Column("Test set"), Column("Difference", "number", digits)]
    columns += [
        Column("Interval, new documents", "number", digits, is_range=True),
        Column("Verdict"),
    ]
    columns += [Column("p, this test set", "p"), Column("p, new documents", "p")]
    rows = [
        [
            *(system.name, overview.labels[pk], change.difference),
            None if change.low is None else (change.low, change.high),
            *(verdict(change), change.test_set_p, change.p),
        ]
        for system in overview.systems
        for pk, change in system.changes.items()
    ]
    note = (
        "Each difference is that of the test set’s own analysis, in its own units. The p-values "
        "allow for the number of systems and of test sets, and the intervals for that of systems. "
        f"{OFF_CENTRE.replace('A − B', 'the difference')}"
    )
    title = f"Differences from {overview.baseline}"
    return Table("differences", title, columns, rows, note, folded=True)


Panel = tuple[str, list[float | None]]  # A title, and a score for each version.


def _trend(overview: Overview, versions: list[SystemRow], number: int) -> Chart:
    panels = [
        (overview.labels[column.testset.pk], [row.scores[column.testset.pk] for row in versions])
        for column in overview.columns
        if column.scores
    ]
    names = [row.name for row in versions]
    across = min(len(panels), _PANELS_IN_A_ROW)
    size = (max(2.6 * across, 4.5), 0.7 + 1.7 * math.ceil(len(panels) / across))
    title = f"From {names[0]} to {names[-1]}"
    alt = "Each language’s score by version. The table above has the figures."
    are_alike = len({column.measure for column in overview.columns if column.scores}) == 1
    note = "Each language has an axis of its own. A gap is a version without a score."
    if are_alike:
        note += " The axes span the same number of points, so slopes can be compared."
    draw = partial(_draw_trend, names, panels, are_alike)
    return Chart(f"trend-{number}", title, alt, draw, size, note)


def _draw_trend(
    names: list[str], panels: list[Panel], same_span: bool, figure: Figure, palette: Palette
) -> None:
    across = min(len(panels), _PANELS_IN_A_ROW)
    grid = figure.subplots(math.ceil(len(panels) / across), across, squeeze=False).ravel()
    for axes in grid[len(panels) :]:
        axes.set_visible(False)
    for place, (axes, (title, scores)) in enumerate(zip(grid, panels, strict=False)):
        values = [math.nan if score is None else score for score in scores]
        axes.plot(range(len(names)), values, "o-", color=palette.accent, markersize=4)
        axes.set_title(label(title), fontsize=10)
        is_lowest = place >= len(panels) - across
        ticks = [label(name, 18) if is_lowest else "" for name in names]
        axes.set_xticks(range(len(names)), ticks, size=8, rotation=30, ha="right")
        axes.set_xlim(-0.4, len(names) - 0.6)
        axes.margins(y=0.2)
        axes.locator_params(axis="y", nbins=4)
        axes.tick_params(axis="y", labelsize=8)
        axes.grid(axis="y")
    if same_span:
        limits = [axes.get_ylim() for axes in grid[: len(panels)]]
        reach = max(high - low for low, high in limits) / 2
        for axes, (low, high) in zip(grid, limits, strict=False):
            axes.set_ylim((low + high) / 2 - reach, (low + high) / 2 + reach)
