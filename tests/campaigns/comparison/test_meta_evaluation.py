import json

import numpy as np
import pytest

from campaigns.results.stats import meta_evaluation as meta
from tests.builders import make_testset, upload


def test_the_wmt23_figures_from_imported_scores(shared, project, api):
    folder = shared / "data/wmt23-ende-esa"
    expected = json.loads((folder / "expected.json").read_text())
    testset = make_testset(project, 557, sorted(set(expected["published"]["mqm"]) - {"refA"}))
    paths = [*folder.glob("metrics/*"), folder / "human/mqm.seg.score"]
    files = [upload(path.name, path.read_text()) for path in paths]
    url = f"/api/v1/testsets/{testset.pk}"
    imported = api.post(f"{url}/scores/", {"file": files}, format="multipart").json()
    assert "synthetic_ref" in imported["warnings"][0]
    found = {r["metric"]: r for r in api.get(f"{url}/meta-evaluation/?human=mqm").json()["metrics"]}
    assert set(found) == set(expected["measured"]["meta_evaluation"])
    for metric, wanted in expected["measured"]["meta_evaluation"].items():
        system, segment = found[metric]["system"], found[metric]["segment"]
        ours = (
            system["pearson"],
            system["accuracy"],
            segment["pearson"],
            segment["accuracy_with_ties"],
        )
        keys = "sys_pearson", "sys_accuracy", "seg_pearson", "acc_eq"
        assert ours == pytest.approx([wanted[key] for key in keys], abs=1e-9)
        # Both sides draw their own permutations.
        assert system["soft_accuracy"] == pytest.approx(wanted["spa"], abs=0.005)
        assert len(found[metric]["disagreements"]) == round(66 * (1 - wanted["sys_accuracy"]))
        assert segment["n"] == 12 * 460


def test_the_tie_threshold_is_the_one_that_agrees_most():
    human = np.array([[1, 5], [1, 3], [0, np.nan]])
    metric = np.array([[0.5, 0.1], [0.75, 0.9], [0, 0.3]])
    # With 0.25 as a tie, all three pairs of the first segment are right; the second's one is wrong.
    assert meta.accuracy_with_ties(human, metric) == pytest.approx((0.5, 0.25))


def test_an_outlier_flatters_a_useless_metric():
    human, metric = np.array([80.0, 81, 82, 83, 20]), np.array([31.0, 30, 29, 28, 5])
    assert meta.outliers(human).tolist() == [False] * 4 + [True]
    unknown = np.full((5, 5), np.nan)
    assert meta.system_level(human, metric, unknown, unknown)["pearson"] > 0.98
    without = meta.system_level(human[:4], metric[:4], unknown, unknown)
    assert without["pearson"] == pytest.approx(-1) and without["soft_accuracy"] is None


def test_equal_scores_have_no_correlation():
    found = meta.segment_level(np.array([[1.0, 2], [3, 4]]), np.full((2, 2), 0.1))
    assert found["pearson"] is None and found["kendall"] is None
