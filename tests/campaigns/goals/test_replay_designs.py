"""`evalsite replay` with documents, shared screens, words and metric scores."""

import numpy as np
import pytest
from django.core.management import CommandError

from campaigns.goals import rivals
from campaigns.goals.finished_campaign import Finished, with_metrics
from campaigns.goals.replay_design import Design, lay_out
from campaigns.results.segment_scores import SegmentScores
from tests.campaigns.goals.test_replay import replayed

WMT26 = ("--by-document", "--per-screen", "3", "--budget-in", "words")


def finished(scores, documents, **fields):
    names = [f"s{n}" for n in range(scores.shape[1])]
    return Finished(names, scores, np.indices(scores.shape)[1], documents, 100, **fields)


@pytest.fixture
def files(tmp_path):
    """Ratings of 4 systems on 20 documents of 3 segments, their source, and a metric's scores."""
    random = np.random.default_rng(1)
    quality = random.normal([56, 50, 48, 40], 10, (60, 4))
    scores = (quality + random.normal(0, 3, quality.shape)).round()
    cells = list(np.ndindex(scores.shape))
    texts = {
        "ratings.csv": ["rater,document,segment,system,score"]
        + [f"r,d{n // 3},{n + 1},s{s},{scores[n, s]}" for n, s in cells],
        "source.txt": ["word " * (1 + n % 7) for n in range(60)],
        "Good.seg.score": [f"s{s}\t{quality[n, s]}" for s in range(4) for n in range(60)],
    }
    for name, lines in texts.items():
        (tmp_path / name).write_text("\n".join(lines))
    return [str(tmp_path / name) for name in texts]


def test_words_count_the_source_once_on_each_screen():
    campaign = finished(np.zeros((5, 4)), list("aabbb"), words=np.array([10, 20, 1, 2, 3]))
    problem = lay_out(campaign, "best", 1, Design(300, 3, in_words=True)).problem
    assert problem.prices.tolist() == [[0, 60, 90, 120, 180], [0, 12, 18, 24, 36]]
    assert lay_out(campaign, "best", 1, Design(2)).problem.sizes.tolist() == [2, 1, 2]


def test_a_shuffled_layout_keeps_each_pages_segments_and_price():
    documents = list("abbcccdddd")
    layout = lay_out(finished(np.zeros((10, 2)), documents), "best", 1, Design(300))
    shuffled = layout.in_order(np.array([2, 0, 3, 1]))
    assert "".join(documents[row] for row in shuffled.rows) == "cccaddddbb"
    assert shuffled.problem.prices[:, 1].tolist() == [3, 1, 4, 2]


def test_wmt26s_rule_opens_with_20_documents_and_then_draws_by_rank():
    scores = np.tile([4.0, 3, 2, 1], (3000, 1))
    problem = lay_out(finished(scores, list(range(1, 3001))), "best", 0.25, Design(300)).problem
    counts = np.isfinite(rivals.by_rank(problem, scores, 1, np.random.default_rng(1))).sum(axis=0)
    assert counts.sum() == problem.budget
    assert (counts - 20) / (counts.sum() - 80) == pytest.approx([0.48, 0.24, 0.16, 0.12], abs=0.02)


def test_with_the_whole_budget_every_allocation_finds_the_best(files):
    report = replayed(files[0], *WMT26, "--source", files[1], "--budget", "1", "--runs", "2")
    assert (report["planned"], report["uniform"], report["wmt26"]) == (1, 1, 1)
    assert (report["documents"], report["budget_in"], report["squared_error"]) == (
        20,
        "words",
        None,
    )


def test_a_good_metric_lowers_the_error_of_the_means_and_leaves_the_rivals_alone(files):
    plain, scored = (replayed(files[0], "--runs", "8", *o) for o in ([], ["--scores", files[2]]))
    assert scored["metrics"] == ["Good"] and scored["wmt26"] is None
    assert scored["squared_error_with_scores"] < scored["squared_error"] / 2
    assert scored["uniform"] == plain["uniform"]


def test_a_metric_that_counts_errors_is_turned_round():
    errors = {"s0": np.array([1.0, 2]), "s1": np.array([3.0, 4])}
    campaign, warnings = finished(np.zeros((2, 2)), ["", ""], segments=[2, 9]), []
    scored = SegmentScores([1, 2], ["", ""], {"MetricX-24": errors, "COMET": errors})
    metrics = with_metrics(campaign, scored, warnings).metrics
    assert metrics[0].tolist() == [[-2, 2], [-4, 4]] and np.isnan(metrics[1]).all()
    assert warnings == ["MetricX-24 was taken to count errors, so lower is better."]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget-in", "words"], "needs every segment's source"),
        (["--stretch", "5"], "needs --by-document"),
        (["--by-document", "--stretch", "0"], "--stretch is 1 to 300"),
        (["--per-screen", "5"], "--per-screen is 1 to 4"),
        (["--by-document", "--budget", "5%"], "cannot rate every system on two pages"),
        (["--by-document", "--column", "document=ignore"], "name no documents"),
    ],
)
def test_a_design_that_cannot_be_replayed_gets_its_cause(files, options, message):
    with pytest.raises(CommandError, match=message):
        replayed(files[0], *options)


def test_on_wmt24_a_goal_beats_even_spending_and_wmt26s_rule(shared):
    folder = shared / "data/wmt24"
    source = ("--source", str(folder / "txt/sources/en-ja.txt"), "--part", "en-ja")
    first, *more = map(str, sorted(folder.glob("humeval/*")))
    report = replayed(first, *more, *WMT26, *source, "--runs", "60", protocol="esa")
    assert (len(report["systems"]), report["segments"], report["documents"]) == (13, 634, 170)
    assert report["planned"] > max(report["uniform"], report["wmt26"])
    assert report["spent"] <= 0.3
