"""However few or odd the ratings are, there is a result: never a crash, and never NaN."""

import json
import os
import pickle

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from campaigns.ratings.table import KINDS, Rating
from mtcore.display.sections import parts_of
from mtcore.display.tables import Table
from tests.campaigns.results.written_ratings import results_from, scores

PROTOCOLS = ["da", "sxs-adequacy", "ranking", "mqm", "adequacy-fluency"]
EXAMPLES = int(os.environ.get("EVALSITE_EXAMPLES", 40))


@st.composite
def ratings(draw):
    score = draw(st.sampled_from([1, 1, 2, 5, None]))
    return Rating(
        draw(st.sampled_from("xyz")),
        draw(st.integers(1, 6)),
        draw(st.sampled_from(["A", "B", "$C_{1}$ 中"])),
        score,
        draw(st.sampled_from(["system"] * 6 + list(KINDS))),
        draw(st.sampled_from([""] * 9 + ["fluency"])),
        position=draw(st.sampled_from([None, 1, 2])),
        document=draw(st.sampled_from(["", *"defghi"])),
        source=draw(st.sampled_from(["", "a", "a b c"])),
        flagged=score is None,
    )


@settings(max_examples=EXAMPLES, derandomize=True, deadline=None, database=None)
@given(
    st.lists(ratings(), max_size=25), st.sampled_from(PROTOCOLS), st.sampled_from([{}, {"x": "?"}])
)
def test_any_ratings_give_finite_figures(rows, protocol, excluded):
    results = results_from(rows, protocol, collected_here=True, excluded=excluded)
    figures = json.loads(json.dumps(results.to_json(), allow_nan=False))
    assert results.conclusion and "None" not in results.conclusion
    if figures["agreement"]["alpha"]["interval"] is None and protocol != "ranking":
        assert results.warnings
    parts = parts_of(pickle.loads(pickle.dumps(results)).sections)
    assert len({part.key for part in parts}) == len(parts)
    for part in parts:
        if isinstance(part, Table):
            assert "nan" not in part.text().split() and b",nan" not in part.csv()


@pytest.mark.parametrize(
    ("rows", "reason"),
    [
        ([], "no ratings yet"),
        ([Rating("x", 1, "A", flagged=True)], "No output has a score"),
        (scores("x", "A", [1, 2]), "there is one rater"),
        (scores("x", "A", [1, 2]) + scores("y", "B", [3, 4]), "no output has two raters"),
        (scores("x", "A", [1, 2]) + scores("y", "B", [3, 4]), "most raters saw a single system"),
        (scores("x", "A", [4, 4]) + scores("y", "A", [4, 4]), "have the same score"),
        (scores("x", "A", [4, 4]) + scores("x", "B", [4, 4]), "whose scores never vary"),
        (scores("x", "A", [4, 4]) + scores("x", "B", [4, 4]), "rank-sum test is undefined"),
        (scores("x", "A", [4]) + scores("x", "B", [3]), "for an interval: A and B"),
    ],
)
def test_an_undefined_figure_says_why(rows, reason):
    assert reason in " ".join(results_from(rows).warnings)


@pytest.mark.parametrize("protocol", ["da", "ranking", "mqm"])
def test_charts_are_drawn_from_one_score_and_any_name(protocol):
    names = ["$\\frac$", "中文", "_<&>\x07" + "long " * 20]
    rows = [Rating(rater, 1, name, 1) for rater in "xy" for name in names]
    charts = [
        p for p in parts_of(results_from(rows, protocol).sections) if not isinstance(p, Table)
    ]
    assert all(b"</svg>" in chart.render("svg") for chart in charts)
    assert "中文" in charts[0].render("svg", dark=True).decode()
    assert charts[0].render("pdf").startswith(b"%PDF")
