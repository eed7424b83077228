"""The sentence that opens the pages Compare and Style."""

from collections.abc import Sequence

from campaigns.comparison.base import Comparison
from campaigns.comparison.sections import column_of
from mtcore.metrics.base import Metric


def conclusion(comparison: Comparison, metric: Metric) -> str:
    measured, show = comparison.measured(metric), column_of(metric).show
    if not (order := comparison.best_first):
        return ""
    first, *others = order
    score, last = (show(measured[name].score(comparison.mask)) for name in (first, order[-1]))
    if not others:
        return f"{first} has a {metric.name} of {score}."
    p = {pair["b"]: pair["p"] for pair in comparison.pairs if pair["a"] == first}
    close = [name for name in others if p.get(name, 0) >= 0.05]
    if metric.is_style:
        top, bottom = ("highest", "lowest") if metric.higher_is_better else ("lowest", "highest")
        opening = (
            f"{metric.name} is {top} for {first} ({score}) and {bottom} for {order[-1]} ({last})."
        )
        if close:
            return f"{opening} {first} cannot be told apart from {listed(close)}."
        return opening
    opening = f"{first} has the best {metric.name}, {score}"
    if close:
        return f"{opening}, but cannot be told apart from {listed(close)}."
    if len(p) < len(others):
        return f"{opening}. There are too few segment scores to test its lead."
    behind = others[0] if len(others) == 1 else "every other system"
    return f"{opening}, and is significantly ahead of {behind}."


def listed(names: Sequence[str]) -> str:
    if len(names) > 4:
        names = [*names[:3], f"{len(names) - 3} others"]
    return " and ".join(filter(None, [", ".join(names[:-1]), *names[-1:]]))
