"""A later round's raters may be harsher. benchmarks/reuse.py has the long runs."""

import numpy as np
import pytest

from campaigns.protocols import protocols
from campaigns.results.estimates.modelled import model_of, verdicts_of
from tests.campaigns.results.simulated_weeks import Weeks, rates, ratings_of


@pytest.mark.parametrize("design", [{"documents": 14}, {"by_document": True, "changed": 0.5}])
def test_harsher_raters_make_no_false_winner(design):
    assert rates(Weeks(harsher=20, **design), runs=100).on_this_test_set <= 0.07


def test_they_would_if_the_weeks_were_ignored():
    assert rates(Weeks(harsher=20), runs=10, knows_rounds=False).on_this_test_set > 0.7


def test_a_true_gain_is_found_and_not_taken_for_mildness():
    found = rates(Weeks(gain=20, harsher=20), runs=30)
    assert found.estimate == pytest.approx(20 * 0.3, abs=0.8) and found.confirmed > 0.85


def test_a_week_that_is_cut_short_finds_the_whole_gain():
    found = rates(Weeks(gain=20, finished=0.5, old_systems=2), runs=30)
    assert found.estimate == pytest.approx(20 * 0.3, abs=1)


def test_without_anchors_a_shift_is_no_verdict():
    ratings, _ = ratings_of(Weeks(harsher=20), np.random.default_rng(0))
    ratings = ratings[(ratings.rating_round == 1) | (ratings.system == "new")]
    model = model_of(ratings, protocols()["da"], ["new", "old0"], by_screen=False)
    (verdict,) = verdicts_of(model)
    assert verdict.difference < -3 and not verdict.on_this_test_set
