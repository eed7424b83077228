"""What ESA and MQM both report about the errors that raters marked."""

from typing import Any

import pandas as pd

from campaigns.protocols.typology import SEVERITIES
from campaigns.results.base import RatingSet, Results
from campaigns.results.frame import counted
from campaigns.results.stats import spans
from campaigns.results.words import count
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_SHARES = {
    "character_f1": Column("Character F1", "number"),
    "found_by_both": Column("Found by both", "percent", 0),
    "same_severity": Column("Same severity", "percent", 0),
    "same_category": Column("Same category", "percent", 0),
}


def add_errors(results: Results, study: RatingSet) -> pd.DataFrame:
    """Add the sections on severities and on overlap. Returns `spans.errors`."""
    scored = counted(study.ratings)
    ratings = spans.marked(scored)
    errors = spans.errors(ratings)
    if unknown := len(scored) - len(ratings):
        results.warnings.append(
            f"{unknown:,} of the {len(scored):,} ratings came without their errors. They count in "
            "the scores, but not in the figures on errors."
        )
    if len(ratings):
        known = set(ratings.system)
        systems = [s["name"] for s in results.figures["systems"] if s["name"] in known]
        results.figures["errors"] = _per_segment(errors, systems)
        results.insert(_severities(results.figures["errors"], errors), after="systems")
        _add_overlap(results, spans.overlap(ratings))
    return errors


def _per_segment(errors: pd.DataFrame, systems: list[str]) -> dict[str, dict[str, float]]:
    occurring = {"minor", "major", *errors.severity}
    kinds = [name for name in reversed(SEVERITIES) if name in occurring]
    kinds += sorted(occurring - set(SEVERITIES))
    rates = errors.groupby(["system", "severity"]).share.sum().to_dict()
    unplaced = errors[errors.placed.eq(False)].groupby("system").share.sum().to_dict()
    return {
        system: {kind: rates.get((system, kind), 0.0) for kind in kinds}
        | {"unplaced": unplaced.get(system, 0.0)}
        for system in systems
    }


def _severities(rates: dict[str, dict[str, float]], errors: pd.DataFrame) -> Section:
    kinds = [kind for kind in next(iter(rates.values()), {}) if kind != "unplaced"]
    labels = [kind.capitalize() for kind in kinds]
    if errors.category.eq("").all():  # ESA marks an omission as an error without a place.
        kinds, labels = [*kinds, "unplaced"], [*labels, "Of these, omissions"]
    table = Table(
        "errors",
        "Errors per segment",
        [Column("System"), *(Column(label, "number") for label in labels)],
        [[system, *(own[kind] for kind in kinds)] for system, own in rates.items()],
    )
    text = f"Raters marked {count(len(errors), 'error')}."
    return Section("errors", "Errors", text, [table], ("See them on the text", "../errors/"))


def _add_overlap(results: Results, overlap: dict[str, Any]) -> None:
    results.figures["span_overlap"] = overlap
    if overlap["character_f1"] is None:
        results.warnings.append(
            "Span overlap is undefined: no output with a marked error has two raters."
        )
        return
    shown = [key for key in _SHARES if overlap[key] is not None]
    named = [(f"{pair['a']} and {pair['b']}", pair) for pair in overlap["pairs"]]
    rows = named if len(named) == 1 else [("All pairs", overlap), *named]
    table = Table(
        "span-overlap",
        "Overlap of two raters’ errors",
        [Column("Raters"), Column("Outputs", "count"), *(_SHARES[key] for key in shown)],
        [[name, pair["n"], *(pair[key] for key in shown)] for name, pair in rows],
        note="Character F1 is 1 if two raters mark the same characters, and 0 if they share none. "
        "An error is found by both if it overlaps one of the other rater’s; severity and category "
        "are compared on those. None of these is corrected for chance.",
        rules=[1],
        most_shown=12,
    )
    text = f"A second rater found {overlap['found_by_both']:.0%} of the marked errors too."
    link = ("See where raters differ", "../errors/?order=disagreement")
    results.insert(Section("overlap", "Span overlap", text, [table], link), after="agreement")
    results.methods.append(
        "Span overlap is the F1 of the characters that two raters marked, pooled over outputs."
    )
