import json

import numpy as np
import pytest

from campaigns.comparison.human_scores import is_human
from campaigns.results.stats import meta_evaluation as meta
from mtcore.metrics.external import external_metric, mean_statistics
from mtcore.scoring.measurements import store_statistics
from tests.builders import make_campaign, make_testset, rate, upload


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


@pytest.fixture
def testset(project):
    """People put the systems in the order a, b, c, d. `lexical` swaps b and c."""
    testset = make_testset(project, 12, "abcd")
    noise = np.random.default_rng(0).normal(size=(3, 4, 12))
    levels = {"mqm": [9, 6, 3, 0], "esa": [90, 60, 30, 0], "lexical": [9, 3, 6, 0]}
    for (name, means), rows in zip(levels.items(), noise, strict=True):
        store(testset, name, rows + np.array(means)[:, None])
    return testset


def store(testset, name, by_segment, by_system=(None,) * 4):
    outputs = testset.outputs.filter(is_reference=False).order_by("system__name")
    for output, scores, score in zip(outputs, by_segment, by_system, strict=True):
        rows = mean_statistics(scores)
        store_statistics(output, name, rows, aggregation="mean", signature="", score=score)


def test_a_metric_without_segment_scores_can_win(editor, api, testset):
    store(testset, "COMET", np.full((4, 12), np.nan), [0.9, 0.8, 0.7, 0.6])
    found = api.get(f"/api/v1/testsets/{testset.pk}/meta-evaluation/?human=mqm").json()["metrics"]
    assert [row["metric"] for row in found] == ["COMET", "lexical"]
    assert found[0]["system"]["soft_accuracy"] is None
    page = editor.get(f"/testsets/{testset.pk}/meta-evaluation/?human=mqm").text
    assert "COMET agrees best with the raters, by pairwise accuracy. It orders 6 of 6" in page
    assert "Left out as human scores: esa." in page


def test_equal_metrics_are_both_named(editor, testset):
    for name in ("one", "two"):
        store(testset, name, np.full((4, 12), np.nan), [4, 3, 2, 1])
    page = editor.get(f"/testsets/{testset.pk}/meta-evaluation/").text
    assert "one and two agree equally well" in page


def test_the_default_is_whatever_has_ratings(api, testset):
    def judged():
        found = api.get(f"/api/v1/testsets/{testset.pk}/meta-evaluation/").json()
        return found["human"], [row["metric"] for row in found["metrics"]]

    campaign = make_campaign(testset)
    assert judged() == ("esa", ["lexical"])
    rate(campaign.participants.first())
    assert judged() == ("Human score", ["lexical"])
    newer = make_campaign(testset)
    rate(newer.participants.first())
    newer.participants.update(excluded=True)
    assert judged() == ("Human score", ["lexical"])


def test_human_scores_are_known_by_name():
    people = ["mqm", "ESA", "wmt-z", "da-sqm", "esa-human1", "Our raters", "wmt23_mqm"]
    machines = ["GEMBA-MQM-src", "wmt22-comet-da", "AutoMQM", "MQM-refA", "humane", "2024"]
    found = [n for n in people + machines if is_human(external_metric(n, True, False, 1))]
    assert found == people


def test_soft_accuracy_needs_every_pair_that_people_can_test():
    human = np.array([[3.0, 4], [2, 3], [1, 2]])
    metric = np.where([[True], [True], [False]], human, np.nan)
    p_values = meta.p_values(human), meta.p_values(metric)
    found = meta.system_level(human.mean(axis=1), human.mean(axis=1), *p_values)
    assert found["soft_accuracy"] is None and found["accuracy"] == 1


@pytest.mark.parametrize("partial", ["mqm", "COMET"])
def test_a_system_gains_nothing_from_having_only_the_easy_segments(api, project, partial):
    testset = make_testset(project, 40, "abcd")
    for name in ("mqm", "COMET"):
        levels = np.array([[9.0], [6], [3], [0]]) + np.tile([20, -20], 20)
        if name == partial:
            levels[3, 1::2] = np.nan
        store(testset, name, levels)
    (found,) = api.get(f"/api/v1/testsets/{testset.pk}/meta-evaluation/").json()["metrics"]
    assert found["system"]["pearson"] == pytest.approx(1) and not found["disagreements"]
