"""What the estimates gain where scores that stand alone were given side by side."""

import pandas as pd

from campaigns.results.estimates.preferences import add_strengths, compare, judgements
from campaigns.results.estimates.reranking import rerank
from campaigns.results.figures import Estimates
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.preferences import by_segment
from campaigns.results.stats.shared_screens import shares_screens, stands_alone
from campaigns.results.wording import count

_MEANS = (
    "A translation scores higher beside worse ones. The verdict compares systems within screens, "
    "and this convention does not."
)


def is_contrastive(rating_set: RatingSet) -> bool:
    """It is read from the ratings, so that a file gives what its campaign does."""
    return not rating_set.protocol.side_by_side and shares_screens(rating_set.counted)


def as_compared(rating_set: RatingSet) -> pd.DataFrame:
    """The counted ratings. Two columns of a document that agree on a segment become one text."""
    ratings = rating_set.counted
    if rating_set.protocol.side_by_side:
        return ratings
    first = ratings.groupby(["rater", "segment", "item", "target"]).position.transform("min")
    return ratings.assign(position=first.where(ratings.target != "", ratings.position))


def rank_within_screens(estimates: Estimates, rating_set: RatingSet, ranked_by: str) -> None:
    """By the model's verdicts, unless a convention was asked for."""
    if ranked_by:
        estimates.caveats.append(_MEANS)
    else:
        rerank(estimates, rating_set.protocol.sign)
        estimates.caveats = []  # That is this design's usual ranking, and no sign of a fault.
    if apart := next((pair for pair in estimates.pairs if pair.difference is None), None):
        estimates.advice = (
            f"{apart.a} and {apart.b} have not shared a screen yet, even through other systems. "
            "Rate more, so that they meet."
        )
    real = rating_set.counted[rating_set.counted.kind == "system"]
    if alone := int(stands_alone(real).sum()):
        estimates.methods += (
            f" The verdicts leave out {count(alone, 'score')} for which the screen showed no other "
            "system."
        )


def add_preferences(estimates: Estimates, rating_set: RatingSet) -> None:
    """The pairs' counts become those of the screens that they shared. No verdict changes."""
    judged = judgements(rating_set)
    if judged.empty:
        return
    votes = by_segment(judged)
    add_strengths(estimates.systems, judged, votes, with_ranks=False)
    met = {(p.a, p.b): p for p in compare([s.name for s in estimates.systems], judged, votes)}
    for pair in estimates.pairs:
        own = met[pair.a, pair.b]
        pair.better, pair.same, pair.worse, pair.n = own.better, own.same, own.worse, own.n
        pair.by_segment = own.by_segment
        vars(pair).pop("p_sign", None)  # It tested the counts that these replace.
    estimates.methods += (
        " Two outputs on one screen also gave a preference or a tie, from which each system’s "
        "strength was estimated by a Bradley-Terry model. No verdict rests on these."
    )
