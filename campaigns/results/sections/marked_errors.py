"""The errors that raters marked: how many of each severity, and how far they overlap."""

import pandas as pd

from campaigns.protocols.own_marks import marks_in
from campaigns.protocols.typology import SEVERITIES
from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.prefilled import add_prefilled
from campaigns.results.sections.tables import by_system, table_of
from campaigns.results.stats import spans
from campaigns.results.wording import count
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Column, Table

_OVERLAP = {
    "raters": Column("Raters"),
    "n": Column("Outputs", "count"),
    "character_f1": Column("Character F1", "number"),
    "found_by_both": Column("Found by both", "percent", 0),
    "same_severity": Column("Same severity", "percent", 0),
    "same_category": Column("Same category", "percent", 0),
}


def add_section(results: Results, rating_set: RatingSet) -> None:
    scored, marked = rating_set.counted, rating_set.marked
    if unknown := len(scored) - len(marked):
        results.warnings.append(
            f"{unknown:,} of the {len(scored):,} ratings came without their errors. They count in "
            "the scores, but not in the figures on errors."
        )
    if len(marked):
        errors, known = spans.errors(marked), set(marked.system)
        systems = [name for name in results.figures.order if name in known]
        _add_severities(results, errors, systems, _own_marks(rating_set, errors))
        _add_overlap(results, spans.overlap(marked))
    add_prefilled(results, rating_set)


def _own_marks(rating_set: RatingSet, errors: pd.DataFrame) -> list[str]:
    """Imported ratings name none. In ESA they are the only categories, and have no position."""
    named = errors[errors.category != ""]
    are_marks = not rating_set.protocol.weighs_errors and not named.placed.any()
    return marks_in(rating_set.settings.options) or sorted(set(named.category) if are_marks else [])


def _add_severities(
    results: Results, errors: pd.DataFrame, systems: list[str], marks: list[str]
) -> None:
    occurring = {"minor", "major", *errors.severity}
    kinds = [name for name in reversed(SEVERITIES) if name in occurring]
    kinds += sorted(occurring - set(SEVERITIES))
    rates = errors.groupby(["system", "severity"]).share.sum().unstack()
    rates = rates.reindex(systems, columns=kinds)
    others = errors[~errors.category.isin(marks)]
    unplaced = others[others.placed.eq(False)].groupby("system").share.sum()
    rates = rates.assign(unplaced=unplaced).astype(float).fillna(0)
    results.figures.errors = rates.to_dict("index")
    shown = rates[kinds].rename(columns=str.capitalize)
    if others.category.eq("").all():  # ESA marks an omission as an error without a position.
        shown["Of these, omissions"] = rates.unplaced
    parts: list[Part] = [by_system("errors", "Errors per segment", shown)]
    if marks:
        parts.append(_marks_table(results, errors, systems, marks))
    text = f"Raters marked {count(len(errors), 'error')}."
    link = ("See them on the text", "../errors/")
    results.sections.append(Section("errors", "Errors", text, parts, link))


def _marks_table(
    results: Results, errors: pd.DataFrame, systems: list[str], marks: list[str]
) -> Table:
    """A rating has each mark at most once, so its rate is a share of the translations."""
    rates = errors.groupby(["system", "category"]).share.sum().unstack()
    rates = rates.reindex(systems, columns=marks).astype(float).fillna(0)
    results.figures.marks = rates.to_dict("index")
    columns = [Column("System"), *(Column(mark, "percent", 1) for mark in marks)]
    rows = [list(row) for row in rates.itertuples()]
    note = "The errors per segment include these marks."
    return Table("marks", "Translations with the campaign’s own marks", columns, rows, note)


def _add_overlap(results: Results, overlap: spans.Overlap) -> None:
    results.figures.span_overlap = overlap
    if overlap.character_f1 is None:
        cause = "no output with a marked error has two raters"
        results.warnings.append(f"Span overlap is undefined: {cause}.")
        return
    rows = [vars(pair) | {"raters": f"{pair.a} and {pair.b}"} for pair in overlap.pairs]
    if len(rows) > 1:
        rows.insert(0, vars(overlap) | {"raters": "All pairs"})
    note = (
        "Character F1 is 1 if two raters mark the same characters, and 0 if they share none. "
        "An error is found by both if it overlaps one of the other rater’s; severity and category "
        "are compared on those. None of these is corrected for chance."
    )
    table = table_of("span-overlap", "Overlap of two raters’ errors", _OVERLAP, rows, note)
    table.rules, table.most_shown = [1], 12
    text = f"A second rater found {overlap.found_by_both:.0%} of the marked errors too."
    link = ("See where raters differ", "../errors/?order=disagreement")
    results.sections.append(Section("overlap", "Span overlap", text, [table], link))
    results.methods.append(
        "Span overlap is the F1 of the characters that two raters marked, pooled over outputs."
    )
