"""The scatter plots of the page Meta-evaluation."""

import math
from typing import TYPE_CHECKING

import numpy as np

from campaigns.comparison.meta_evaluation import SystemPoint
from mtcore.display.charts import Figure, Palette, label

if TYPE_CHECKING:
    from matplotlib.axes import Axes

AxisNames = tuple[str, str]  # Of the metric and of the human scores.


def draw_systems(
    points: list[SystemPoint], names: AxisNames, figure: Figure, palette: Palette
) -> None:
    """Points carry numbers, with a key beside them: the names of close systems would overlap."""
    has_outliers = any(point.outlier for point in points)
    titles = ["All systems", "Without outliers"] if has_outliers else [""]
    panels = figure.subplots(1, len(titles), squeeze=False)[0]
    for axes, title in zip(panels, titles, strict=True):
        for number, point in enumerate(points, 1):
            if axes is panels[0] or not point.outlier:
                _draw_system(axes, number, point, palette)
        axes.set_title(title, fontsize=10)
        axes.set_xlabel(names[0])
        axes.margins(0.08)
        axes.grid(True)
    panels[0].set_ylabel(names[1])
    key = panels[0].get_legend_handles_labels()
    figure.legend(*key, loc="outside right upper", fontsize=8, ncols=math.ceil(len(points) / 22))


def _draw_system(axes: "Axes", number: int, point: SystemPoint, palette: Palette) -> None:
    place = (point.metric, point.human)
    text = f"{number}  {label(point.name)}{' (outlier)' if point.outlier else ''}"
    colour = palette.series[1] if point.outlier else palette.accent
    axes.plot(*place, "x" if point.outlier else "o", color=colour, markersize=5, label=text)
    offset = (-7, 6) if number % 2 else (7, -6)
    axes.annotate(
        str(number), place, offset, textcoords="offset points", ha="center", va="center", fontsize=8
    )


def draw_segments(
    metric: np.ndarray, human: np.ndarray, names: AxisNames, figure: Figure, palette: Palette
) -> None:
    axes = figure.subplots()
    faint = min(0.7, max(0.08, 25 / max(len(human), 1) ** 0.6))
    # As an image: an SVG with a mark for each of 10,000 ratings is slow to load.
    axes.plot(metric, human, ".", color=palette.accent, alpha=faint, mew=0, rasterized=True)
    axes.set(xlabel=names[0], ylabel=names[1])
    axes.grid(True)
