"""The estimates on the results page of a campaign with a goal."""

from itertools import combinations

import numpy as np

from campaigns.results.estimates.standing_figures import describe
from campaigns.results.figures import Estimates, Pair, RatedSystem, plain
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.preferences import tally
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
    "all pairs at once, however often the results were checked. Better, same and worse count "
    "the shared segments."
)


def goal_estimates(rating_set: RatingSet) -> Estimates:
    """Repeats are left out, as they are by the planner, so that both reach one decision."""
    names, goal = rating_set.systems, rating_set.goal
    sign, span = rating_set.protocol.sign, rating_set.settings.scale.span
    real = rating_set.counted[rating_set.counted.kind == "system"]
    rows = zip(real.rater, real.segment, real.system, sign * real.score, strict=True)
    scores = same_rater_scores(rows, names)
    standing = assess(scores, span)
    sizes = real.system.value_counts()
    described = describe(standing, names, goal, sign)
    systems, pairs = [], []
    for index, row in zip(standing.order, described["systems"], strict=True):
        if row["segments"]:
            name = names[index]
            system = RatedSystem(name, int(sizes[name]), row["segments"], cluster=row["cluster"])
            system.mean, system.settled = row["mean"], row["settled"]
            # As wide as the interval of the plain mean. No decision rests on it.
            half = radius(np.array(system.segments), np.nanstd(scores[:, index]), ALPHA, span)
            system.low, system.high = plain([row["mean"] - half, row["mean"] + half])
            systems.append(system)
    for (a, b), row in zip(combinations(standing.order, 2), described["pairs"], strict=True):
        if row["segments"]:
            counts = vars(tally(scores[:, a] - scores[:, b])) | {"p": row["p"]}
            pair = Pair(**counts, a=row["a"], b=row["b"], n=row["segments"], winner=row["winner"])
            ends = sorted([sign * standing.low[a, b], sign * standing.high[a, b]])
            pair.difference, pair.low, pair.high = plain([sign * row["lead"], *ends])
            pairs.append(pair)
    sentence, interval = described["conclusion"], "95% confidence sequence"
    return Estimates(systems, pairs, sentence, _methods(goal), _NOTE, interval=interval)


def _methods(goal: str) -> str:
    return (
        f"Ratings were allocated adaptively to {_AIMS[goal]}: each rater rated all systems still "
        "active on a segment, identical outputs were rated once, and systems were dropped as "
        "their place became clear. Scores were not standardised per rater. System means were "
        "estimated by least squares with a term for each segment, which also absorbs its rater’s "
        "harshness. Each pair of systems was compared on its shared segments with a t-mixture "
        "confidence sequence (Wang and Ramdas 2023), Bonferroni-corrected over all pairs, so "
        "the 95% level holds under continuous monitoring and optional stopping."
    )
