import json
from io import StringIO

import numpy as np
import pytest
from django.core.management import CommandError, call_command

from campaigns.goals.finished_campaign import finished_campaign
from campaigns.goals.replay import accuracy
from campaigns.ratings.table import Rating
from tests.campaigns.goals import simulated


def replayed(path, *options, protocol="da"):
    out = StringIO()
    call_command("replay", str(path), *options, "--protocol", protocol, "--json", stdout=out)
    return json.loads(out.getvalue())


@pytest.fixture
def table(tmp_path):
    def write(scores):
        rows = [
            f"r{segment // 25},{segment + 1},s{system},{score:g}"
            for (segment, system), score in np.ndenumerate(scores)
            if not np.isnan(score)
        ]
        (path := tmp_path / "ratings.csv").write_text(
            "\n".join(["rater,segment,system,score", *rows])
        )
        return path

    return write


def test_a_goal_finds_the_best_system_more_often_than_even_spending(table):
    scores = simulated.direct(np.random.default_rng(1), 200, np.zeros(8))
    scores = np.clip(scores - scores.mean(axis=0) + 60 - [0, 1, 3, 5, 8, 10, 12, 15], 0, 100)
    report = replayed(table(scores.round()), "--budget", "40%", "--runs", "60")
    assert report["systems"][0] == "s0"
    assert report["planned"] > report["uniform"] + 0.1
    assert report["spent"] <= 0.4


def test_a_replay_on_one_document_decides_only_for_this_test_set(tmp_path):
    scores = simulated.direct(np.random.default_rng(1), 100, [25, 0])
    rows = [f"r,talk,{n},s{system},{score:g}" for (n, system), score in np.ndenumerate(scores)]
    (path := tmp_path / "r.csv").write_text(
        "\n".join(["rater,document,segment,system,score", *rows])
    )
    report = replayed(path, "--budget", "1", "--runs", "3")
    assert (report["decided"], report["on_this_test_set"], report["confirmed"]) == (1, 1, 0)


def test_the_whole_budget_gives_the_truth_and_a_low_penalty_is_best(table):
    scores = -simulated.penalties(np.random.default_rng(2), 40, [0, 1.5, 0.5]) + 0.0
    options = ("--goal", "ranking", "--budget", "1", "--runs", "3")
    report = replayed(table(scores), *options, protocol="mqm")
    assert (report["planned"], report["uniform"]) == (1, 1)
    assert report["systems"][0] == "s1"


def test_segments_that_lack_a_system_are_left_out_with_a_warning(table):
    scores = simulated.direct(np.random.default_rng(3), 30, np.zeros(3))
    scores[:4, 2] = np.nan
    report = replayed(table(scores), "--runs", "2")
    assert report["warnings"] == ["4 of 30 segments lack a system, and are left out."]
    assert report == replayed(table(scores), "--runs", "2")
    assert replayed(table(scores), "--runs", "2", "--exclude", "s2")["segments"] == 30


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--budget", "30"], "a share of the ratings"),
        (["--budget", "nan"], "a share of the ratings"),
        (["--budget", "0.01", "--exclude", "s2"], "cannot rate every system on two segments"),
        (["--runs", "0"], "--runs is 1 to"),
        (["--exclude", "s9"], "No system is named s9"),
        (["--exclude", "s0", "--exclude", "s1"], "compares 2 to 60 systems, not 1"),
        ([], "ratings.csv: .* least rated system is s2, with 5 of 30"),
    ],
)
def test_bad_input_gets_its_cause(table, options, message):
    scores = np.full((30, 3), 50.0)
    scores[5:, 2] = np.nan
    with pytest.raises(CommandError, match=message):
        replayed(table(scores), *options)


def test_outputs_that_the_campaign_rated_once_are_bought_once():
    ratings = [
        Rating("r", segment, system, 50, item=2 * segment + (system == "c"), position=1)
        for segment in range(1, 11)
        for system in "abc"
    ]
    assert finished_campaign(ratings, 1, 100)[0].texts.tolist() == [[0, 0, 2]] * 10


def test_segments_are_taken_in_the_order_of_the_text():
    numbers = np.random.default_rng(4).permutation(12).tolist()
    ratings = [Rating("r", f"talk:{n}", system, n) for n in numbers for system in "ab"]
    assert finished_campaign(ratings, 1, 100)[0].scores[:, 0].tolist() == list(range(12))


def test_a_tie_earns_no_more_than_a_coin_toss():
    truth = np.array([3.0, 2, 1])
    assert accuracy("best", np.zeros(3), truth) == pytest.approx(1 / 3)
    assert accuracy("ranking", np.array([1.0, 1, 0]), truth) == pytest.approx(2.5 / 3)


def test_the_best_system_of_a_public_campaign_is_found_with_30_percent_of_its_ratings(shared):
    path = shared / "data" / "ted-ende-mqm" / "ratings.tsv"
    report = replayed(path, "--exclude", "ref", "--runs", "100", protocol="mqm")
    assert (len(report["systems"]), report["systems"][0]) == (13, "Facebook-AI")
    assert report["planned"] >= 0.89 > 0.75 > report["uniform"]
