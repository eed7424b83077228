import numpy as np
import pytest

from campaigns.studies.differences import MetricColumn, compared
from mtcore.display.tables import Column, Table
from mtcore.metrics.external import external_metric, mean_statistics
from mtcore.metrics.measuring import Measurement


def test_stars_follow_the_tests_against_the_baseline_and_stay_out_of_the_csv():
    # Of n equal gaps, only two of the 2^n swaps are as extreme: p = 1/32 for six.
    scores = {"base": [0] * 20, "same": [0] * 20, "six": [1] * 6 + [0] * 14, "all": [1] * 20}
    metric = external_metric("m", True, False, 100)
    measured = {
        n: Measurement(metric, "", mean_statistics(np.array(s, float))) for n, s in scores.items()
    }
    measures = [
        MetricColumn("All", measured, np.ones(20, bool)),
        MetricColumn("High", measured, None),
    ]
    table, tests = compared("t", "T", list(scores), "base", measures, "")
    cells = [[text for _, text in row[1:]] for _, row in table.shown()]
    assert [first for first, _ in cells] == ["0.00", "0.00", "0.30", "1.00**"]
    assert {second for _, second in cells} == {"awaiting ratings"}
    assert b"six,0.3," in table.csv()
    assert tests.rows[1][:4] == ["six", "All", pytest.approx(0.3), pytest.approx(1 / 32, abs=0.006)]


def test_a_name_stays_text_in_markdown():
    table = Table("t", "T", [Column("System"), Column("p", "p")], [["a|b <i>*x*\n[y](z)", 0.0]])
    assert table.markdown().splitlines()[:3] == [
        "| System | p |",
        "|---|--:|",
        r"| a\|b \<i>\*x\* \[y\](z) | < 0.001 |",
    ]
