"""The one way in to the estimates: the order of the systems, and which of them differ."""

from campaigns.results.estimates.preferences import preference_estimates
from campaigns.results.estimates.scores import score_estimates
from campaigns.results.estimates.sequential import goal_estimates
from campaigns.results.figures import Estimates
from campaigns.results.rating_set import RatingSet


def estimate(rating_set: RatingSet) -> Estimates:
    """The ratings are those of one criterion, with z-scores."""
    ratings, protocol = rating_set.counted, rating_set.protocol
    if rating_set.goal and (ratings.kind == "system").any():
        return goal_estimates(rating_set)
    if not protocol.side_by_side:
        return score_estimates(ratings, protocol)
    if by_preference := preference_estimates(ratings, protocol):
        return by_preference
    found = score_estimates(ratings, protocol)
    found.warnings.append("Preferences are undefined: no rater has seen two systems on one screen.")
    return found
