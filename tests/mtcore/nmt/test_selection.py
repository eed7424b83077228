import math

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from evalsite.common.errors import InputError
from mtcore.nmt.data.origins import Origin, Sentence, tagged
from mtcore.nmt.data.selection import Cut, Examples, delta_p, histogram, paired, random_choices
from mtcore.nmt.results import Score

REAL, SUPERVISED, UNSUPERVISED = (
    Origin("bitext", 1),
    Origin("news", 2, "sup", "en"),
    Origin("news", 2, "unsup", "en"),
)


def chunks(values, size=2):
    return [np.array(values[n : n + size], np.float32) for n in range(0, len(values), size)]


def taken(cut, values):
    return [n for n, is_taken in enumerate(cut.choices(chunks(values))) if is_taken]


def test_delta_p_compares_the_probability_per_token():
    supervised = Score(math.log(0.5 * 0.5), 2)  # The geometric mean is 0.5.
    unsupervised = Score(math.log(0.8 * 0.4 * 0.2), 3)  # And here 0.4.
    assert delta_p(supervised, unsupervised) == pytest.approx(0.8)
    assert delta_p(unsupervised, supervised) == pytest.approx(1.25)


def test_a_threshold_includes_itself_and_a_share_takes_the_top():
    values = [0.8, 0.65, math.nan, 0.64, 1.2, 0.8]
    assert taken(Cut.at(0.65), values) == [0, 1, 4, 5]
    tops = [taken(Cut.top(count, lambda: chunks(values)), values) for count in (0, 1, 2, 3, 6)]
    assert tops == [[], [4], [0, 4], [0, 4, 5], [0, 1, 3, 4, 5]]


@settings(derandomize=True, max_examples=60, deadline=None)
@given(st.lists(st.floats(0, 4, width=32) | st.floats(1, 1 + 2**-20, width=32)), st.integers(0, 9))
def test_the_top_is_what_a_stable_sort_gives(values, count):
    expected = sorted(range(len(values)), key=lambda n: -values[n])[:count]
    assert taken(Cut.top(count, lambda: chunks(values, 5)), values) == sorted(expected)


def test_random_choices_are_exact_nested_and_spread():
    few, many, other = (
        np.flatnonzero(list(random_choices(count, 100_000, seed)))
        for count, seed in ((1000, 1), (30_000, 1), (1000, 2))
    )
    assert (len(few), len(many)) == (1000, 30_000) and {*few} < {*many}
    assert len({*few} & {*other}) < 30 and 47_000 < few.mean() < 53_000


def test_a_bin_holds_its_lower_edge_and_the_last_holds_the_rest():
    counts = histogram(chunks([0, 0.649, 0.65, 1, 1.5, 90, math.nan]))
    assert {n: count for n, count in enumerate(counts) if count} == {
        0: 1,
        25: 1,
        26: 1,
        40: 1,
        60: 2,
    }


def test_lines_are_paired_by_their_number_when_some_were_dropped():
    firsts, seconds = ([Sentence((), 0, n) for n in lines] for lines in ([1, 3, 4, 6], [2, 3, 5]))
    pairs = [(one.line, other and other.line) for one, other in paired(firsts, seconds)]
    assert pairs == [(1, None), (3, 3), (4, None), (6, None)]


def test_the_examples_are_those_nearest_to_the_cut_that_differ():
    examples = Examples(each_side=2)
    for line, value in enumerate([0.1, 0.9, 0.6, 0.66, 0.7, 0.5, 0.8]):
        first, second = (Sentence((text, "real"), 0, line) for text in ("a", "ab"[value != 0.66]))
        examples.offer(value, value >= 0.65, first, second)
    assert examples.side(True) == [[0.8, "real", "a", "b"], [0.7, "real", "a", "b"]]
    assert [row[0] for row in examples.side(False)] == [0.6, 0.5]


@pytest.mark.parametrize(
    ("tagging", "tags"), [("none", [None] * 3), ("one", [0, None, 0]), ("origin", [0, None, 1])]
)
def test_only_synthetic_text_is_tagged(tagging, tags):
    assert [origin.tag for origin in tagged([SUPERVISED, REAL, UNSUPERVISED], tagging)] == tags


def test_there_must_be_a_tag_for_each_origin():
    with pytest.raises(InputError, match="8 tags, but there are 9"):
        tagged([Origin("news", 2, f"system {n}", "en") for n in range(9)], "origin")
