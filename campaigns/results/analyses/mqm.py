"""MQM: the penalty of each system, and the categories that it comes from."""

import math
from functools import partial
from typing import TYPE_CHECKING

import pandas as pd

from campaigns.protocols import typology
from campaigns.results.analyses import Analysis
from campaigns.results.analyses.marked_errors import add_errors
from campaigns.results.base import RatingSet, Results
from campaigns.results.frame import counted
from campaigns.results.standard import standard
from mtcore.display.charts import Chart, Palette, label
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

if TYPE_CHECKING:
    from matplotlib.figure import Figure

_HATCHES = ("", "////", "....", "\\\\\\\\", "xxxx", "||||", "----")  # For print, without colour.
_NO_CATEGORY, _REST = "No category", "All others"


def _analyze(study: RatingSet) -> Results:
    weights = study.settings.options.get("weights", typology.WEIGHTS)
    results = standard(study)
    errors = add_errors(results, study)
    if errors.empty:
        return results
    errors = _weighed(errors, weights)
    _add_categories(results, errors)
    rules = ", ".join(f"{rule.lower()} {cost:g}" for rule, cost in _by_cost(weights))
    scored = counted(study.ratings)
    if math.isclose(scored.score[scored.spans != ""].sum(), errors.cost.sum(), abs_tol=1e-6):
        results.methods.insert(0, f"A penalty is the sum of a rater’s error weights: {rules}.")
    else:
        results.warnings.append(
            f"The file’s penalties do not come from these weights: {rules}. The ranking uses the "
            "file’s penalties and the categories use the weights, so their totals differ."
        )
    return results


def _by_cost(weights: typology.Weights) -> list[tuple[str, float]]:
    return sorted(weights.items(), key=lambda rule: (-rule[1], rule[0]))


def _weighed(errors: pd.DataFrame, weights: typology.Weights) -> pd.DataFrame:
    kinds = errors[["severity", "category"]].drop_duplicates()
    costs = [typology.weight(severity, category, weights) for severity, category in kinds.values]
    errors = errors.merge(kinds.assign(cost=costs))
    # Files spell one category in several ways. Its first spelling stands for all.
    category = errors.category.groupby(errors.category.map(typology.levels)).transform("first")
    category = category.replace("", _NO_CATEGORY)
    top = category.map(lambda name: name.split("/")[0].strip(" !"))
    group = top.groupby(top.str.casefold()).transform("first")
    return errors.assign(penalty=errors.share * errors.cost, category=category, group=group)


def _penalties(errors: pd.DataFrame, by: str, systems: list[str]) -> pd.DataFrame:
    """Systems by categories, the costliest first. A row sums to that system's penalty."""
    table = errors.groupby(["system", by]).penalty.sum().unstack(fill_value=0.0)
    costliest = table.sum().sort_values(ascending=False, kind="stable").index
    return table.reindex(index=systems, columns=costliest, fill_value=0.0)


def _add_categories(results: Results, errors: pd.DataFrame) -> None:
    systems = list(results.figures["errors"])
    groups, categories = (_penalties(errors, by, systems) for by in ("group", "category"))
    results.figures["categories"] = categories.to_dict("index")
    total = groups.to_numpy().sum()
    text = "No marked error carries a penalty."
    if total:
        share = groups.iloc[:, 0].sum() / total
        text = f"{groups.columns[0]} makes up {share:.0%} of all penalties."
    main = _main_groups(groups)
    chart = Chart(
        "categories-chart",
        "Penalty by category",
        f"Stacked bars of each system’s penalty by category. {text}",
        partial(_draw, main),
        size=(7, 1.3 + 0.3 * len(systems)),
    )
    by_group = Table(
        "categories",
        "Penalty per segment by category",
        [Column("System"), *(Column(name, "number") for name in [*main.columns, "Total"])],
        [[system, *row, sum(row)] for system, row in zip(systems, main.values, strict=True)],
    )
    parts: list[Part] = [chart, by_group, _every_category(errors, categories)]
    results.insert(Section("categories", "Error categories", text, parts), after="systems")


def _main_groups(groups: pd.DataFrame) -> pd.DataFrame:
    groups, most = groups.loc[:, groups.sum() > 0], len(_HATCHES)
    if groups.shape[1] <= most:
        return groups
    return groups.iloc[:, : most - 1].assign(**{_REST: groups.iloc[:, most - 1 :].sum(axis=1)})


def _every_category(errors: pd.DataFrame, categories: pd.DataFrame) -> Table:
    counts = errors.category.value_counts()
    return Table(
        "all-categories",
        "Every category’s penalty per segment",
        [Column("Category"), Column("Errors", "count")]
        + [Column(system, "number") for system in categories.index],
        [[name, int(counts[name]), *categories[name]] for name in categories.columns],
        most_shown=100,
        folded=True,
    )


def _draw(groups: pd.DataFrame, figure: "Figure", palette: Palette) -> None:
    axes = figure.subplots()
    places, starts = range(len(groups)), groups.cumsum(axis=1) - groups
    bars = [
        axes.barh(places, groups[name], left=starts[name], hatch=hatch, color=colour)[0]
        for name, hatch, colour in zip(groups.columns, _HATCHES, palette.series, strict=False)
    ]
    for patch in axes.patches:
        patch.set(edgecolor=palette.card, linewidth=0.6, hatch_linewidth=0.5)
    axes.set_yticks(places, [label(system) for system in groups.index])
    axes.set_ylim(len(groups) - 0.4, -0.6)
    axes.set_xlim(left=0)
    axes.set_xlabel("Penalty per segment (lower is better)")
    axes.grid(axis="x")
    if bars:
        names = [label(name) for name in groups.columns]
        figure.legend(bars, names, loc="outside upper center", ncols=min(len(bars), 4))


ANALYSIS = Analysis("mqm", _analyze)
