"""Counts the segments that nobody rated, as all outputs were identical, as the ties that they are.

Their share is known exactly, so it scales each difference and interval, and changes no p-value.
"""

from statistics import fmean

from campaigns.results.figures import Estimates, Pair

_OF_A_PAIR = ("difference", "low", "high", "test_set_low", "test_set_high", "detectable")
_ADJUSTED = ("adjusted", "adjusted_low", "adjusted_high")


def scale_by_ties(estimates: Estimates, share: float) -> None:
    """For the model's estimates. A goal's come from `Standing.with_ties`."""
    for pair in estimates.pairs:
        for name in _OF_A_PAIR:
            if (value := getattr(pair, name)) is not None:
                setattr(pair, name, value * (1 - share))
    # What the identical outputs would have scored is not known, only that it is the same for all.
    if levels := [system.adjusted for system in estimates.systems if system.adjusted is not None]:
        middle = fmean(levels)
        for system in estimates.systems:
            for name in _ADJUSTED:
                if (value := getattr(system, name)) is not None:
                    setattr(system, name, middle + (value - middle) * (1 - share))


def count_ties(estimates: Estimates, share: float) -> None:
    for pair in estimates.pairs:
        _count_ties(pair, share)
    estimates.methods += (
        f" On {share:.0%} of the sampled segments all outputs were identical. Those were not "
        "rated, and count as ties in the differences and their intervals."
    )
    estimates.caveats.append(
        f"The {share:.0%} of segments with identical outputs count as ties in the differences and "
        "the adjusted scores. How good the systems are there was not rated."
    )


def _count_ties(pair: Pair, share: float) -> None:
    """In proportion to the segments that are rated so far."""
    ties = round(pair.n * share / (1 - share))
    pair.same, pair.n = pair.same + ties, pair.n + ties
    if votes := pair.by_segment:
        votes.same += round((votes.better + votes.same + votes.worse) * share / (1 - share))
