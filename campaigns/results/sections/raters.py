"""The figures and the section on how far each rater can be trusted."""

from collections.abc import Iterator

from campaigns.results.figures import Results, plain
from campaigns.results.frame import last_ratings, scored
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections.tables import table_of
from campaigns.results.stats import prefilled
from campaigns.results.stats.quality import FEWEST_PAIRS, Rater, check_raters
from campaigns.results.wording import abridged, count
from mtcore.display.sections import Section
from mtcore.display.tables import Column

_OUTCOMES = {True: "passed", False: "failed", None: "not tested"}
_FEWEST_FOR_SIGNS = 20
_COLUMNS = {
    "name": Column("Rater"),
    "outcome": Column("Controls"),
    "warnings": Column("Warnings"),
    "n": Column("Ratings", "count"),
    "mean": Column("Mean", "number", 1),
    "controls": Column("Degraded", "count"),
    "drop": Column("Drop on degraded", "number", 1),
    "p": Column("p", "p"),
    "repeat_gap": Column("Repeat difference", "number", 1),
    "reference_mean": Column("References", "number", 1),
    "correlation": Column("Correlation with others", "number"),
    "seconds": Column("Seconds", "number", 1),
    "longest_run": Column("Longest run", "count"),
}
_NOTE = (
    "Ratings: one counts for each system on its screen. "
    "Drop on degraded: how much worse the rater scored a degraded copy than its original; the test "
    f"needs {FEWEST_PAIRS} such pairs. Repeat difference: the mean distance between two scores for "
    "the same output. References: the mean score for hidden references. Seconds: the median for a "
    "screen. Longest run: of one score in a row. A dash means too few ratings, or no variation."
)


def add_raters(results: Results, rating_set: RatingSet) -> None:
    """Excluded raters are checked too, so that the reason for excluding them can be seen."""
    ratings = scored(rating_set.all_ratings)
    units = last_ratings(ratings) if rating_set.excluded else rating_set.last_ratings
    checks = check_raters(ratings, units, rating_set.protocol.sign)
    raters = [Rater(name, **row) for name, row in plain(checks.to_dict("index")).items()]
    usual_seconds = checks.seconds.dropna().median()
    accepting = {own.name: own.flag for own in prefilled.by_rater(rating_set.all_ratings)}
    for rater in raters:
        rater.excluded = rater.name in rating_set.excluded
        if rater.n >= _FEWEST_FOR_SIGNS:
            rater.flags = list(_flags(rater, usual_seconds))
        if flag := accepting.get(rater.name):
            rater.flags.append(flag)
    results.figures.raters = raters
    passed = sum(rater.passed is True for rater in raters)
    failed = [rater.name for rater in raters if rater.passed is False]
    untested = len(raters) - passed - len(failed)
    if untested and (ratings.kind == "degraded").any():
        results.warnings.append(
            f"The control test is undefined for {count(untested, 'rater')}, with fewer than "
            f"{FEWEST_PAIRS} degraded outputs."
        )
    text = (
        f"No rater has been tested: that takes {FEWEST_PAIRS} degraded outputs each, hidden among "
        "the real ones."
    )
    if passed or failed:
        results.methods.append(
            "Raters were tested by a one-sided paired t-test between their scores for degraded "
            f"outputs and for the originals (p < 0.05): {passed:,} of the {passed + len(failed):,} "
            f"with at least {FEWEST_PAIRS} such pairs passed."
        )
        text = f"{passed:,} of {count(len(raters), 'rater')} passed the control test."
        if failed:
            text += f" {abridged(failed)} did not score degraded outputs significantly worse."
        if untested:
            text += f" {untested:,} saw too few controls to be tested."
    by_concern = sorted(raters, key=lambda r: (r.passed is not False, not (r.flags or r.excluded)))
    table = table_of("raters", "Rater quality", _COLUMNS, map(_row, by_concern), _NOTE)
    table.most_shown = 12
    results.sections.append(Section("raters", "Rater quality", text, [table]))


def _flags(rater: Rater, usual_seconds: float) -> Iterator[str]:
    """Reasons to look at a rater's work. None of them excludes anyone."""
    if rater.seconds is not None and (rater.seconds < 1 or rater.seconds < usual_seconds / 4):
        yield "very fast"
    if rater.commonest_share >= 0.9 or rater.longest_run >= 30:
        yield "straight-lining"
    is_unlike = rater.correlation is not None and rater.correlation < 0.1
    if is_unlike and rater.shared >= _FEWEST_FOR_SIGNS:
        yield "unlike the others"


def _row(rater: Rater) -> dict[str, object]:
    warnings = ["excluded", *rater.flags] if rater.excluded else rater.flags
    texts = {"outcome": _OUTCOMES[rater.passed], "warnings": ", ".join(warnings) or None}
    return vars(rater) | texts | {"controls": rater.controls or None}
