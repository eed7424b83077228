"""The compiled metrics give sacreBLEU's statistics, scores and signatures."""

import random
from itertools import product

import numpy as np
import pytest
from sacrebleu.metrics import BLEU, CHRF, TER
from sacrebleu.metrics.lib_ter import translation_edit_rate

from mtcore.metrics.lexical.ter import edit_counts
from mtcore.metrics.packing import pack_words
from mtcore.metrics.tokens import AT_SPACES, bleu_tokeniser
from tests.mtcore.metrics.scoring import lines, measured


def theirs(key, language):
    asian = language in ("zh", "ja")
    return {
        "bleu": lambda: BLEU(trg_lang=language, force=True),
        "char-bleu": lambda: BLEU(tokenize="char", force=True),
        "chrf": CHRF,
        "chrf++": lambda: CHRF(word_order=2),
        "chrf3": lambda: CHRF(beta=3),
        "ter": lambda: TER(normalized=asian, asian_support=asian),
    }[key]()


def assert_same(key, output, references, language):
    ours, scorer = measured(key, output, *references, language=language), theirs(key, language)
    expected = scorer._extract_corpus_statistics(output, references)
    np.testing.assert_array_equal(ours.statistics, expected)
    assert ours.score() == pytest.approx(scorer._aggregate_and_compute(expected).score, abs=1e-9)
    assert ours.signature == str(scorer.get_signature())
    scorer.effective_order = True
    by_segment = [scorer._compute_score_from_stats(row).score for row in expected]
    np.testing.assert_allclose(ours.segment_scores(), by_segment, atol=1e-9)


KEYS = ["bleu", "char-bleu", "chrf", "chrf++", "chrf3", "ter"]
PIECES = [
    *"aaabbcAΣσİß19..,,--('\"$😀猫犬はが。、",
    *["  ", " ", " ", " ", " ", " ", "\t", "\n", "-\n", "\u00a0", "\u2028", "\x1f"],
    *["&amp;", "&quot;", "&amp;lt;", "<skipped>", "'s", "東京"],
]


@pytest.mark.parametrize("language", ["de", "zh", "ja"])
@pytest.mark.parametrize("key", KEYS)
def test_awkward_texts_with_references_that_have_gaps(key, language):
    draw = random.Random(7)

    def texts():
        return ["".join(draw.choices(PIECES, k=draw.randrange(22))) for _ in range(150)]

    partial = [text if draw.random() < 0.6 else None for text in texts()]
    assert_same(key, texts(), [partial, texts()], language)


@pytest.mark.parametrize("key", KEYS)
def test_a_sample_of_wmt18(key, shared):
    folder = shared / "data/wmt18-ende"
    output, reference = (
        lines(folder / name)[::12] for name in ("systems/RWTH-UNSUPER.de", "reference.de")
    )
    assert_same(key, output, [reference], "de")


def moved(draw, words):
    words = list(words)
    for _ in range(draw.randrange(1, 4)):
        start = draw.randrange(len(words))
        phrase, words[start : start + 12] = words[start : start + 12], []
        place = draw.randrange(len(words) + 1)
        words[place:place] = phrase[: draw.randrange(1, 13)]
    return words


def test_edit_counts_at_the_edges_of_the_beam_the_cap_and_the_machine_word():
    draw = random.Random(3)

    def words(count, kinds):
        return [str(draw.randrange(kinds)) for _ in range(count)]

    pairs = [(words(draw.randrange(14), 3), words(draw.randrange(14), 3)) for _ in range(300)]
    pairs += [(words(30, 3), words(33, 3)) for _ in range(3)]  # These reach 1,000 candidates.
    pairs += [
        (words(n, 9), words(m, 9)) for n, m in [(1, 120), (2, 130), (3, 60), (70, 2), (9, 64)]
    ]
    for length in (40, 63, 64, 65, 90):
        reference = words(length, 60)
        pairs += [(moved(draw, reference), reference), (reference[28:] + words(28, 60), reference)]
    output, references = ([" ".join(side) for side in sides] for sides in zip(*pairs, strict=True))
    expected = [translation_edit_rate(*pair) for pair in pairs]
    np.testing.assert_array_equal(edit_counts(output, references, "en"), expected)


def test_post_edits_count_a_change_of_case():
    assert edit_counts(["das haus"], ["Das Haus"], "de").tolist() == [[2, 2]]
    assert edit_counts(["das haus"], ["Das Haus"], "de", case_sensitive=False).tolist() == [[0, 2]]


def test_every_short_word_is_split_as_13a_splits_it():
    ours, theirs = bleu_tokeniser("de"), BLEU().tokenizer
    words = ["".join(letters) for n in range(1, 6) for letters in product("a1.,-(", repeat=n)]
    words += [f"a{chr(code)}b{chr(code)}1{chr(code)}2" for code in range(33, 256)]
    assert [ours(word) for word in words] == [theirs(word).split() for word in words]


def test_every_white_space_character_parts_words():
    spaces = [chr(code) for code in range(0x110000) if chr(code).isspace()]
    text = "".join(f"w{space}" for space in spaces)
    output, reference = pack_words(AT_SPACES, [[text, ""]], [["w\ud800", None]])
    assert (output.lengths.tolist(), reference.lengths.tolist()) == ([[len(spaces), 0]], [[1, 0]])


def test_edit_counts_where_the_best_path_nears_the_edge_of_the_beam():
    draw = random.Random(5)
    pairs = []
    for gap in range(20, 30):
        words = [str(draw.randrange(200)) for _ in range(34)]
        pairs += [(["x"] * gap + moved(draw, words), words + ["y"] * gap)]
        pairs += [(moved(draw, words), ["y"] * gap + words)]
    output, references = ([" ".join(side) for side in sides] for sides in zip(*pairs, strict=True))
    expected = [translation_edit_rate(*pair) for pair in pairs]
    np.testing.assert_array_equal(edit_counts(output, references, "en"), expected)
