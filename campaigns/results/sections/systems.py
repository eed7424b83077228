"""The first section: the model's estimates as a chart, and the ranking as a table."""

from functools import partial

from campaigns.results.estimates.conventions import CONVENTIONS
from campaigns.results.estimates.shared_screens import is_contrastive
from campaigns.results.figures import Estimates, Results, by_adjusted
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import drawings
from campaigns.results.sections.tables import system_columns, system_row, table_of
from campaigns.results.wording import abridged
from mtcore.display.charts import Chart
from mtcore.display.sections import Part, Section
from mtcore.display.tables import Table

_RANKING = (
    *("name", "cluster", "ranks", "mean", "z", "domain_mean", "strength"),
    *("adjusted", "adjusted_range", "n", "segments"),
)


def add_systems(results: Results, rating_set: RatingSet, estimates: Estimates) -> None:
    figures = results.figures
    figures.systems, figures.pairs = estimates.systems, estimates.pairs
    figures.conclusion, figures.ranked_by = estimates.conclusion, estimates.ranked_by
    figures.flagged = int(rating_set.ratings.flagged.sum())
    results.methods.append(estimates.methods)
    results.warnings += estimates.warnings
    if lacking := abridged(system.name for system in estimates.systems if system.low is None):
        warning = f"Too few segments or documents are rated for an interval: {lacking}."
        results.warnings.append(warning)
    parts = [*_chart(rating_set, estimates), _table(rating_set, estimates)]
    results.sections.append(Section("systems", "Systems", parts=parts))


def _chart(rating_set: RatingSet, estimates: Estimates) -> list[Part]:
    """None where nothing can be compared. It has no clusters, since those are the convention's."""
    protocol, systems = rating_set.protocol, estimates.systems
    name, interval, note = protocol.score_heading, estimates.interval, ""
    rows = [(s.name, s.mean, s.low, s.high) for s in systems]
    if estimates.pairs:
        ordered = by_adjusted(systems, protocol.sign)
        rows = [(s.name, s.adjusted, s.adjusted_low, s.adjusted_high) for s in ordered]
        name, interval = f"Adjusted {protocol.score_name}", "comparison interval"
        holds = "is confirmed for new documents" if rating_set.has_documents else "is significant"
        if estimates.is_of_one_document:
            holds = "holds on this test set"
        terms = "segments and raters"
        if is_contrastive(rating_set) and not rating_set.goal:
            terms = "segments, raters and the other translations on a screen"
        note = (
            f"Adjusted scores allow for {terms}. Where two intervals do not overlap, "
            f"the difference {holds}. A small overlap does not rule that out."
        )
    rows = [row for row in rows if row[1] is not None]
    if not rows:
        return []
    axis = (
        f"{name} with {interval} ({'higher' if protocol.higher_is_better else 'lower'} is better)"
    )
    alt = f"{name} of each system, with its interval. The table below has the figures."
    size = (8, 0.9 + 0.17 * len(rows) + 0.08 * min(len(rows), 6))
    return [Chart("intervals", "Systems", alt, partial(drawings.intervals, rows, axis), size, note)]


def _table(rating_set: RatingSet, estimates: Estimates) -> Table:
    systems, columns = estimates.systems, system_columns(rating_set, estimates)
    title, note = "Ranking", "A line separates clusters."
    rows = [system_row(system) for system in systems]
    if estimates.ranked_by == "adjusted":
        title = "Ranking by adjusted scores"
        note = "A line separates clusters: on this test set, the system above beats all below it."
        if any(system.strength is not None for system in systems):
            note += " Strength is the log-odds of beating an average system on a shared screen."
        for row in rows:
            if row["adjusted"] is None:
                row["cluster"] = None
        if systems[0].adjusted is None:
            title, note = "Scores without a ranking", "No two of these systems can be compared."
    elif not rating_set.goal:
        by = next((c.title for c in CONVENTIONS if c.ranked_by == estimates.ranked_by), "")
        title = f"Ranking: {by}"
        if systems[0].strength is not None:
            title = "Ranking by preferences"
            note = f"Strength is the log-odds of beating an average system. {note}"
        note += " They follow the convention, whose test can disagree with the verdict."
    shown = {key: columns[key] for key in _RANKING if key != "mean" or not rating_set.goal}
    table = table_of("systems", title, shown, rows, note)
    table.most_shown = len(systems)
    table.rules = [i for i in range(1, len(systems)) if systems[i].cluster > systems[i - 1].cluster]
    return table
