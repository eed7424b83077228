"""Accuracy against budget, with a goal and with even spending. Draws docs/images/replay.svg.

python -m benchmarks.replay
"""

from functools import partial
from pathlib import Path
from typing import Any

from matplotlib.ticker import PercentFormatter

from benchmarks.finished_campaigns import CAMPAIGNS, finished
from campaigns.goals.replay import ReplayOutcome, replay
from mtcore.display.charts import Chart, Palette

RUNS = 300
BUDGETS = {"best": (0.1, 0.15, 0.2, 0.3, 0.4), "ranking": (0.2, 0.3, 0.4, 0.5, 0.7)}
MEASURES = {"best": "Runs that found the best", "ranking": "Pairs in the right order"}
Curves = dict[tuple[str, str], list[ReplayOutcome]]


def main() -> None:
    curves: Curves = {}
    print("| Campaign | Goal | Budget | Even spending | With the goal |")
    for name in CAMPAIGNS:
        campaign = finished(name)
        for goal, shares in BUDGETS.items():
            for share in shares:
                found = replay(campaign, goal, share, RUNS)
                curves.setdefault((name, goal), []).append(found)
                even = f"{found.uniform:.3f} ± {found.uniform_error:.3f}"
                planned = f"{found.planned:.3f} ± {found.planned_error:.3f}"
                print(f"| `{name}` | {goal} | {share:.0%} | {even} | {planned} |", flush=True)
    chart = Chart("replay", "", "", partial(_draw, curves), size=(8, 5.6))
    (Path(__file__).parents[1] / "docs" / "images" / "replay.svg").write_bytes(chart.render("svg"))


def _draw(curves: Curves, figure: Any, palette: Palette) -> None:
    panels = figure.subplots(len(CAMPAIGNS), len(BUDGETS))
    for axes, ((name, goal), outcomes) in zip(panels.flat, curves.items(), strict=True):
        for key, label, style, colour in (
            ("planned", "With the goal", "o-", palette.accent),
            ("uniform", "Even spending", "s--", palette.soft),
        ):
            values = [getattr(outcome, key) for outcome in outcomes]
            errors = [getattr(outcome, f"{key}_error") for outcome in outcomes]
            axes.errorbar(BUDGETS[goal], values, errors, fmt=style, color=colour, ms=4, label=label)
        axes.set(xlabel="Budget", ylabel=MEASURES[goal], xticks=BUDGETS[goal])
        axes.set_title(name, size=10)
        axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0))
        axes.grid(axis="y")
    figure.legend(*panels[0, 0].get_legend_handles_labels(), loc="outside upper center", ncols=2)


if __name__ == "__main__":
    main()
