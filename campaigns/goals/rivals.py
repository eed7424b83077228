"""Other ways to spend a budget, for a replay to compare a goal with.

Each takes the scores in the order of the problem's units, and returns those that it has bought,
with NaN for the others.
"""

import numpy as np

from campaigns.planning.prices import Problem

_FIRST_DOCUMENTS = 20


def evenly(problem: Problem, scores: np.ndarray) -> np.ndarray:
    """All systems on the same units."""
    return _first_units(problem, scores, np.full(scores.shape[1], len(problem.even_plan())))


def by_rank(
    problem: Problem, scores: np.ndarray, per_screen: int, random: np.random.Generator
) -> np.ndarray:
    """WMT26's rule: 20 documents each, then each screen's systems in proportion to 1/rank.

    Two things are read in its favour. Every system goes through the documents in the same order,
    and pays only its part of a full screen, even if the others on it are at another document.
    """
    units, systems = problem.texts.shape
    opening = min(len(problem.even_plan()), _FIRST_DOCUMENTS)
    had = np.full(systems, opening)
    if opening < _FIRST_DOCUMENTS:
        return _first_units(problem, scores, had)
    left, on_screen = problem.budget - problem.even_cost(opening), min(per_screen, systems)
    prices = problem.prices[:, on_screen] / on_screen
    means = scores.cumsum(axis=0)[problem.starts[1:] - 1] / problem.starts[1:, None]
    while len(able := np.flatnonzero(had < units)):
        ranks = (-means[had - 1, np.arange(systems)]).argsort().argsort() + 1
        # The first of exponential clocks with these rates are a weighted draw without repeats.
        drawn = able[(random.exponential(size=len(able)) * ranks[able]).argsort()[:on_screen]]
        if (left := left - prices[had[drawn]].sum()) < 0:
            break
        had[drawn] += 1
    return _first_units(problem, scores, had)


def _first_units(problem: Problem, scores: np.ndarray, counts: np.ndarray) -> np.ndarray:
    return np.where(np.arange(len(scores))[:, None] < problem.starts[counts], scores, np.nan)
