"""One page for someone who decides: what got better, what got worse, how sure, and examples."""

from dataclasses import dataclass
from itertools import islice

import numpy as np
from django.template.loader import render_to_string

from campaigns.comparison import differences
from campaigns.comparison.comparison import Comparison
from campaigns.comparison.contents import Contents
from campaigns.evaluations.columns import PairColumn
from campaigns.evaluations.conclusion import against_baseline, with_failed_checks
from campaigns.evaluations.overview import Change, Overview, SystemRow
from campaigns.results.report import standalone
from mtcore.display.tables import Column, Table

_EXAMPLES = 2  # Of gains, and of losses.
_LONGEST_EXAMPLE = 280  # Characters of a source. A longer one is taken only if there is no other.
_LONGEST_SHOWN = 600


@dataclass(frozen=True)
class Example:
    label: str
    is_gain: bool
    number: int
    source: str
    texts: list[tuple[str, list[tuple[str, bool]], float]]  # A name, marked pieces and a score.
    measure: str  # What those scores are.
    column: PairColumn


def report(title: str, overview: Overview, subject: SystemRow, metric: str) -> str:
    """It is made of scores and texts alone, so it can hold no rater's name or comment."""
    columns = {column.testset.pk: column for column in overview.columns}
    by_verdict = sorted(subject.changes.items(), key=lambda entry: _standing(entry[1]))
    examples = []
    for is_gain, ordered in ((False, by_verdict), (True, by_verdict[::-1])):
        found = (
            _example(columns[pk], overview, subject.name, metric, is_gain) for pk, _ in ordered
        )
        examples += list(islice(filter(None, found), _EXAMPLES))
    context = {
        "title": title,
        "system": subject.name,
        "baseline": overview.baseline,
        "conclusion": with_failed_checks(against_baseline(overview, subject), overview, subject),
        "warnings": overview.warnings,
        "part": _table(overview, subject, by_verdict),
        "examples": examples,
    }
    return render_to_string("campaigns/evaluations/report.html", context | standalone())


def _standing(change: Change) -> tuple[int, float]:
    """From the surest loss to the surest gain."""
    sign = 1 if change.better else -1
    return sign * (change.confirmed + change.on_this_test_set), sign * (
        1 - (change.test_set_p or 1)
    )


def _how_sure(change: Change) -> str:
    way = "Better" if change.better else "Worse"
    if change.confirmed:
        return f"{way}, and likely to be on new texts"
    return f"{way} on these texts" if change.on_this_test_set else "No clear difference"


def _table(overview: Overview, subject: SystemRow, changes: list[tuple[int, Change]]) -> Table:
    columns = {column.testset.pk: column for column in overview.columns}
    measures = {columns[pk].measure for pk, _ in changes}
    digits = max(column.digits for column in overview.columns)
    rows = []
    for pk, change in changes:
        label = overview.labels[pk] + (f" ({columns[pk].measure})" if len(measures) > 1 else "")
        known = columns[pk].adjusted or columns[pk].scores
        scores = known.get(overview.baseline), known.get(subject.name)
        interval = None if change.low is None else (change.low, change.high)
        rows.append([label, _how_sure(change), *scores, change.difference, interval])
        if rated := columns[pk].rated:
            rows[-1].append(min(rated[overview.baseline], rated[subject.name]))
    headings = [Column("Language"), Column("Verdict")]
    headings += [Column(n, "number", digits) for n in (overview.baseline, subject.name, "Change")]
    headings.append(Column("Plausible on new texts", "number", digits, is_range=True))
    if any(columns[pk].rated for pk, _ in changes):
        headings.append(Column("Segments rated", "count"))
    note = (
        "The risk that any of these verdicts comes from chance alone is about 5%. “No clear "
        "difference” does not mean equal: the range shows how large the change could be."
    )
    if len(measures) == 1:
        way = "Higher" if columns[changes[0][0]].higher_is_better else "Lower"
        note = f"Scores: {measures.pop()}. {way} is better. {note}"
    if any(columns[pk].adjusted for pk, _ in changes):
        note += " The scores allow for some raters being harsher than others."
    return Table("changes", "Each language", headings, rows, note, most_shown=len(rows))


def _example(
    column: PairColumn, overview: Overview, system: str, metric: str, is_gain: bool
) -> Example | None:
    """The segment with the largest gain or loss, among those whose translations differ."""
    contents, names = Contents(column.testset), (system, overview.baseline)
    outputs = [output for name in names for output in contents.outputs if str(output) == name]
    comparison = Comparison(contents, outputs, None, campaign=column.campaign)
    measure = comparison.human.metric if comparison.human else contents.metrics.get(metric)
    measured = comparison.measured(measure) if measure else {}
    if not measure or len(measured) < 2:
        return None
    scores = [measured[name].segment_scores() for name in names]
    gains = (scores[0] - scores[1]) * (1 if column.higher_is_better == is_gain else -1)
    new, old = (output.texts for output in outputs)
    sources = list(column.testset.segments.values_list("source", flat=True))
    options = [n for n in np.flatnonzero(gains > 0).tolist() if new[n] != old[n]]
    if not options:
        return None
    index = max(options, key=lambda n: (len(sources[n]) <= _LONGEST_EXAMPLE, gains[n]))
    before, after = (_cut(texts[index] or "") for texts in (old, new))
    texts = [
        (overview.baseline, differences.marked(before, after), float(scores[1][index])),
        (system, differences.marked(after, before), float(scores[0][index])),
    ]
    label = overview.labels[column.testset.pk]
    return Example(label, is_gain, index + 1, _cut(sources[index]), texts, measure.name, column)


def _cut(text: str) -> str:
    return text if len(text) <= _LONGEST_SHOWN else f"{text[:_LONGEST_SHOWN]}…"
