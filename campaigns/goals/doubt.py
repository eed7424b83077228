"""How much more each system needs rating. Guesses here cost ratings, never a false verdict.

The aim is the answer that rating the whole sample would give, so a system's uncertainty falls to
nothing as it is rated on all of it.
"""

import numpy as np
import scipy

from campaigns.goals.first_guess import shrunk
from campaigns.results.stats.standing import Standing

# Tempers the chance of being best, so that an unlucky start is not final. From 0.5 to 1 makes
# little difference on synthetic campaigns.
_TEMPER = 0.75
_LEAST = 1e-9  # An open system, however hopeless, gets what the others cannot use.
_NODES = np.linspace(-5, 5, 41)


def doubt(
    goal: str, standing: Standing, segments: int, guess: np.ndarray | None = None
) -> np.ndarray:
    """A weight for each system: 1 for the two most in doubt, and 0 for a settled one."""
    levels, here = standing.levels, standing.on_this_test_set
    is_answered = standing.is_decided(goal)
    # If rating goes on after the answer is in, it sharpens the estimates of all systems.
    in_play = standing.final.unsettled(goal) | is_answered
    awaits_confirmation = here.answers(goal) and not is_answered
    if awaits_confirmation or np.isnan(levels).any() or not standing.variance:
        return in_play.astype(float)
    unseen = np.maximum(1 / np.maximum(standing.shared, 1) - 1 / segments, 1 / segments**2)
    variances = standing.variance * unseen
    pairs = ~np.eye(len(levels), dtype=bool) if is_answered else here.open_pairs

    def weights_at(levels: np.ndarray, own: np.ndarray) -> np.ndarray:
        if goal == "ranking":
            surer = own / np.diag(variances)
            logs = _log_density_of_ties(levels, variances * (surer[:, None] + surer), pairs)
        else:
            logs = _TEMPER * _log_chance_of_best(levels, np.sqrt(own))
        # A system is only ever rated beside another, so the first needs no more than the second.
        second = np.sort(logs[in_play])[-2]
        return np.where(in_play, np.exp(np.clip(logs - second, np.log(_LEAST), 0)), 0)

    by_ratings = weights_at(levels, np.diag(variances))
    if guess is None:
        return by_ratings
    # Metrics are often unfair to one system. So they can raise a weight, but never lower one.
    return np.maximum(by_ratings, weights_at(*shrunk(levels, np.diag(variances), guess)))


def _log_chance_of_best(levels: np.ndarray, errors: np.ndarray) -> np.ndarray:
    values = levels[:, None] + errors[:, None] * _NODES  # (system, node)
    below = scipy.special.log_ndtr((values[:, :, None] - levels) / errors)  # (system, node, rival)
    below_all_rivals = below.sum(axis=2) - scipy.special.log_ndtr(_NODES)
    return np.logaddexp.reduce(below_all_rivals - _NODES**2 / 2, axis=1)


def _log_density_of_ties(
    levels: np.ndarray, variances: np.ndarray, pairs: np.ndarray
) -> np.ndarray:
    """The likelier a tie in a system's pairs, the likelier more ratings of it correct one."""
    logs = -((levels[:, None] - levels) ** 2) / (2 * variances) - np.log(variances) / 2
    return np.logaddexp.reduce(np.where(pairs, logs, -np.inf), axis=1)
