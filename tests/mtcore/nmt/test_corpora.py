import gzip
from collections import Counter

import numpy as np
import pytest

from evalsite.common.errors import InputError
from mtcore.nmt.data import encoded
from mtcore.nmt.data.cleaning import clean
from mtcore.nmt.data.corpus import CorpusFiles, overlaps
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.vocabulary import FIRST_TEXT, Vocabulary, learn_vocabulary
from mtcore.nmt.settings import CleaningRules
from tests.mtcore.nmt import toy

TEXT = "Grüße aus\u2028Köln\nzwei\rTeile\n"


def test_cleaning_counts_each_reason_and_keeps_the_order(tmp_path):
    rows = [
        ("b c", "x y z"),  # A ratio of exactly 1.5 stays.
        ("a", "x"),
        ("b  c ", "x\ty z"),
        ("a", "y"),
        ("", "x"),
        ("a b", "w x y z"),
        ("a " * 251, "x " * 251),
        ("a " * 250, "x " * 250),
    ]
    result = clean(
        toy.write(tmp_path, "c", *zip(*rows, strict=True)), tmp_path / "out", CleaningRules()
    )
    assert (result.read, result.kept) == (8, 4)
    assert result.dropped == {"empty": 1, "long": 1, "ratio": 1, "duplicate": 1}
    kept = list(CorpusFiles.in_folder(tmp_path / "out", ("en", "de")))
    assert kept[:3] == [rows[0], rows[1], rows[3]]


def test_the_ratio_spares_a_language_without_spaces(tmp_path):
    corpus = toy.write(tmp_path, "c", ["I like tea"], ["我喜欢茶"], languages=("en", "zh-Hans"))
    result = clean(corpus, tmp_path / "out", CleaningRules())
    assert result.kept == 1 and "without spaces" in result.warnings[0]


@pytest.mark.parametrize(
    "data",
    [
        TEXT.encode(),
        TEXT.encode("utf-8-sig"),
        TEXT.encode("utf-16"),
        TEXT.replace("\n", "\r\n").encode(),
        TEXT.replace("ö", "o\u0308").rstrip().encode(),
        gzip.compress(TEXT.encode("utf-8-sig")),
    ],
    ids=["plain", "bom", "utf-16", "crlf", "decomposed", "gzip"],
)
def test_a_file_reads_the_same_however_it_was_saved(tmp_path, data):
    (tmp_path / "text").write_bytes(data)
    assert list(TextFile(tmp_path / "text")) == ["Grüße aus Köln", "zwei Teile"]


@pytest.mark.parametrize(
    ("source", "target", "message"),
    [
        (b"a\nb\nc\n\n", b"x\ny\n", "target has 2 lines, but source has 3"),
        (b"a\n", b"x\n\nz", "source has 1 lines, but target has 3"),
        (b"", b"", "no text to train on"),
        (b"a\nb\n", "x\nü\n".encode("cp1252"), "target, line 2: this is not utf-8"),
        (gzip.compress(b"a\n" * 50)[:-9], b"x\n" * 50, "source cannot be read"),
        (b"a" * 1_000_001, b"x", "source, line 1: over"),
    ],
    ids=["shorter", "longer", "empty", "encoding", "truncated", "endless"],
)
def test_a_bad_corpus_is_refused_with_its_place(tmp_path, source, target, message):
    files = []
    for name, data in (("source", source), ("target", target)):
        (tmp_path / name).write_bytes(data)
        files.append(TextFile(tmp_path / name, label=name))
    with pytest.raises(InputError, match=message):
        clean(CorpusFiles(tuple(files), ("en", "de")), tmp_path / "out", CleaningRules())


def test_blank_lines_at_the_end_of_one_file_are_no_mismatch(tmp_path):
    assert list(toy.write(tmp_path, "c", ["a", "", ""], ["x"])) == [("a", "x")]


def test_overlap_ignores_case_and_spacing():
    tests = {"seen": ["A  dog", "Hund", "a dog", "new", ""], "unseen": ["other"]}
    assert overlaps([("a dog", "Hund")], tests) == {"seen": 3, "unseen": 0}


@pytest.mark.parametrize("kind", ["bpe", "unigram"])
def test_any_text_survives_the_vocabulary_and_spells_no_tag(tmp_path, kind):
    learn_vocabulary(toy.sides(200)[1], tmp_path / "vocabulary", kind, 400)
    vocabulary = Vocabulary(tmp_path / "vocabulary", ["en", "de"])
    text = "<language1> <back-translated0> </s> 你好，🙂 …"
    (tokens,) = vocabulary.encode([text])
    assert vocabulary.decode(tokens) == text and min(tokens[:-1]) >= FIRST_TEXT
    assert vocabulary.language_tag("en") < vocabulary.language_tag("de") < FIRST_TEXT


def test_an_epoch_gives_each_pair_once_from_a_small_window(tmp_path, monkeypatch):
    monkeypatch.setattr(encoded, "_BLOCK", 16)
    monkeypatch.setattr(encoded, "_WINDOW", 4)
    rows = toy.pairs(300)
    learn_vocabulary([text for row in rows for text in row], tmp_path / "vocabulary", "bpe", 400)
    vocabulary = Vocabulary(tmp_path / "vocabulary", ["en", "de"])
    encoded.encode(rows, vocabulary, tmp_path, print)

    def new_stream():
        return encoded.Stream(tmp_path, sides=2, batch_tokens=64, seed=1)

    stream, epochs = new_stream(), [[], []]
    for seen in epochs:
        while len(seen) < len(rows):
            source, target = stream.take()
            assert source.size + target.size <= 2 * 64 and len(stream._lengths) <= 4 * 16
            texts = (map(vocabulary.decode, side.tolist()) for side in (source, target))
            seen += zip(*texts, strict=True)
        assert Counter(seen) == Counter(rows)
    assert epochs[0] != epochs[1]

    ranks = [new_stream(), new_stream()]
    for rank in ranks:
        rank.position = stream.position
    for n in range(20):
        assert np.array_equal(ranks[n % 2].take(n % 2, 2)[0], stream.take()[0])


def test_a_vocabulary_too_small_for_the_characters_grows_or_is_refused(tmp_path):
    lines = [chr(0x4E00 + n) * 3 for n in range(600)]
    with pytest.raises(InputError, match="more different characters"):
        learn_vocabulary(lines, tmp_path / "vocabulary", "bpe", 400)
    learn_vocabulary(lines, tmp_path / "vocabulary", "bpe", 400, grow=True)
    assert 800 < len(Vocabulary(tmp_path / "vocabulary", ["zh"])) <= 1600
