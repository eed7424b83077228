"""Metrics that sacreBLEU lacks, against values worked out from their definitions."""

import math
from types import SimpleNamespace

import numpy as np
import pytest
from nltk.translate.meteor_score import align_words, single_meteor_score
from Stemmer import Stemmer

from evalsite.common.errors import InputError
from mtcore.metrics import wordnet as wordnets
from mtcore.metrics.tokens import word_tokeniser
from tests.mtcore.metrics.scoring import lines, measured, score

# Our German stemmer for NLTK, and a WordNet that knows no word.
LIKE_OURS = {
    "stemmer": SimpleNamespace(stem=Stemmer("de").stemWord),
    "wordnet": SimpleNamespace(synsets=lambda word: []),
}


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


def nltks_meteor(output, reference):
    return 100 * single_meteor_score(reference, output, **LIKE_OURS)


def test_meteor_equals_nltks_but_for_the_chunks_where_a_word_repeats(shared):
    folder, split = shared / "data/wmt18-ende", word_tokeniser("de")
    output, reference = (lines(folder / name)[::6] for name in ("systems/JHU.de", "reference.de"))
    found = measured("meteor", output, reference, language="de")
    ours = found.segment_scores()
    tokens = [(split(a.lower()), split(b.lower())) for a, b in zip(output, reference, strict=True)]
    theirs = np.array([nltks_meteor(*pair) for pair in tokens])
    stem = Stemmer("de").stemWords
    once = np.array([all(len(set(stem(side))) == len(side) for side in pair) for pair in tokens])
    assert once.sum() > 20
    np.testing.assert_allclose(ours[once], theirs[once], atol=1e-9)
    # Everywhere the same number of words match, so only the penalty differs.
    matches = [len(align_words(*pair, **LIKE_OURS)[0]) for pair in tokens]
    assert found.statistics[:, 0].tolist() == matches
    assert ours[~once].mean() > theirs[~once].mean()


def test_nltk_scatters_a_repeated_word_where_we_keep_the_run():
    output, reference = "the cat sat", "the cat sat on the mat"
    f_mean = 3 / (0.9 * 6 + 0.1 * 3)
    assert score("meteor", output, reference) == pytest.approx(100 * f_mean * (1 - 0.5 / 27))
    assert nltks_meteor(output.split(), reference.split()) == pytest.approx(
        100 * f_mean * (1 - 0.5 * 8 / 27)
    )


@pytest.fixture
def wordnet():
    wordnets.installed_wordnet.cache_clear()
    yield
    wordnets.installed_wordnet.cache_clear()


def test_meteor_matches_synonyms_in_any_form_after_words_and_stems(wordnet):
    try:
        wordnets.installed_wordnet()
    except InputError:
        pytest.skip("WordNet is not installed.")
    output, reference = "She bought two big cars", "She purchased two large automobiles"
    assert score("meteor", output, reference) == pytest.approx(20)
    assert score("meteor-synonyms", output, reference) == pytest.approx(100 - 50 / 125)
    assert score("meteor-synonyms", "red bicycle", "blue car") == 0
    assert measured("meteor-synonyms", ["", "!"], ["...", "12"]).score() == 0
    found = measured("meteor-synonyms", ["big large"], ["large big"])
    assert found.statistics[0].tolist() == [2, 2, 2, 2]
    assert "match:exact+stem+synonym|stem:snowball-en|wordnet:3.0|" in found.signature


def test_synonyms_need_english_and_wordnet(wordnet, monkeypatch, tmp_path):
    with pytest.raises(InputError, match="only for translations into English"):
        score("meteor-synonyms", "a", "a", language="de")
    monkeypatch.setenv("WNSEARCHDIR", str(tmp_path))
    with pytest.raises(InputError, match="Install Debian's wordnet-base"):
        score("meteor-synonyms", "a", "a")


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
