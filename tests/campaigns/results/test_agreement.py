from unittest.mock import Mock

import krippendorff
import numpy as np
import pandas as pd
import pytest
from sklearn.metrics import cohen_kappa_score
from statsmodels.stats.inter_rater import aggregate_raters, fleiss_kappa

from campaigns.results.stats import agreement
from campaigns.results.stats.preferences import preference_kappa


def scores(seed, raters):
    """(raters, units), on a scale of 0 to 6 whose point 3 nobody uses."""
    random = np.random.default_rng(seed)
    noisy = random.integers(0, 6, 40) + random.integers(-1, 2, (raters, 40))
    return np.array([0, 1, 2, 4, 5, 6.0])[noisy.clip(0, 5)]


def as_frame(matrix):
    rows = [(rater, unit, score) for (rater, unit), score in np.ndenumerate(matrix)]
    return pd.DataFrame(rows, columns=["rater", "unit", "score"]).dropna()


@pytest.mark.parametrize("weights", [None, "linear", "quadratic"])
def test_cohen_matches_scikit_learn_on_the_whole_scale(weights):
    a, b = scores(1, 2)
    expected = cohen_kappa_score(a, b, labels=range(7), weights=weights)
    assert getattr(agreement.cohen(a, b), weights or "unweighted") == pytest.approx(expected)


def test_fleiss_matches_statsmodels():
    matrix = scores(2, 3)
    expected = fleiss_kappa(aggregate_raters(matrix.T)[0])
    assert agreement.fleiss(as_frame(matrix), 3) == (pytest.approx(expected), 40)


@pytest.mark.parametrize("limit", [0, 10**9], ids=["our sums", "the package"])
@pytest.mark.parametrize("level", ["nominal", "ordinal", "interval"])
def test_alpha_matches_the_krippendorff_package_with_gaps(monkeypatch, level, limit):
    monkeypatch.setattr(agreement, "MOST_ALPHA_CELLS", limit)
    matrix = scores(3, 4)
    matrix[np.random.default_rng(3).random(matrix.shape) < 0.4] = np.nan
    expected = krippendorff.alpha(matrix, level_of_measurement=level)
    assert getattr(agreement.alpha(as_frame(matrix)), level) == pytest.approx(expected)


@pytest.mark.parametrize("beyond", [0, 1], ids=["at the limit", "just past it"])
@pytest.mark.parametrize("values", [7, 101])
def test_alpha_leaves_the_package_only_at_its_limit_and_both_ways_agree(
    monkeypatch, values, beyond
):
    units, random = agreement.MOST_ALPHA_CELLS // values**2 + beyond, np.random.default_rng(1)
    first = np.arange(units) % values
    others = (first + random.integers(-2, 3, (2, units))).clip(0, values - 1)
    ratings = as_frame(np.vstack([first, others]).astype(float))
    monkeypatch.setattr(krippendorff, "alpha", package := Mock(wraps=krippendorff.alpha))
    found = agreement.alpha(ratings)
    assert package.call_count == (0 if beyond else 3)
    monkeypatch.setattr(agreement, "MOST_ALPHA_CELLS", 10**9 if beyond else 0)
    assert vars(agreement.alpha(ratings)) == pytest.approx(vars(found))
    assert package.call_count == 3


def test_one_category_is_undefined():
    ratings = as_frame(np.ones((2, 5)))
    assert agreement.cohen_by_pair(ratings)[0].unweighted is None
    assert agreement.fleiss(ratings, 2)[0] is None
    assert agreement.alpha(ratings).interval is None


def test_preference_kappa_takes_chance_from_the_share_of_ties():
    labels = {"x": [1, 1, 0, -1], "y": [1, -1, 0, -1]}
    rows = [(r, n, "a", "b", label) for r in labels for n, label in enumerate(labels[r])]
    pairs = pd.DataFrame(rows, columns=["rater", "segment", "a", "b", "label"])
    chance = 0.25**2 + 2 * 0.375**2
    assert preference_kappa(pairs).kappa == pytest.approx((0.75 - chance) / (1 - chance))
