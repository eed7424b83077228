"""Seeded simulations. Each bound is the nominal rate, give or take 2.5 standard errors."""

import numpy as np
import pytest

from tests.campaigns.results.simulated import campaign, estimates, pass_rate, rates

RUNS = 200


@pytest.mark.parametrize(
    "design",
    [{"document_size": 10}, {"compare_by": "preference", "raters_per_item": 3, "segments": 200}],
    ids=["scores in 12 documents", "preferences of three raters"],
)
def test_intervals_cover_95_percent_and_equal_systems_differ_in_5(design):
    found = rates(RUNS, **design)
    assert 0.91 <= found["coverage"] <= 0.99
    assert 0.01 <= found["claimed"] <= 0.09


@pytest.mark.parametrize("compare_by", ["z", "preference"])
def test_real_differences_are_found(compare_by):
    result = estimates(campaign(np.random.default_rng(1), [40, 60, 50], segments=200), compare_by)
    assert [(s.name, s.cluster) for s in result.systems] == [("1", 1), ("2", 2), ("0", 3)]
    assert all(pair.confirmed == pair.a for pair in result.pairs)


def test_a_random_clicker_is_flagged_and_a_harsh_but_honest_rater_is_not():
    assert 0.03 <= pass_rate("random") <= 0.07
    assert pass_rate("harsh") >= 0.98
