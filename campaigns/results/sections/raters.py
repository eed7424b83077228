"""The figures and the section on how far each rater can be trusted."""

from typing import Any

import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.results.base import RatingSet, Results, plain
from campaigns.results.frame import last_ratings, scored
from campaigns.results.sections.systems import table_of
from campaigns.results.stats import quality
from campaigns.results.words import count, listed
from mtcore.display.sections import Section
from mtcore.display.tables import Column

VERDICTS = {True: "passed", False: "failed", None: "not tested"}
_FEWEST_FOR_SIGNS = 20
_COLUMNS = {
    "name": Column("Rater"),
    "verdict": Column("Controls"),
    "remarks": Column("Remarks"),
    "n": Column("Ratings", "count"),
    "mean": Column("Mean", "number", 1),
    "controls": Column("Degraded", "count"),
    "drop": Column("Drop", "number", 1),
    "p": Column("p", "p"),
    "repeat_gap": Column("Repeat gap", "number", 1),
    "reference_mean": Column("References", "number", 1),
    "correlation": Column("r with others", "number"),
    "seconds": Column("Seconds", "number", 1),
    "longest_run": Column("Longest run", "count"),
}
_NOTE = (
    "Drop: how much worse the rater scored a degraded copy than its original; the test needs "
    f"{quality.FEWEST_PAIRS} such pairs. Repeat gap: the mean distance between two scores for the "
    "same output. References: the mean score for planted references. Seconds: the median for a "
    "screen. Longest run: of one score in a row. A dash means too few ratings, or no variation."
)


def add_raters(results: Results, study: RatingSet, measure: Measure) -> None:
    excluded = study.design.excluded
    ratings = scored(pd.concat([study.ratings, study.set_aside], ignore_index=True))
    raters = plain(_figures(ratings, measure).reset_index(names="name").to_dict("records"))
    usual_seconds = pd.Series([rater["seconds"] for rater in raters], dtype=float).median()
    for rater in raters:
        rater["flags"] = _flags(rater, usual_seconds)
        rater["excluded"] = rater["name"] in excluded
    results.figures["raters"] = raters
    tested = [rater for rater in raters if rater["passed"] is not None]
    if len(tested) < len(raters) and (ratings.kind == "degraded").any():
        results.warnings.append(
            f"The control test is undefined for {count(len(raters) - len(tested), 'rater')}, with "
            f"fewer than {quality.FEWEST_PAIRS} degraded outputs."
        )
    if tested:
        results.methods.append(
            "Raters were tested by a one-sided paired t-test between their scores for degraded "
            f"outputs and for the originals (p < 0.05): {sum(r['passed'] for r in tested):,} of "
            f"the {len(tested):,} with at least {quality.FEWEST_PAIRS} such pairs passed."
        )
    rows = [_row(rater) for rater in sorted(raters, key=_concern)]
    table = table_of("raters", "Rater quality", _COLUMNS, rows, note=_NOTE, most_shown=12)
    results.sections.append(Section("raters", "Rater quality", _sentence(raters), [table]))


def _figures(ratings: pd.DataFrame, measure: Measure) -> pd.DataFrame:
    real = ratings[ratings.kind.isin(("system", "repeat"))]
    table = pd.DataFrame({"n": ratings.groupby("rater").size()})
    table = table.assign(
        mean=real.groupby("rater").score.mean(),
        reference_mean=ratings[ratings.kind == "reference"].groupby("rater").score.mean(),
        seconds=quality.median_seconds(ratings),
    )
    for part in (
        quality.control_test(ratings, measure.sign),
        quality.self_consistency(ratings),
        quality.agreement_with_others(last_ratings(ratings)),
        quality.straight_lining(ratings),
    ):
        table = table.join(part)
    counts = ["controls", "repeats", "shared"]
    return table.assign(**{name: table[name].fillna(0).astype(int) for name in counts})


def _flags(rater: dict[str, Any], usual_seconds: float) -> list[str]:
    """Reasons to look at a rater's work. None of them excludes anyone."""
    if rater["n"] < _FEWEST_FOR_SIGNS:
        return []
    seconds, correlation = rater["seconds"], rater["correlation"]
    signs = {
        "very fast": seconds is not None and (seconds < 1 or seconds < usual_seconds / 4),
        "straight-lining": rater["commonest_share"] >= 0.9 or rater["longest_run"] >= 30,
        "unlike the others": rater["shared"] >= _FEWEST_FOR_SIGNS
        and correlation is not None
        and correlation < 0.1,
    }
    return [name for name, shown in signs.items() if shown]


def _concern(rater: dict[str, Any]) -> tuple[bool, bool]:
    return rater["passed"] is not False, not (rater["flags"] or rater["excluded"])


def _row(rater: dict[str, Any]) -> dict[str, Any]:
    remarks = ", ".join(["excluded"] * rater["excluded"] + rater["flags"]) or None
    verdict = VERDICTS[rater["passed"]]
    return rater | {"verdict": verdict, "remarks": remarks, "controls": rater["controls"] or None}


def _sentence(raters: list[dict[str, Any]]) -> str:
    failed = [rater["name"] for rater in raters if rater["passed"] is False]
    passed = sum(rater["passed"] is True for rater in raters)
    if not failed and not passed:
        return (
            f"No rater has been tested: that takes {quality.FEWEST_PAIRS} degraded outputs each, "
            "planted among the real ones."
        )
    text = f"{passed:,} of {count(len(raters), 'rater')} passed the control test."
    if failed:
        text += f" {listed(failed)} did not score degraded outputs clearly worse."
    if untested := len(raters) - passed - len(failed):
        text += f" {untested:,} saw too few controls to be tested."
    return text
