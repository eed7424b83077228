"""Simulated goals whose planner has a metric's scores, for better or worse."""

from dataclasses import replace

import numpy as np

from campaigns.goals.first_guess import guess_from
from campaigns.goals.replay import spend
from tests.campaigns.goals.simulated import direct, problem_for


def guided_run(scores, metric, share):
    guess = None if metric is None else guess_from(np.array(metric, dtype=float)[:, None])
    return spend(replace(problem_for(scores, "best", share), guess=guess), scores, 100)


def false_winners(runs):
    """Two equal systems lead three others, and the metric puts one of the two far ahead.

    Returns the shares that decide between them, and that end with the favourite in the lead.
    """
    found = []
    for seed in range(runs):
        scores = direct(np.random.default_rng(seed), 300, [0, 0, -4, -8, -12])
        standing = guided_run(scores, [10, 0, -4, -8, -12], 0.5).standing
        beats = standing.on_this_test_set.beats
        found.append([beats[0, 1] or beats[1, 0], standing.levels[0] > standing.levels[1]])
    return np.mean(found, axis=0)


def best_found(share, runs):
    """The shares that find the best of ten systems: without a metric, with one that correlates
    0.85 with the truth, and with the same one if it puts the best system last.
    """
    found = []
    for seed in range(runs):
        random = np.random.default_rng([2, seed])
        scores = direct(random, 300, random.normal(0, 2.5, 10))
        truth = scores.mean(axis=0)
        good = 0.85 * truth / truth.std() + random.normal(0, 0.53, 10)
        unfair = np.where(truth == truth.max(), good.min() - 0.1, good)
        leaders = [guided_run(scores, m, share).standing.order[0] for m in (None, good, unfair)]
        found.append(truth[leaders] == truth.max())
    return np.mean(found, axis=0)
