"""Results of ESA and MQM where several translations shared a screen."""

import numpy as np
import pytest
from statsmodels.formula.api import ols

from campaigns.protocols import protocols
from campaigns.ratings.table import Rating
from campaigns.results.estimates.modelled import model_of
from campaigns.results.frame import read_frame
from campaigns.results.pipeline import analyze
from campaigns.results.rating_set import Design, RatingSet
from tests.campaigns.results import simulated_screens

ESA = protocols()["esa"]
QUALITY = {"a": 70, "b": 70, "poor": 30, "good": 90}


def screen(rater, segment, item, scores, **more):
    return [
        Rating(rater, segment, system, score, item=item, position=n, target=system, **more)
        for n, (system, score) in enumerate(scores.items(), 1)
    ]


def results_of(ratings, rank_by="", **design):
    rating_set = RatingSet(read_frame(ratings), ESA, ESA.default_settings(), Design(**design))
    return analyze(rating_set, rank_by=rank_by)


def flattered():
    """a mostly stands beside the poor system and b beside the good one, and that moves scores."""
    random, ratings = np.random.default_rng(1), []
    for segment in range(1, 61):
        groups = [("a", "poor"), ("b", "good")] if segment % 4 else [("a", "good"), ("b", "poor")]
        for index, group in enumerate(groups):
            middle = np.mean([QUALITY[name] for name in group])
            scores = {n: QUALITY[n] + 0.5 * (QUALITY[n] - middle) + random.normal() for n in group}
            ratings += screen("r", segment, 2 * segment + index, scores)
    return ratings


def pair_of(results, *names):
    return next(pair for pair in results.figures.pairs if {pair.a, pair.b} == set(names))


def test_a_system_does_not_win_by_standing_beside_a_poor_one():
    results = results_of(flattered())
    systems = {system.name: system for system in results.figures.systems}
    assert systems["a"].mean - systems["b"].mean > 7
    assert abs(pair_of(results, "a", "b").difference) < 1
    assert not pair_of(results, "a", "b").on_this_test_set
    assert [systems[name].cluster for name in ("good", "a", "b", "poor")] == [1, 2, 2, 3]
    assert results.figures.ranked_by == "adjusted"
    assert "fixed terms for system and screen" in " ".join(results.methods)


def test_a_convention_is_followed_with_a_caveat_and_changes_no_verdict():
    results = results_of(flattered(), "mean")
    assert results.figures.order == ["good", "a", "b", "poor"]
    assert not pair_of(results, "a", "b").on_this_test_set
    assert any("beside worse ones" in caveat for caveat in results.caveats)


def test_preferences_count_only_the_screens_that_two_systems_shared():
    results = results_of(flattered())
    met, apart = pair_of(results, "a", "poor"), pair_of(results, "a", "b")
    assert (met.a, met.better, met.same, met.worse, met.n) == ("a", 45, 0, 0, 45)
    assert apart.n == 0
    strengths = [system.strength for system in results.figures.systems]
    assert strengths[0] > strengths[1] > strengths[3]


@pytest.mark.parametrize("raters", [1, 2])
def test_the_estimates_are_those_of_least_squares_with_a_term_for_each_screen(raters):
    design = simulated_screens.Design((1,) * 12, 5, raters_per_item=raters, by_document=False)
    ratings = simulated_screens.campaign(np.random.default_rng(1), design)
    model = model_of(ratings, ESA, list(range(5)), by_screen=False)
    fit = ols("score ~ C(system) + C(item)", ratings).fit()
    expected = [fit.params[f"C(system)[T.{n}]"] for n in range(1, 5)]
    assert model.test_set.estimate[1:, 0] == pytest.approx(expected)
    assert model.documents == 0


def test_an_output_that_meets_others_again_is_no_new_evidence():
    random, once, often = np.random.default_rng(1), [], []
    for segment in range(1, 21):
        scores = dict(zip("abc", random.normal(60, 10, 3), strict=True))
        once += screen("r", segment, segment, scores)
        for n, pair in enumerate(["ab", "bc", "ac"]):
            often += screen(f"r{n}", segment, segment, {name: scores[name] + n for name in pair})
    first, second = (pair_of(results_of(ratings), "a", "b") for ratings in (once, often))
    assert (second.low, second.high) == pytest.approx((first.low, first.high))


def test_false_winners_are_rare_where_pages_differ_in_harshness():
    within, as_if_alone = simulated_screens.rates(simulated_screens.Design(systems=7), 40)
    assert within.on_this_test_set <= 0.125 < 0.3 < as_if_alone.on_this_test_set


def test_systems_that_have_not_met_are_not_compared_and_the_advice_says_why():
    ratings = []
    for segment in range(1, 9):
        ratings += screen("r", segment, 1, {"a": 80 + segment, "b": 60}, document="d")
        ratings += screen("r", segment, 2, {"c": 70, "d": 50 + segment}, document="d")
    results = results_of(ratings)
    assert pair_of(results, "a", "c").difference is None
    assert pair_of(results, "a", "b").difference == pytest.approx(24.5)
    assert "have not shared a screen" in results.figures.advice


def test_a_text_that_stood_alone_counts_in_the_mean_and_the_methods_say_so():
    ratings = [*flattered(), *screen("r", 61, 999, {"a": 0})]
    before, after = results_of(flattered()), results_of(ratings)
    assert pair_of(after, "a", "b").difference == pair_of(before, "a", "b").difference
    assert next(s.n for s in after.figures.systems if s.name == "a") == 61
    assert "leave out 1 score for which" in " ".join(after.methods)


def test_identical_outputs_on_a_screen_of_one_text_are_no_shared_screen():
    ratings = [
        Rating("r", n, name, 50 + n * (name == "c"), item=2 * n + (name == "c"), position=1)
        for n in range(1, 9)
        for name in "abc"
    ]
    assert results_of(ratings).figures.ranked_by == "z"


def test_two_columns_with_one_text_do_not_raise_the_agreement_on_preferences():
    ratings = []
    for segment in range(1, 11):
        for rater, other in (("r1", 40), ("r2", 90)):
            rows = screen(rater, segment, segment, {"a": 60, "b": 60, "c": other})
            rows[1].target = "a"
            ratings += rows
    found = results_of(ratings).figures.agreement.preference
    assert (found.n, found.raw) == (10, 0)
