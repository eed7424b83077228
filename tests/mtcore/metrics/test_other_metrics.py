"""Metrics that sacreBLEU lacks, against values worked out from their definitions."""

import itertools
import math

import numpy as np
import pytest

from mtcore.metrics.external import external_metric, mean_statistics
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.significance import intervals, paired_tests
from tests.mtcore.metrics.scoring import measured, score


def test_error_rates_take_the_nearest_reference_over_the_mean_length():
    assert score("wer", "b c a", "a b c") == pytest.approx(200 / 3)
    assert score("ter", "b c a", "a b c") == pytest.approx(100 / 3)
    assert score("wer", "a b x", "a b c", "p q r s t") == pytest.approx(25)
    assert score("cer", "kitten ", "sitting") == pytest.approx(300 / 7)
    assert score("wer", "我喜欢猫", "我喜欢狗", language="zh") == pytest.approx(25)


def test_meteor_counts_stems_and_the_fewest_chunks():
    reference = "the cat sat on the mat"
    assert score("meteor", "on the mat the cat sat", reference) == pytest.approx(100 - 50 / 27)
    recall, penalty = 2 / 6, 0.5 / 8
    expected = 100 * recall / (0.9 + 0.1 * recall) * (1 - penalty)
    assert score("meteor", "The cats", reference) == pytest.approx(expected)
    assert score("meteor", "dog", reference) == 0
    assert "match:exact+stem" in measured("meteor", ["a"], ["a"], language="de").signature
    assert "match:exact|" in measured("meteor", ["a"], ["a"], language="sw").signature


def test_lebleu_credits_a_compound_but_not_a_distant_word_or_a_repeat():
    assert score("lebleu", "a b c d e", "a b c d e") == pytest.approx(100)
    brevity = math.exp(1 - 8 / 7)
    assert score("lebleu", "haustür", "haus tür") == pytest.approx(100 * 7 / 8 * brevity)
    assert score("lebleu", "abxxx", "abcde") == pytest.approx(40)
    assert score("lebleu", "axxxx", "abcde") == 0
    assert score("lebleu", "abc abc", "abc") == pytest.approx(100 * (1 / 2 + 3 / 7) / 2)


def test_a_partial_reference_scores_only_its_segments():
    found = measured("chrf", ["right", "wrong"], ["right", None])
    assert found.score() == 100 and found.score(np.array([False, True])) is None


def means(**scores):
    metric = external_metric("mean", "mean", True, False, None)
    return {
        k: Measurement(metric, "", mean_statistics(np.array(v, float))) for k, v in scores.items()
    }


def test_randomisation_approaches_the_exact_permutation_test():
    gaps = np.array([3, 1, -1, 2, 2, 0, 4, -2, 1, 1])
    signs = np.array(list(itertools.product([1, -1], repeat=len(gaps))))
    exact = np.mean(np.abs(signs @ gaps) >= abs(gaps.sum()))
    found = paired_tests(means(a=[*gaps, 50], b=[0] * 10 + [np.nan]))
    assert found["a", "b"] == pytest.approx(exact, abs=0.01)


def test_the_bootstrap_approaches_the_normal_theory():
    noise = np.random.default_rng(1).normal(size=400)
    gaps = (noise - noise.mean()) / noise.std() + 1.96 / 20
    systems = means(a=gaps, b=np.zeros(400))
    assert intervals(systems)["a"] == pytest.approx((0, 2 * 1.96 / 20), abs=0.012)
    assert paired_tests(systems, "bootstrap")["a", "b"] == pytest.approx(0.05, abs=0.02)


def test_systems_without_common_segments_have_no_p():
    assert paired_tests(means(a=[1, 2, np.nan], b=[np.nan, np.nan, 3])) == {("a", "b"): None}
