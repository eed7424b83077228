from collections import Counter

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaigns.goals.allocation import plan
from campaigns.goals.replay import spend
from campaigns.planning.prices import Problem, number_texts, spread_over_documents
from campaigns.results.stats.standing import assess
from tests.campaigns.goals.simulated import direct, problem_for


@settings(max_examples=40, deadline=None, derandomize=True)
@given(
    st.sampled_from(["best", "ranking"]),
    st.integers(2, 8),
    st.integers(1, 60),
    st.integers(0, 600),
    st.sampled_from([0, 1, 50]),
)
def test_a_run_keeps_to_its_budget_and_rates_no_system_alone(goal, systems, size, budget, noise):
    random = np.random.default_rng(budget)
    scores = random.integers(0, noise + 1, (size, systems)).astype(float)
    texts = number_texts(random.integers(0, systems, (size, systems)).tolist())
    run = spend(Problem(goal, budget, texts, np.arange(systems + 1)), scores, span=100)
    rated = ~np.isnan(run.seen)
    assert run.spent == sum(len(set(row[on])) for row, on in zip(texts, rated, strict=False))
    assert run.spent <= budget
    assert (rated.sum(axis=1) >= 2).all()


@pytest.mark.parametrize("goal", ["best", "ranking"])
def test_the_planner_sees_neither_unasked_ratings_nor_harshness(goal):
    random = np.random.default_rng(1)
    scores = direct(random, 200, [0, 1, 3, 6, 7, 12])
    problem = problem_for(scores, goal, 0.5)
    run = spend(problem, scores, 100)
    other = random.uniform(0, 100, scores.shape)
    asked = ~np.isnan(run.seen)
    other[: len(asked)][asked] = run.seen[asked]
    other += random.integers(-40, 40, (200, 1))
    assert np.array_equal(~np.isnan(spend(problem, other, 100).seen), asked)
    assert not asked.all()


def test_the_budget_goes_to_the_systems_that_can_still_win():
    scores = direct(np.random.default_rng(2), 400, [0, 0, -15, -15, -20, -25])
    run = spend(problem_for(scores, "best", 0.45), scores, 100)
    segments = np.diag(run.standing.shared)
    assert segments[:2].min() > 390
    assert segments[2:].max() < 120


def test_a_ranking_spends_on_close_neighbours_wherever_they_stand():
    scores = direct(np.random.default_rng(3), 400, [25, 10, -10, -10, -30])
    run = spend(problem_for(scores, "ranking", 0.6), scores, 100)
    segments = np.diag(run.standing.shared)
    assert segments[[2, 3]].min() > 2 * segments[[0, 4]].max()


def test_a_settled_system_is_dropped_although_the_budget_would_allow_it():
    scores = direct(np.random.default_rng(4), 300, [0, 0, -40])
    made = plan(problem_for(scores, "best", 1), assess(scores[:60], 100), dealt=60, spent=180)
    assert made.chosen.sum(axis=0).tolist() == [240, 240, 0]


def test_any_first_part_of_the_order_draws_on_all_documents_in_proportion():
    documents = ["long"] * 60 + ["middle"] * 30 + ["short"] * 10
    order = spread_over_documents(documents, np.random.default_rng(5))
    assert sorted(order) == list(range(100))
    assert Counter(documents[i] for i in order[:20]) == {"long": 12, "middle": 6, "short": 2}


def test_any_first_part_of_the_order_covers_a_document_evenly_and_favours_no_segment():
    random = np.random.default_rng(6)
    firsts = np.array([spread_over_documents([""] * 96, random)[:24] for _ in range(400)])
    assert (np.sort(firsts) // 4 == np.arange(24)).all()
    assert np.bincount(firsts.ravel()) / 400 == pytest.approx(0.25, abs=0.08)
