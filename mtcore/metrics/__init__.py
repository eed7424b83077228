"""Automatic metrics. A file in a family’s folder defines one, or one with its variants."""

from collections.abc import Iterable
from dataclasses import replace
from functools import cache
from typing import get_args

from evalsite.common.errors import InputError
from evalsite.common.registry import defined_in
from mtcore.metrics.base import Family, Metric

DEFAULT_METRICS = ("bleu", "chrf", "ter")


@cache
def metrics() -> dict[str, Metric]:
    """Family by family."""
    found = {}
    for family in get_args(Family):
        modules = defined_in(f"{__name__}.{family}", "__dict__")  # Each one's global names.
        defined = [each for names in modules for each in names.values() if isinstance(each, Metric)]
        for metric in sorted(defined, key=lambda metric: metric.order):
            found[metric.key] = replace(metric, family=family)
    return found


def metrics_named(keys: Iterable[str]) -> list[Metric]:
    """The metrics for keys as people type them, without repeats."""
    tidy = dict.fromkeys(key.strip().lower().replace("_", "-") for key in keys if key.strip())
    choices = f"Choose from {', '.join(metrics())}."
    if not tidy:
        raise InputError(f"No metric is named. {choices}", "metrics")
    if unknown := [key for key in tidy if key not in metrics()]:
        raise InputError(f"“{unknown[0][:40]}” is not a metric. {choices}", "metrics")
    return [metrics()[key] for key in tidy]
