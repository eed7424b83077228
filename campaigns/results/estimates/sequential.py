"""The estimates on the results page of a campaign with a goal."""

from collections.abc import Sequence
from dataclasses import replace
from functools import partial
from typing import Any

import numpy as np
import pandas as pd

from campaigns.protocols.measure import Measure
from campaigns.results.base import Estimates, RatingSet, plain
from campaigns.results.estimates.standing_figures import describe
from campaigns.results.stats.score_matrix import same_rater_scores
from campaigns.results.stats.sequences import ALPHA, radius
from campaigns.results.stats.standing import assess

_AIMS = {
    "best": "find the best system",
    "ranking": "rank all systems",
    "pair": "find the better of two systems",
}
_NOTE = (
    "Each pair is compared on the segments that it shares. The intervals and p-values hold for "
    "all pairs at once, however often the results were looked at. Better, same and worse count "
    "the shared segments."
)


def under_goal(study: RatingSet, systems: Sequence[str] = ()) -> RatingSet:
    """The study with these estimates, if a goal chose its ratings. `systems` adds unrated ones."""
    goals = set(study.ratings.adaptive_goal.unique()) - {""}
    if not goals or study.estimator or not study.protocol.gives_one_score:
        return study
    rated = pd.concat([study.ratings, study.set_aside]).system.unique()
    systems = list(dict.fromkeys([*systems, *sorted(rated)]))
    if len(systems) < 2:
        return study
    scale, goal = study.settings.scale, goals.pop() if len(goals) == 1 else "ranking"
    return replace(study, estimator=partial(estimates, systems, goal, scale.high - scale.low))


def estimates(
    systems: Sequence[str], goal: str, span: float, ratings: pd.DataFrame, measure: Measure
) -> Estimates:
    """Repeats are left out, as they are by the planner, so that both give one verdict."""
    sign = 1 if measure.higher_is_better else -1
    real = ratings[ratings.kind == "system"]
    rows = zip(real.rater, real.segment, real.system, sign * real.score, strict=True)
    scores = same_rater_scores(rows, systems)
    figures = describe(assess(scores, span), systems, goal, sign)
    own = dict(zip(systems, scores.T, strict=True))
    counts = real.system.value_counts()
    return Estimates(
        [
            system
            | _interval(system, own[system["name"]], span)
            | {"n": int(counts[system["name"]])}
            for system in figures["systems"]
            if system["segments"]
        ],
        [
            _pair(pair, own[pair["a"]] - own[pair["b"]], sign)
            for pair in figures["pairs"]
            if pair["segments"]
        ],
        _methods(goal),
        conclusion=figures["conclusion"],
        interval="95% confidence sequence",
        note=_NOTE,
    )


def _interval(system: dict[str, Any], scores: np.ndarray, span: float) -> dict[str, Any]:
    """As wide as that of the plain mean. No verdict rests on it."""
    half = radius(np.array([system["segments"]]), float(np.nanstd(scores)), ALPHA, span)[0]
    return plain({"low": system["mean"] - half, "high": system["mean"] + half})


def _pair(pair: dict[str, Any], leads: np.ndarray, sign: int) -> dict[str, Any]:
    ends = [None if pair[end] is None else sign * pair[end] for end in ("low", "high")][::sign]
    return {
        **{key: pair[key] for key in ("a", "b", "p", "winner")},
        **{"n": pair["segments"], "difference": sign * pair["lead"]},
        **dict(zip(("low", "high"), ends, strict=True)),
        "better": int((leads > 0).sum()),
        "same": int((leads == 0).sum()),
        "worse": int((leads < 0).sum()),
    }


def _methods(goal: str) -> str:
    return (
        f"Ratings were allocated adaptively to {_AIMS[goal]}: each rater rated all systems still "
        "in play on a segment, identical outputs were rated once, and systems were dropped as "
        "their place became clear. Scores were not standardised per rater. System means were "
        "estimated by least squares with a term for each segment, which also absorbs its rater’s "
        "harshness. Each pair of systems was compared on its shared segments with a t-mixture "
        "confidence sequence (Wang and Ramdas 2023), Bonferroni-corrected over all pairs, so "
        "the 95% level holds under continuous monitoring and optional stopping."
    )
