"""One file for each automatic metric. A metric's module defines `METRIC`."""

from collections.abc import Iterable
from functools import cache

from evalsite.common.errors import InputError
from evalsite.common.registry import collect
from mtcore.metrics.base import Metric

DEFAULT_METRICS = ("bleu", "chrf", "ter")


@cache
def metrics() -> dict[str, Metric]:
    """The metrics of quality, then those of style."""
    return collect(f"{__name__}.lexical", "METRIC") | collect(f"{__name__}.style", "METRIC")


def metrics_named(keys: Iterable[str]) -> list[Metric]:
    """The metrics for keys as people type them, without repeats."""
    tidy = dict.fromkeys(key.strip().lower().replace("_", "-") for key in keys if key.strip())
    choices = f"Choose from {', '.join(metrics())}."
    if not tidy:
        raise InputError(f"No metric is named. {choices}", "metrics")
    if unknown := [key for key in tidy if key not in metrics()]:
        raise InputError(f"“{unknown[0][:40]}” is not a metric. {choices}", "metrics")
    return [metrics()[key] for key in tidy]
