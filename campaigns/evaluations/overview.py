"""Systems across language pairs. Only ranks are averaged, since scores do not carry over."""

from collections import Counter
from dataclasses import dataclass, replace
from statistics import fmean

import scipy

from campaigns.evaluations.columns import PairColumn
from campaigns.results.wording import abridged
from evalsite.common.languages import language_name
from mtcore.metrics.verdict import holm, is_significant


@dataclass(frozen=True)
class Change:
    """A system less the baseline, on one test set. The names are the keys of the API's JSON."""

    difference: float
    low: float | None
    high: float | None
    better: bool  # The side that the difference is on, whether or not it is significant.
    # Both p-values also allow for the number of language pairs.
    p: float | None
    test_set_p: float | None
    confirmed: bool
    on_this_test_set: bool


@dataclass(frozen=True)
class SystemRow:
    """Its dictionaries have the test sets' ids as keys."""

    name: str
    mean_rank: float | None
    rank_share: float | None  # WMT26's: the rank over the number of systems, where it took part.
    scores: dict[int, float | None]
    changes: dict[int, Change]


@dataclass(frozen=True)
class Overview:
    columns: list[PairColumn]
    labels: dict[int, str]  # A short name for each test set.
    systems: list[SystemRow]  # Best first.
    baseline: str  # The chosen one, or else the first system.
    has_chosen_baseline: bool
    warnings: list[str]

    def system(self, name: str) -> SystemRow | None:
        return next((row for row in self.systems if row.name == name), None)


def overview_of(columns: list[PairColumn], names: list[str], baseline: str) -> Overview:
    """`names` are the systems that get a row even if they have no score."""
    if len({column.model for column in columns if column.scores}) > 1:
        columns = [replace(each, measure=f"{each.measure}, {each.model}") for each in columns]
    names = list(dict.fromkeys([*names, *(name for each in columns for name in each.scores)]))
    ranks = [_ranks(column) for column in columns if column.scores]
    # A missing score counts as the last place, so that leaving a hard language out never pays.
    means = {n: fmean(own.get(n, len(names)) for own in ranks) if ranks else None for n in names}
    pairs = Counter(name for own in ranks for name in own)
    names.sort(key=lambda name: (means[name] or 0, -pairs[name], name))
    against = baseline or next(iter(names), "")
    rows = []
    for name in names:
        shares = [own[name] / len(own) for own in ranks if name in own]
        scores = {column.testset.pk: column.scores.get(name) for column in columns}
        changes = _changes(columns, name, against)
        rows.append(
            SystemRow(name, means[name], fmean(shares) if shares else None, scores, changes)
        )
    labels = _labels(columns)
    return Overview(
        columns, labels, rows, against, bool(baseline), _warnings(columns, labels, against)
    )


def _ranks(column: PairColumn) -> dict[str, float]:
    """From 1. Equal scores share the mean of their places."""
    sign = -1 if column.higher_is_better else 1
    ranks = scipy.stats.rankdata([round(sign * score, 9) for score in column.scores.values()])
    return dict(zip(column.scores, ranks.tolist(), strict=True))


def _changes(columns: list[PairColumn], name: str, baseline: str) -> dict[int, Change]:
    """Of many languages, one would often seem worse by chance, so Holm's correction spans them."""
    found = [(column, gap) for column in columns if (gap := column.gap(name, baseline))]
    new = holm([gap.p for _, gap in found])
    here = holm([gap.test_set_p for _, gap in found])
    return {
        column.testset.pk: Change(
            gap.difference,
            gap.low,
            gap.high,
            better=gap.difference != 0 and (gap.difference > 0) == column.higher_is_better,
            p=p,
            test_set_p=test_set_p,
            confirmed=is_significant(p),
            on_this_test_set=is_significant(p) or is_significant(test_set_p),
        )
        for (column, gap), p, test_set_p in zip(found, new, here, strict=True)
    }


def _labels(columns: list[PairColumn]) -> dict[int, str]:
    """The target language where that tells them apart, else the pair, else the test set's name."""
    testsets = [column.testset for column in columns]
    has_one_source = len({testset.source_lang for testset in testsets}) == 1
    labels = {}
    for testset in testsets:
        source, target = language_name(testset.source_lang), language_name(testset.target_lang)
        labels[testset.pk] = target if has_one_source else f"{source} → {target}"
    taken = Counter(labels.values())
    return {t.pk: labels[t.pk] if taken[labels[t.pk]] == 1 else t.name for t in testsets}


def _warnings(columns: list[PairColumn], labels: dict[int, str], baseline: str) -> list[str]:
    """What holds for several test sets is said once."""
    concerned: dict[str, list[str]] = {}
    for column in columns:
        own = list(column.warnings)
        if column.scores and baseline not in column.scores:
            own.append(f"{baseline} has no score, so nothing is compared with it.")
        for warning in own:
            concerned.setdefault(warning, []).append(labels[column.testset.pk])
    warnings = [f"{abridged(names, 8)}: {warning}" for warning, names in concerned.items()]
    if len(measures := {column.measure for column in columns if column.scores}) > 1:
        warnings.append(
            f"The columns hold unlike scores ({'; '.join(sorted(measures))}). Only their ranks are "
            "averaged."
        )
    return warnings
