"""The charts of the standard analysis. Each function gets its data, then a figure to draw on."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

from mtcore.display.charts import Palette, label

if TYPE_CHECKING:
    from matplotlib.figure import Figure

Grid = Sequence[Sequence[Any]]


def intervals(
    rows: Sequence[tuple[str, Any, Any, Any, int]], axis: str, figure: "Figure", palette: Palette
) -> None:
    """A row is a name, an estimate, the ends of its interval and a cluster."""
    axes = figure.subplots()
    for place, (_, value, low, high, cluster) in enumerate(rows):
        if low is not None and high is not None:
            axes.plot([low, high], [place, place], color=palette.accent, linewidth=2)
        if value is not None:
            axes.plot(value, place, "o", color=palette.accent, markeredgecolor=palette.card)
        if place == 0 or cluster != rows[place - 1][4]:
            members = sum(row[4] == cluster for row in rows)
            if cluster % 2:
                top = place - 0.5
                axes.axhspan(top, top + members, color=palette.tint, linewidth=0, zorder=0)
            where: dict[str, Any] = {"transform": axes.get_yaxis_transform(), "va": "center"}
            middle = place + (members - 1) / 2
            axes.text(1.015, middle, f"Cluster {cluster}", color=palette.soft, size=9, **where)
    _name_rows(axes, [row[0] for row in rows])
    axes.set_xlabel(axis)
    axes.grid(axis="x")


def matrix(
    names: Sequence[str], values: Grid, texts: Grid, figure: "Figure", palette: Palette
) -> None:
    """`values` run from -1 to 1, and are `None` where a cell is empty."""
    axes = figure.subplots()
    _cells(axes, values, palette, lowest=-1)
    for row, line in enumerate(texts):
        for column, text in enumerate(line):
            if text:
                size = 9 if len(names) <= 10 else 7
                axes.text(column, row, text, ha="center", va="center", size=size)
    _name_rows(axes, names)
    axes.set_xticks(range(len(names)), map(label, names), rotation=40, ha="left")
    axes.tick_params(labeltop=True, labelbottom=False, length=0)
    for text in axes.get_xticklabels():
        text.set(rotation=40, rotation_mode="anchor", ha="left")
    axes.spines[:].set_visible(False)


def shares(
    rows: Sequence[tuple[str, str, int, int, int]], figure: "Figure", palette: Palette
) -> None:
    """A row is two names, and how often the first was better, the same and worse."""
    axes = figure.subplots()
    looks = [(palette.series[0], palette.card), (palette.line, palette.ink)]
    looks.append((palette.series[1], palette.card))
    for place, (_, _, *counts) in enumerate(rows):
        start = 0.0
        for part, (fill, ink) in zip(counts, looks, strict=True):
            width = part / sum(counts)
            axes.barh(place, width, left=start, height=0.7, color=fill, edgecolor=palette.card)
            if width >= 0.07:
                axes.text(
                    start + width / 2, place, f"{width:.0%}", color=ink, ha="center", va="center"
                )
            start += width
    _name_rows(axes, [row[0] for row in rows])
    right = axes.secondary_yaxis("right")
    right.set_yticks(range(len(rows)), [label(row[1]) for row in rows])
    axes.set_xticks([0.12, 0.5, 0.88], ["← better", "same", "better →"])
    axes.set_xlim(0, 1)
    for side in (axes, right):
        side.tick_params(length=0)
        side.spines[:].set_visible(False)


def distributions(
    rows: Sequence[tuple[str, Sequence[float]]],
    edges: Sequence[float],
    axis: str,
    figure: "Figure",
    palette: Palette,
) -> None:
    """A row is a name and the share of its ratings between each two edges."""
    axes = figure.subplots()
    tallest = max(max(heights) for _, heights in rows)
    for place, (_, heights) in enumerate(rows):
        floor = place + 0.4
        tops = [floor - 0.85 * height / tallest for height in heights]
        axes.stairs(tops, edges, baseline=floor, fill=True, color=palette.accent)
        axes.axhline(floor, color=palette.line, linewidth=0.8, zorder=0)
    for edge in edges:
        axes.axvline(edge, color=palette.card, linewidth=1.5)
    _name_rows(axes, [name for name, _ in rows])
    axes.set(xlabel=axis, xlim=(edges[0], edges[-1]))
    axes.locator_params(axis="x", integer=True)


def coincidences(counts: Grid, ticks: Sequence[str], figure: "Figure", palette: Palette) -> None:
    """How often one rater's score met each score of another."""
    axes = figure.subplots()
    most = max(map(max, counts))
    _cells(axes, [[(cell / most) ** 0.5 for cell in row] for row in counts], palette, lowest=0)
    for row, line in enumerate(counts):
        for column, cell in enumerate(line):
            if cell:
                axes.text(column, row, f"{cell:,}", ha="center", va="center", size=7.5)
    axes.set_xticks(range(len(ticks)), ticks, size=8, rotation=40 if len(ticks) > 7 else 0)
    axes.set_yticks(range(len(ticks)), ticks, size=8)
    axes.set(xlabel="One rater", ylabel="Another rater")
    axes.tick_params(length=0)
    axes.spines[:].set_visible(False)


def _cells(axes: Any, values: Grid, palette: Palette, lowest: int) -> None:
    """Colours stop halfway to full strength, so that text in ink can be read on all of them."""
    import numpy as np
    from matplotlib.colors import LinearSegmentedColormap

    colours = LinearSegmentedColormap.from_list(
        "", [palette.series[1], palette.card, palette.accent]
    )
    cells = np.array(values, float).clip(lowest, 1)
    edges = np.arange(len(cells) + 1) - 0.5
    axes.pcolormesh(edges, edges, cells, cmap=colours, vmin=-2, vmax=2, ec=palette.card, lw=1)


def _name_rows(axes: Any, names: Sequence[str]) -> None:
    axes.set_yticks(range(len(names)), [label(name) for name in names])
    axes.set_ylim(len(names) - 0.5, -0.5)
    axes.tick_params(axis="y", length=0)
    axes.spines["left"].set_visible(False)
