"""The estimates on the results page of a campaign with a goal."""

from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from campaigns.results.estimates.modelled import give_verdict
from campaigns.results.estimates.standing_figures import describe
from campaigns.results.figures import Estimates, Pair, RatedSystem, plain
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.new_documents import PRICE_OF_LOOKING
from campaigns.results.stats.pages import Pages
from campaigns.results.stats.preferences import tally
from campaigns.results.stats.score_matrix import same_rater_scores
from campaigns.results.stats.scores import document_numbers
from campaigns.results.stats.sequences import ALPHA, look
from campaigns.results.stats.standing import assess
from mtcore.metrics.verdict import Verdict

_AIMS = {
    "best": "find the best system",
    "ranking": "rank all systems",
    "pair": "find the better of two systems",
}


def goal_estimates(rating_set: RatingSet, identical_share: float) -> Estimates:
    """Repeats are left out, as they are by the planner, so that both reach one decision."""
    names, goal = rating_set.systems, rating_set.goal
    sign, span = rating_set.protocol.sign, rating_set.settings.scale.span
    real = rating_set.counted[rating_set.counted.kind == "system"]
    rows = zip(real.rater, real.segment, real.system, sign * real.score, strict=True)
    scores = same_rater_scores(rows, names)
    documents = document_numbers(real)[~real.segment.duplicated()]
    pages = _pages(real.drop_duplicates("segment"))
    standing = assess(scores, span, documents.tolist(), pages).with_ties(identical_share)
    sizes = real.system.value_counts()
    described = describe(standing, names, goal, sign)
    systems, pairs = [], []
    # As wide as the intervals of the plain means. No decision rests on them.
    halves = look(scores, ALPHA, span, pages).radius[-1] * (1 - identical_share)
    for index, row in zip(standing.order, described["systems"], strict=True):
        if row["segments"]:
            name = names[index]
            system = RatedSystem(name, int(sizes[name]), row["segments"], cluster=row["cluster"])
            for key in ("mean", "settled", "adjusted", "adjusted_low", "adjusted_high"):
                setattr(system, key, row[key])
            half = halves[index]
            system.low, system.high = plain([row["mean"] - half, row["mean"] + half])
            systems.append(system)
    for (a, b), row in zip(combinations(standing.order, 2), described["pairs"], strict=True):
        if row["segments"]:
            counts = vars(tally(scores[:, a] - scores[:, b])) | {"p": row["p"]}
            pair = Pair(**counts, a=row["a"], b=row["b"], n=row["segments"], winner=row["winner"])
            give_verdict(pair, _verdict(row, plain(standing.detectable[a, b]), sign), sign)
            pairs.append(pair)
    methods = _methods(goal, standing.documents, by_page=pages is not None)
    found = Estimates(systems, pairs, described["conclusion"], methods)
    found.interval, found.advice = "95% confidence sequence", described["advice"]
    if standing.documents == 1:
        found.interval += " on this test set"
        found.warnings.append("One document gives no interval and no p-value for new documents.")
    return found


def _pages(segments: pd.DataFrame) -> Pages | None:
    """From one rating of each segment. One whose page is not named stands for itself."""
    if segments.page_start.isna().all():
        return None
    names = segments[["document", "page_start"]].itertuples(index=False)
    pages = ("" if np.isnan(name.page_start) else tuple(name) for name in names)
    return Pages.of(pages, int(segments.longest_page.fillna(1).max()))


def _verdict(row: dict[str, Any], detectable: float | None, sign: int) -> Verdict:
    """A pair of the standing, with its lead turned into a difference of scores."""

    def ends(low: str, high: str) -> list[float | None]:
        return [None if row[key] is None else sign * row[key] for key in (low, high)[::sign]]

    (low, high), here = ends("low", "high"), ends("test_set_low", "test_set_high")
    new = (row["confirmed"], row["p"], low, high, detectable)
    return Verdict(sign * row["lead"], *new, row["on_this_test_set"], row["test_set_p"], *here)


def _methods(goal: str, documents: int, *, by_page: bool) -> str:
    text = (
        f"Ratings were allocated adaptively to {_AIMS[goal]}: each rater rated all systems still "
        "active on a segment, identical outputs were rated once, and systems were dropped as "
        "their place became clear. Scores were not standardised per rater. System means were "
        "estimated by least squares with a term for each segment, which also absorbs its rater’s "
        "harshness. Each pair of systems was compared on its shared segments with a t-mixture "
        "confidence sequence (Wang and Ramdas 2023), Bonferroni-corrected over all pairs, so "
        "the 95% level holds under continuous monitoring and optional stopping."
    )
    if by_page:
        text += (
            " Documents, or stretches of them, were dealt and rated whole, so each counted as one "
            "draw, with a cluster-robust variance and Kish’s effective sample size."
        )
    if not documents:
        return text
    return (
        f"{text} That is the claim for this test set. A difference was confirmed for new documents "
        "if, at the same look, it also passed a weighted t-test between the documents’ means, at "
        f"1/{PRICE_OF_LOOKING} of that level to allow for the repeated looks."
    )
