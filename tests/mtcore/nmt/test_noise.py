from collections import Counter

import numpy as np
import pytest

from mtcore.nmt.data import tasks
from mtcore.nmt.data.encoded import padded
from mtcore.nmt.data.vocabulary import END, MASK, PAD, Vocabulary, learn_vocabulary
from tests.mtcore.nmt import toy

TAG = 3


class AlwaysMasks:
    def random(self, shape):
        return np.zeros(shape)

    def integers(self, low, high, shape):
        return np.full(shape, low)


@pytest.fixture(scope="module")
def vocabulary(tmp_path_factory):
    path = tmp_path_factory.mktemp("noise") / "vocabulary.model"
    learn_vocabulary(toy.sides(300)[1], path, "bpe", 400)
    return Vocabulary(path, ["de"])


def test_mass_masks_as_in_the_first_figure_of_song_et_al():
    x1, x2, x3, x4, x5, x6, x7, x8 = range(101, 109)
    text = np.array([[x1, x2, x3, x4, x5, x6, x7, x8, END]])
    source, given, gold = tasks.mass(text, (x3 <= text) & (text <= x6), TAG, 200, AlwaysMasks())
    assert source.tolist() == [[x1, x2, MASK, MASK, MASK, MASK, x7, x8, END]]
    assert given.tolist() == [[TAG, MASK, MASK, x3, x4, x5]]
    assert gold.tolist() == [[PAD, PAD, x3, x4, x5, x6]]


def test_mass_hides_one_stretch_of_half_a_line_anywhere_in_it():
    text = padded([[*range(100, 108), END], [100, 101, END], [100, END]] * 500)
    hidden = tasks.fragments(text, 0.5, np.random.default_rng(0))
    stretches = [{tuple(row.nonzero()[0]) for row in hidden[n::3]} for n in range(3)]
    assert stretches == [{tuple(range(n, n + 4)) for n in range(5)}, {(0,), (1,)}, {(0,)}]


def test_mass_masks_eight_tokens_in_ten_and_replaces_one():
    text = np.full((200, 100), 100)
    source, _, _ = tasks.mass(text, text > 0, TAG, 10_000, np.random.default_rng(0))
    assert [(source == MASK).mean(), (source == 100).mean()] == pytest.approx([0.8, 0.1], abs=0.01)


def test_noise_drops_a_tenth_of_the_words_and_moves_the_rest_whole_and_not_far():
    words = [(100 + 2 * n, 101 + 2 * n) for n in range(20)]
    text = padded([[*(token for word in words for token in word), END], [100, END]] * 300)
    starts = (np.arange(200) % 2 == 0) & (np.arange(200) >= 100)
    rows = [
        row[row != PAD] for row in tasks.drop_and_shuffle(text, starts, np.random.default_rng(0))
    ]
    assert {tuple(row) for row in rows[1::2]} == {(100, END)}
    orders = [[words.index(tuple(w)) for w in row[:-1].reshape(-1, 2)] for row in rows[::2]]
    assert np.mean([len(order) for order in orders]) == pytest.approx(18, abs=0.3)
    overtaken = Counter(max(order[:n]) - order[n] for order in orders for n in range(1, len(order)))
    assert max(overtaken) == 3


def test_sampled_subwords_spell_the_same_text_in_more_tokens(vocabulary):
    lines = [*toy.sides(50, seed=1)[1], "<mask> 😀"]
    text = padded(vocabulary.encode(lines))
    first, again, other = (
        tasks.split_again(text, vocabulary.halves(), 0.5, np.random.default_rng(seed))
        for seed in (0, 0, 1)
    )
    assert [vocabulary.decode(row.tolist()) for row in first] == lines
    assert np.count_nonzero(first) > 1.2 * np.count_nonzero(text)
    assert first.tolist() == again.tolist() != other.tolist()
