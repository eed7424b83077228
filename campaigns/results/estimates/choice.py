"""The one way in to the estimates: a convention's ranking, and the model's verdict on each pair."""

import pandas as pd

from campaigns.results.estimates.advice import advice
from campaigns.results.estimates.conclusion import conclusion, model_methods
from campaigns.results.estimates.modelled import add_verdicts, model_of
from campaigns.results.estimates.preferences import judgements, preference_estimates
from campaigns.results.estimates.reranking import is_misled, rerank
from campaigns.results.estimates.scores import draw_clusters, score_estimates
from campaigns.results.estimates.sequential import goal_estimates
from campaigns.results.estimates.shared_screens import (
    add_preferences,
    is_contrastive,
    rank_within_screens,
)
from campaigns.results.estimates.ties import count_ties, scale_by_ties
from campaigns.results.figures import Estimates
from campaigns.results.rating_set import RatingSet
from campaigns.results.stats.rounds import Link, link_rounds
from campaigns.results.wording import count, number

_NO_PREFERENCES = "Preferences are undefined: no rater has seen two systems on one screen."
_NO_INTERVAL = (
    "A difference has no interval if it never varies, rests on one segment or one document, or "
    "cannot be separated from segments and raters."
)
_MISLEADING = (
    "The systems were not rated on the same segments by the same raters, and this convention takes "
    "that for differences between them."
)


def estimate(rating_set: RatingSet, ranked_by: str = "") -> Estimates:
    """The ratings are those of one criterion, with z-scores. `ranked_by` is a convention's."""
    share = float(rating_set.counted.identical_share.fillna(0).max())
    if rating_set.goal and (rating_set.counted.kind == "system").any():
        found = goal_estimates(rating_set, share)
    else:
        found = _modelled(rating_set, ranked_by)
        if share:
            scale_by_ties(found, share)
    if not ranked_by and is_contrastive(rating_set):
        add_preferences(found, rating_set)
    if share:
        count_ties(found, share)
    return found


def _modelled(rating_set: RatingSet, ranked_by: str) -> Estimates:
    ratings, protocol = rating_set.counted, rating_set.protocol
    judged = judgements(rating_set) if protocol.side_by_side else pd.DataFrame()
    by_preference = not judged.empty and not ranked_by
    if by_preference:
        found = preference_estimates(rating_set, judged)
    else:
        found = score_estimates(rating_set, ranked_by)
    if protocol.side_by_side and judged.empty:
        found.warnings.append(_NO_PREFERENCES)
    names = [system.name for system in found.systems]
    model = model_of(ratings, protocol, names, by_screen=not judged.empty)
    within_screens = is_contrastive(rating_set)
    link = link_rounds(ratings) if judged.empty and not within_screens else None
    add_verdicts(found, model, protocol.sign)
    found.advice = advice(found.systems, found.pairs, model)
    if by_preference:
        # A sign test knows only the screens on which its two systems met.
        wins = {pair.claimed or pair.won for pair in found.pairs}
        draw_clusters(found.systems, {won for won in wins if won})
    elif within_screens:
        rank_within_screens(found, rating_set, ranked_by)
    elif link:
        if not ranked_by:
            rerank(found, protocol.sign)
        found.caveats[:] = [_on_rounds(link, protocol.sign, is_ranked_so=not ranked_by)]
    elif is_misled(found, model):
        if ranked_by:
            found.caveats.append(_MISLEADING)
            if any(system.adjusted is not None for system in found.systems):
                found.caveats[-1] += " Go by the adjusted scores."
        else:
            rerank(found, protocol.sign)
    found.conclusion = conclusion(found.systems, found.pairs, protocol.sign, model.documents > 0)
    if link:
        found.methods = f"{_round_methods(link)} {found.methods}"
    found.methods = f"{model_methods(model, protocol, len(names), within_screens)} {found.methods}"
    if any(pair.low is None for pair in found.pairs):
        found.warnings.append(_NO_INTERVAL)
    return found


def _on_rounds(link: Link, sign: int, *, is_ranked_so: bool) -> str:
    text = f"The ratings were given in {len(link.rounds)} rounds."
    if not link.last_anchors:
        return (
            f"{text} No text of the last was rated earlier too, so a change in the raters’ "
            "harshness cannot be told from a difference between systems, and the intervals of "
            "systems from different rounds are wide."
        )
    change = sign * (link.shifts[-1] - link.shifts[0])
    then = "The order follows them." if is_ranked_so else "Go by them, and not by this ranking."
    return (
        f"{text} Going by {count(link.last_anchors, 'text')} that it rated again, the last was "
        f"{number(abs(change), 1)} points {'milder' if change > 0 else 'harsher'} than the first. "
        f"The adjusted scores allow for that, and plain means do not. {then}"
    )


def _round_methods(link: Link) -> str:
    return (
        f"The ratings were given in {len(link.rounds)} rounds, whose shifts in harshness were "
        f"estimated from the {count(link.anchors, 'text')} rated in more than one, and subtracted. "
        "The jackknife variance of these shifts was added to that of each difference."
    )
