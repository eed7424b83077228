import numpy as np
import pytest

from campaigns.results.stats import control_variates
from tests.campaigns.results.simulated_metrics import (
    EQUAL_SYSTEMS,
    Study,
    error_saved,
    outcomes,
    wmt23,
)


def sample(seed=0, size=400, rated=80, systems=3):
    random = np.random.default_rng(seed)
    quality = random.normal(0, 10, (size, systems)) + random.normal(50, 8, (size, 1))
    scores = quality + random.normal(0, 5, quality.shape)
    scores[rated:] = np.nan
    return scores, (quality + random.normal(0, 5, quality.shape))[..., None]


@pytest.mark.parametrize("share", [0.05, 0.1, 0.2])
def test_six_metrics_save_15_percent_of_the_squared_error_at_wmt23(shared, share):
    human, metrics, documents = wmt23(shared / "data/wmt23-heen")
    assert human.shape == (820, 12)
    assert min(error_saved(human, metrics.values(), documents, share, runs=100)) >= 0.15


def test_a_metrics_liking_for_a_system_its_scale_and_its_direction_change_nothing():
    scores, metrics = sample()
    found = control_variates.corrections(scores, metrics)
    partial = control_variates.corrections(scores, -0.01 * (metrics + np.c_[[30, 0, -5]]))
    assert np.abs(found.held_out).max() > 1
    assert partial.held_out == pytest.approx(found.held_out)
    assert found.expected.mean(axis=0) == pytest.approx(0, abs=1e-9)


def test_no_rating_takes_part_in_its_own_correction():
    scores, metrics = sample()
    before = control_variates.corrections(scores, metrics).held_out
    scores[7] += [40, -40, 0]
    after = control_variates.corrections(scores, metrics).held_out
    assert after[7] == pytest.approx(before[7])
    assert after[8] != pytest.approx(before[8])


def test_running_corrections_depend_only_on_earlier_ratings():
    scores, metrics = sample()
    whole = control_variates.running_corrections(scores, metrics)
    scores[40:] = np.nan
    assert control_variates.running_corrections(scores, metrics)[:41] == pytest.approx(whole[:41])
    assert np.abs(whole[:41]).max() > 1


@pytest.mark.parametrize("fault", ["constant", "absent", "only the rated", "infinite"])
def test_a_metric_that_says_nothing_of_the_unrated_segments_corrects_nothing(fault):
    scores, metrics = sample()
    if fault == "only the rated":
        metrics[80:] = np.nan
    else:
        metrics[:] = {"constant": 7, "absent": np.nan, "infinite": np.inf}[fault]
    assert not control_variates.corrections(scores, metrics).held_out.any()


def test_useless_metrics_cost_next_to_nothing():
    factors = []
    for seed in range(20):
        scores, _ = sample(seed, rated=30)
        noise = np.random.default_rng(seed + 100).normal(size=(400, 3, 10))
        corrected = scores - control_variates.corrections(scores, noise).held_out
        factors.append(control_variates.ratings_factor(scores, corrected))
    assert 0.97 < np.mean(factors) < 1.01


def test_systems_that_share_no_segment_are_corrected_too():
    scores, metrics = sample(rated=240)
    scores[np.arange(400)[:, None] % 3 != np.arange(3)] = np.nan
    corrected = scores - control_variates.corrections(scores, metrics).held_out
    assert control_variates.ratings_factor(scores, corrected) > 1.5


def test_a_metric_that_favours_one_of_two_equal_systems_names_no_more_false_winners():
    """`benchmarks.control_variates` gives each design's own rate."""
    found = [outcomes(study, 50, seed) for seed, study in enumerate(EQUAL_SYSTEMS.values())]
    # Two standard errors above 5%, for these 400 campaigns.
    assert np.mean(found, axis=0).max() < 0.072


def test_a_true_lead_is_found_more_often_with_a_good_metric():
    study = Study(lead=5)
    assert outcomes(study, 40)[0] > outcomes(study, 40, alone=True)[0] + 0.1


def test_a_sparse_sample_does_not_tell_equal_systems_apart_on_this_test_set():
    assert outcomes(Study(), 250, seed=1, alone=True)[1] < 0.08
