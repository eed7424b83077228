"""The numbers of a comparison, as the API gives them and the pages show them."""

import numpy as np

from campaigns.comparison.comparison import Comparison, Row
from campaigns.results.stats.bins import BINS, shared_bins
from mtcore.metrics.base import Metric
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.significance import intervals


def ranked(comparison: Comparison, metric: Metric) -> list[Row]:
    """Each system's score and interval, best first."""
    measured, mask = comparison.measured(metric), comparison.mask
    bounds = intervals(measured, mask)
    rows: list[Row] = []
    for name, found in measured.items():
        low, high = bounds.get(name, (None, None))
        scored = mask if found.is_given(mask) else found.covered & mask
        row = {"name": name, "score": found.score(mask), "low": low, "high": high}
        rows.append(row | {"segments": int(scored.sum()), "signature": found.signature})
    sign = -1 if metric.higher_is_better else 1
    return sorted(rows, key=lambda row: np.inf if row["score"] is None else sign * row["score"])


def breakdowns(comparison: Comparison, metric: Metric) -> dict[str, list[Row]]:
    """The metric on each part of the chosen segments, and against each reference alone."""
    measured, contents = comparison.measured(metric), comparison.contents
    found = {
        kind: [
            _part(key, subset.label, measured, mask)
            for key, subset in subsets.items()
            if (mask := subset.mask & comparison.mask).any()
        ]
        for kind, subsets in contents.subsets.items()
    }
    found["reference"] = [
        _part(output.pk, str(output), comparison.measured(metric, output), comparison.mask)
        for output in contents.references
        if metric.against == "reference"
    ]
    return found


def _part(key: object, label: str, measured: dict[str, Measurement], mask: np.ndarray) -> Row:
    scored = np.any([found.covered & mask for found in measured.values()], axis=0)
    scores = {name: found.score(mask) for name, found in measured.items()}
    return {"key": key, "label": label, "segments": int(scored.sum()), "scores": scores}


def by_adequacy(comparison: Comparison, metric: Metric) -> Row | None:
    """Each system's share of each bin, and the metric there.

    Two systems are compared where both were rated, and scored where both fall in the same bin.
    """
    human, measured = comparison.human, comparison.measured(metric)
    systems = [str(output) for output in comparison.outputs if not output.is_reference]
    names = [name for name in systems if human and name in human.bins]
    if not (human and names):
        return None
    bins = scored_on = [np.where(comparison.mask, human.bins[name], "") for name in names]
    both, rows = None, []
    if len(names) == 2:
        *bins, same = shared_bins(np.array(bins))
        both, scored_on = _shares(same, rated=bins[0] != ""), [same, same]
    for name, own, scored in zip(names, bins, scored_on, strict=True):
        masks = {"overall": comparison.mask} | {bin: scored == bin for bin in BINS}
        scores = {k: measured[name].score(masks[k]) if name in measured else None for k in masks}
        rows.append({"name": name, **_shares(own, rated=own != ""), "scores": scores})
    return {"both": both, "systems": rows}


def _shares(bins: np.ndarray, rated: np.ndarray) -> Row:
    counts, total = {bin: int((bins == bin).sum()) for bin in BINS}, int(rated.sum())
    shares = {bin: count / total if total else None for bin, count in counts.items()}
    return {"segments": total, "counts": counts, "shares": shares}


def comparison_json(comparison: Comparison) -> Row:
    """Every metric's scores, and for the chosen one its tests and its breakdowns."""
    human, chosen = comparison.human, comparison.metric
    systems: dict[str, Row] = {name: {} for name in comparison.names}
    warnings = []
    for metric in [*comparison.contents.metrics.values(), *([human.metric] if human else [])]:
        for row in ranked(comparison, metric):
            name = row.pop("name")
            systems[name][metric.key] = row
            if row["score"] is None:
                warnings.append(f"{metric.name} has no score for {name} on these segments.")
    found = {"segments": int(comparison.mask.sum()), "systems": systems, "warnings": warnings}
    if not chosen:
        warnings.append("Nothing is scored yet.")
        return found | {"metric": None, "pairs": [], "breakdowns": {}, "adequacy": None}
    return found | {
        "metric": chosen.key,
        "pairs": comparison.pairs,
        "breakdowns": breakdowns(comparison, chosen),
        "adequacy": by_adequacy(comparison, chosen),
    }
