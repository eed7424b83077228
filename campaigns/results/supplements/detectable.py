"""Where a finished campaign found no difference: the smallest one that it could have seen."""

from itertools import pairwise
from typing import Any

from campaigns.models import Campaign
from campaigns.results.base import RatingSet, Results
from campaigns.results.supplements import Supplement
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_CHANCE = 0.8
_FEWEST_SEGMENTS = 5
_COLUMNS = {
    "a": Column("A"),
    "b": Column("B"),
    "segments": Column("Shared segments", "count"),
    "spread": Column("Standard deviation", "number"),
    "difference": Column("Smallest detectable difference", "number"),
}


class Detectable(Supplement):
    order = 20

    def extend(self, campaign: Campaign, study: RatingSet, results: Results) -> None:
        if study.design.is_running or not study.protocol.gives_one_score:
            return
        if not (rows := _rows(study, results)):
            return
        results.figures["detectable"] = rows
        first = rows[0]
        text = (
            f"No difference was found between {first['a']} and {first['b']}. The smallest that "
            f"this campaign could be expected to find is {first['difference']:,.2f} points."
        )
        test = "this goal’s confidence sequence" if study.estimator else "a paired t-test"
        note = (
            f"Neighbours in the ranking that were not told apart. A true difference of this size "
            f"is found {_CHANCE:.0%} of the time by {test} at 5%, shared among all pairs, if "
            "segments are independent."
        )
        cells = [[row[key] for key in _COLUMNS] for row in rows]
        title = "What could have been detected"
        table = Table("detectable", title, list(_COLUMNS.values()), cells, note)
        results.insert(Section("detectable", title, text, [table]), after="pairs")


def _rows(study: RatingSet, results: Results) -> list[dict[str, Any]]:
    import numpy as np

    from campaigns.results.frame import counted
    from campaigns.results.stats import power

    names = [system["name"] for system in results.figures["systems"]]
    undecided = {
        (pair["a"], pair["b"])
        for pair in results.figures["pairs"]
        if not pair.get("confirmed", pair.get("winner"))
    }
    means = counted(study.ratings).groupby(["segment", "system"]).score.mean().unstack()
    alpha, span = power.level(len(names)), study.settings.scale.span
    rows = []
    for a, b in filter(undecided.__contains__, pairwise(names)):
        differences = (means[a] - means[b]).dropna()
        count = len(differences)
        if count < _FEWEST_SEGMENTS or not (spread := float(differences.std())):
            continue
        if study.estimator:
            least = power.detectable_with_goal(np.array([count]), spread, alpha, _CHANCE, span)[0]
        else:
            least = power.detectable(count, spread, alpha, _CHANCE)
        if np.isfinite(least):
            rows.append({"a": a, "b": b, "segments": count, "spread": spread, "difference": least})
    return rows


SUPPLEMENT = Detectable()
