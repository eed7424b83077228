"""What an evaluation shows, in sentences. They claim only what its tests do."""

from collections.abc import Sequence

from campaigns.comparison.failures import leaders_of, with_failures
from campaigns.evaluations.overview import Overview, SystemRow
from campaigns.results.wording import abridged, count, listed, number
from mtcore.metrics.checks.failures import Tallies, Tally

_MOST_NAMED = 6


def subject_of(
    overview: Overview, versions: Sequence[Sequence[str]], wanted: str
) -> SystemRow | None:
    """The system to set against the baseline: by default its newest version, or the best other."""
    others = [row for row in overview.systems if row.name != overview.baseline]
    line = next((line for line in versions if overview.baseline in line), [])
    for name in (wanted, *reversed(line)):
        if found := next((row for row in others if row.name == name), None):
            return found
    return next(iter(others), None)


def conclusion(overview: Overview, subject: SystemRow | None) -> str:
    """`subject` is given where there is a baseline, or a system was asked for."""
    return with_failed_checks(_standing(overview, subject), overview, subject)


def with_failed_checks(text: str, overview: Overview, subject: SystemRow | None) -> str:
    """Summed over the test sets. Every system that the text may praise is named if it fails."""
    names = {row.name for row in overview.systems}
    total: Tallies = {}
    for column in overview.columns:
        for key, own in column.failures.items():
            sums = total.setdefault(key, {})
            sums |= {n: sums.get(n, Tally(0, 0)) + tally for n, tally in own.items() if n in names}
    leaders = leaders_of({row.name: row.mean_rank for row in overview.systems})
    compared = [subject.name, overview.baseline] if subject else []
    return with_failures(text, total, [*compared, *leaders])


def _standing(overview: Overview, subject: SystemRow | None) -> str:
    if not any(column.scores for column in overview.columns):
        return "There are no scores yet."
    if len(overview.systems) == 1:
        return f"{overview.systems[0].name} is the only system with scores so far."
    if not subject:
        return f"{_leader(overview)} {_leaders_tests(overview)}"
    text = against_baseline(overview, subject)
    return f"{text} {_leader(overview)}" if len(overview.systems) > 2 else text


def against_baseline(overview: Overview, subject: SystemRow) -> str:
    name, baseline, labels = subject.name, overview.baseline, overview.labels
    if not subject.changes:
        return f"{name} cannot be compared with {baseline} on any test set."
    decided = {pk: change for pk, change in subject.changes.items() if change.on_this_test_set}
    better = _names([labels[pk] for pk, change in decided.items() if change.better])
    worse = _names([labels[pk] for pk, change in decided.items() if not change.better])
    close = _names([labels[pk] for pk in subject.changes if pk not in decided])
    if better and worse:
        sentences = [f"{name} is better than {baseline} for {better}, and worse for {worse}."]
    elif decided:
        way = "better" if better else "worse"
        sentences = [f"{name} is {way} than {baseline} for {better or worse}."]
    else:
        sentences = [f"{name} and {baseline} cannot be told apart for {close}."]
    if decided and close:
        sentences.append(f"For {close}, they cannot be told apart.")
    if unconfirmed := _names(
        [labels[pk] for pk, change in decided.items() if not change.confirmed]
    ):
        sentences.append(
            f"The difference for {unconfirmed} holds on these texts, but is not confirmed for new "
            "documents."
        )
    if missing := _names([label for pk, label in labels.items() if pk not in subject.changes]):
        sentences.append(f"There is no comparison for {missing}.")
    return " ".join(sentences)


def _leader(overview: Overview) -> str:
    best = overview.systems[0].mean_rank or 0
    leaders = [row.name for row in overview.systems if row.mean_rank == best]
    pairs = count(sum(bool(column.scores) for column in overview.columns), "test set")
    verb = "has" if len(leaders) == 1 else "share"
    return f"{abridged(leaders)} {verb} the best mean rank over {pairs}, {number(best, 1)}."


def _leaders_tests(overview: Overview) -> str:
    first, *others = overview.systems
    ahead, behind = [], []
    for pk, label in overview.labels.items():
        changes = [row.changes.get(pk) for row in others if row.scores[pk] is not None]
        if changes and all(each and each.on_this_test_set and not each.better for each in changes):
            ahead.append(label)
        if any(each and each.on_this_test_set and each.better for each in changes):
            behind.append(label)
    claims = [f"significantly ahead of every other system for {_names(ahead)}"] if ahead else []
    if behind:
        claims.append(f"significantly behind another system for {_names(behind)}")
    if claims:
        return f"On these texts, {first.name} is {listed(claims)}."
    return (
        f"No test set shows {first.name} significantly ahead of every other system, or behind one."
    )


def _names(labels: list[str]) -> str:
    return abridged(labels, _MOST_NAMED)
