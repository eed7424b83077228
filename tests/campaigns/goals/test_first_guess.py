import numpy as np
import pytest

from campaigns.goals.doubt import doubt
from campaigns.goals.first_guess import guess_from, shrunk
from campaigns.results.stats.standing import assess
from tests.campaigns.goals.guided import false_winners, guided_run
from tests.campaigns.goals.simulated import direct


def test_metrics_count_alike_whatever_their_scale_and_an_unscored_system_has_no_guess():
    scores = np.array([[30, 0.3, 7], [20, 0.1, 7], [10, 0.2, 7], [np.nan] * 3])
    assert guess_from(scores) == pytest.approx(
        [2**0.5, -(0.5**0.5), -(0.5**0.5), np.nan], nan_ok=True
    )
    assert guess_from(scores[:2]) is None
    assert guess_from(scores[:, 2:]) is None
    assert guess_from(np.array([[1, 3], [2, 2], [3, 1.0]])) is None


def test_the_guess_moves_unsure_levels_and_hardly_sure_ones():
    levels, guess = np.array([70, 71, 69, 60, 65.0]), np.array([1.4, 0, 0, -1.4, np.nan])
    unsure, sure = (shrunk(levels, np.full(5, v), guess)[0] for v in (25, 0.05))
    assert unsure[0] > unsure[1] and unsure[4] == 65
    assert sure == pytest.approx(levels, abs=0.1)


@pytest.mark.parametrize("goal", ["best", "ranking"])
def test_a_metric_raises_some_weights_and_never_lowers_one(goal):
    random, gains = np.random.default_rng(1), []
    for _ in range(10):
        standing = assess(direct(random, 12, random.normal(0, 4, 8)), 100)
        guess = guess_from(random.normal(size=(8, 1)))
        gains.append(doubt(goal, standing, 300, guess) - doubt(goal, standing, 300))
    assert np.min(gains) == 0 and np.max(gains) > 0.1


def test_a_metric_that_favours_one_of_two_equal_systems_makes_no_winner():
    decided, favourite_leads = false_winners(40)
    assert decided <= 0.05
    assert 0.3 < favourite_leads < 0.7


def test_a_metric_that_puts_the_best_system_last_does_not_starve_it():
    quality = np.array([6, 0, 0, -2, -4, -6])
    for seed in range(10):
        scores = direct(np.random.default_rng(seed), 300, quality)
        run = guided_run(scores, [-20, *quality[1:]], 0.35)
        segments = np.diag(run.standing.shared)
        assert run.standing.order[0] == 0 and segments[0] > 0.8 * segments.max()
        np.testing.assert_array_equal(run.standing.levels, assess(run.seen, 100).levels)
