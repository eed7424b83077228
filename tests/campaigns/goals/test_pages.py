"""The sequential test where a document or a stretch is dealt whole."""

import numpy as np
import pytest

from campaigns.goals.replay import spend
from campaigns.planning.prices import spread_over_lengths
from campaigns.results.stats.pages import Pages
from campaigns.results.stats.sequences import look
from campaigns.results.stats.standing import assess
from tests.campaigns.goals.on_pages import FEW_LONG, UNEVEN, Case, campaign, claims


@pytest.mark.parametrize(
    "case", [Case((10,) * 40, luck=0), Case(UNEVEN, tilt=15), Case(FEW_LONG, tilt=10)]
)
def test_systems_that_are_equal_on_this_test_set_are_seldom_told_apart(case):
    _, on_this_test_set, as_segments = claims(case, 200)
    assert on_this_test_set <= 0.05
    assert as_segments > 0.1  # Twice the level.


@pytest.mark.parametrize("case", [Case(UNEVEN, luck=12), Case((60,) * 8, stretch=10, luck=8)])
def test_luck_on_documents_is_seldom_confirmed(case):
    assert claims(case, 200)[0] <= 0.05


def test_a_true_lead_is_confirmed_on_uneven_documents():
    assert claims(Case(UNEVEN), 40, lead=10)[0] > 0.8


def test_on_pages_of_one_length_the_error_is_that_of_their_means():
    differences = np.random.default_rng(1).normal(3, 20, (120, 1))
    looks = look(differences, 0.05, 1e-6, Pages(np.arange(120) // 4, 4))
    means = differences.reshape(30, 4).mean(axis=1)
    last = looks.count[-1], looks.mean[-1], looks.variance[-1]
    assert np.ravel(last) == pytest.approx([30, means.mean(), means.var()])


def test_short_pages_decide_nothing_before_a_far_longer_one_has_come():
    scores = np.random.default_rng(2).normal([70, 50], 10, (40, 2))
    for longest, is_decided in ((1, True), (100, False)):
        standing = assess(scores, 100, (), Pages(np.arange(40), longest))
        assert standing.on_this_test_set.answers("best") == is_decided


def test_pages_that_raters_work_on_at_once_are_kept_apart():
    _, scores, documents, pages = campaign(np.random.default_rng(3), Case((4,) * 30))
    mixed = np.arange(120).reshape(15, 2, 4).transpose(0, 2, 1).ravel()  # Two raters in turn.
    in_turn = Pages.of(pages.numbers[mixed].tolist(), 4)
    ours = assess(scores[mixed], 100, [documents[row] for row in mixed], in_turn)
    apart = assess(scores, 100, documents, pages)
    np.testing.assert_allclose(ours.new_documents, apart.new_documents)
    assert ours.variance == pytest.approx(apart.variance)


def test_the_planner_buys_whole_pages_and_pays_for_each_screen():
    problem, scores, documents, pages = campaign(np.random.default_rng(4), Case(UNEVEN, systems=7))
    run = spend(problem, scores, 100, documents)
    rated = ~np.isnan(run.seen)
    assert (rated == rated[pages.first_rows[pages.numbers[: len(rated)]]]).all()
    assert run.spent == np.ceil(rated.sum(axis=1) / 3).sum() <= problem.budget
    assert not rated.all()


def test_any_first_part_of_the_order_has_short_and_long_pages_in_proportion():
    sizes = np.array([1] * 80 + [9] * 16 + [70] * 4)
    order = spread_over_lengths(sizes.tolist(), np.random.default_rng(5))
    assert sorted(sizes[order[:25]]) == [1] * 20 + [9] * 4 + [70]
