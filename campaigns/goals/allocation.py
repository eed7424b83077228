"""Chooses which systems are rated on each of the units that are still to come.

The units have one fixed order and each is dealt once, with all its systems together. A plan
covers the whole remaining budget, so raters can go on with it until the next one is made.
"""

from dataclasses import dataclass

import numpy as np

from campaigns.goals.doubt import doubt
from campaigns.planning.prices import Problem
from campaigns.results.stats.standing import Standing


@dataclass(frozen=True)
class Plan:
    chosen: np.ndarray  # (unit, system), from the first unit that has not been dealt.
    weights: np.ndarray


def plan(problem: Problem, standing: Standing | None, dealt: int, spent: float) -> Plan:
    """Each system's total of segments is in proportion to its doubt, as far as the budget goes."""
    starts = problem.starts
    weights = np.ones(problem.texts.shape[1])
    if standing:
        weights = doubt(problem.goal, standing, int(starts[-1]), problem.guess)
    # A ranking lets a system that was set aside catch up. For the best system, late segments
    # belong to the few that can still win.
    had = np.diag(standing.shared) if standing and problem.goal == "ranking" else starts[dealt]
    steps = starts[dealt:-1] - starts[dealt]

    def chosen_at(scale: float) -> np.ndarray:
        more = np.floor(scale * weights) - had
        return steps[: np.searchsorted(steps, np.sort(more)[-2]), None] < more

    # The scale has no upper end, since a system in little doubt may use what others cannot.
    low, high = 0.5, 1e16
    while high - low > 0.01 + 1e-4 * low:
        middle = (low * high) ** 0.5
        fits = problem.costs(dealt, chosen_at(middle)).sum() <= problem.budget - spent
        low, high = (middle, high) if fits else (low, middle)
    return Plan(chosen_at(low), weights)
