"""Where a penalty is the sum of weighted errors: the categories that it comes from."""

import math
from functools import partial

import pandas as pd

from campaigns.protocols import typology
from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import drawings
from campaigns.results.sections.tables import by_system
from campaigns.results.stats import spans
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_NO_CATEGORY, _REST = "No category", "All others"


def add_section(results: Results, rating_set: RatingSet) -> None:
    weights = rating_set.settings.options.get("weights", typology.WEIGHTS)
    errors, scored = spans.errors(rating_set.marked), rating_set.counted
    if errors.empty:
        return
    errors = _weighed(errors, weights)
    known = set(rating_set.marked.system)
    _add_categories(results, errors, [name for name in results.figures.order if name in known])
    by_cost = sorted(weights.items(), key=lambda rule: (-rule[1], rule[0]))
    rules = ", ".join(f"{rule.lower()} {cost:g}" for rule, cost in by_cost)
    if math.isclose(scored.score[scored.spans != ""].sum(), errors.cost.sum(), abs_tol=1e-6):
        results.methods.insert(0, f"A penalty is the sum of a rater’s error weights: {rules}.")
    else:
        results.warnings.append(
            f"The file’s penalties do not come from these weights: {rules}. The ranking uses the "
            "file’s penalties and the categories use the weights, so their totals differ."
        )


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


def _add_categories(results: Results, errors: pd.DataFrame, systems: list[str]) -> None:
    groups, categories = (_penalties(errors, by, systems) for by in ("group", "category"))
    results.figures.categories = categories.to_dict("index")
    total = groups.to_numpy().sum()
    text = "No marked error carries a penalty."
    if total:
        share = groups.iloc[:, 0].sum() / total
        text = f"{groups.columns[0]} makes up {share:.0%} of all penalties."
    main = _main_groups(groups)
    alt = f"Stacked bars of each system’s penalty by category. {text}"
    draw, size = partial(drawings.categories, main), (7, 1.3 + 0.3 * len(systems))
    with_total = pd.concat([main, main.sum(axis=1).rename("Total")], axis=1)
    parts: list[Part] = [
        Chart("categories-chart", "Penalty by category", alt, draw, size),
        by_system("categories", "Penalty per segment by category", with_total),
        _every_category(errors, categories),
    ]
    results.sections.append(Section("categories", "Error categories", text, parts))


def _main_groups(groups: pd.DataFrame) -> pd.DataFrame:
    groups, most = groups.loc[:, groups.sum() > 0], len(drawings.HATCHES)
    if groups.shape[1] <= most:
        return groups
    return groups.iloc[:, : most - 1].assign(**{_REST: groups.iloc[:, most - 1 :].sum(axis=1)})


def _every_category(errors: pd.DataFrame, categories: pd.DataFrame) -> Table:
    counts = errors.category.value_counts()
    columns = [Column("Category"), Column("Errors", "count")]
    columns += [Column(system, "number") for system in categories.index]
    rows = [[name, int(counts[name]), *categories[name]] for name in categories.columns]
    title = "Every category’s penalty per segment"
    return Table("all-categories", title, columns, rows, most_shown=100, folded=True)
