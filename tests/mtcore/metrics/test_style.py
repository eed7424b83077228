import random

import numpy as np
import pytest
from scipy.stats import kendalltau

from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.metrics.style import tagging
from mtcore.metrics.style.aligner import align
from mtcore.metrics.style.reordering import kendall_tau
from mtcore.testsets.assemble import read_source
from tests.mtcore.metrics.scoring import lines, measured, run_score


def test_the_papers_table_3():
    source = ["I made myself a cup of coffee this morning."] * 2
    german = [
        "Ich habe mir heute Morgen eine Tasse Kaffee gemacht.",
        "Heute morgen habe ich mir eine Tasse Kaffee gemacht.",
    ]
    found = measured("pos-ter-source", german, language="de", source=source)
    assert found.segment_scores().tolist() == [0.5, 0.7]


def test_the_references_in_the_papers_table_4(shared, tmp_path):
    folder = shared / "data/wmt18-ende"
    paraphrases = iter(lines(folder / "paraphrased-orig-en.de"))
    places = read_source(InputFile.open(folder / "source.en.sgm")).places
    spread = [next(paraphrases) if place.origlang == "en" else "" for place in places]
    (tmp_path / "paraphrased.de").write_text("\n".join(spread) + "\n")
    report = run_score(
        *(folder / "reference.de", tmp_path / "paraphrased.de", "--metrics=pos-ter-source"),
        *("--source", folder / "source.en.sgm", "--origlang=en"),
        *("--source-lang=en", "--target-lang=de"),
    )
    scores = [found["pos-ter-source"]["score"] for found in report["systems"].values()]
    assert report["segments"] == 1500 and scores == pytest.approx([0.410, 0.546], abs=0.015)


def test_fine_tags_ignore_the_words_but_not_their_forms():
    output = ["Der Hund schläft.", "Der Hund hat geschlafen."]
    found = measured("pos-ter-reference", output, ["Die Katze spielt."] * 2, language="de")
    assert found.segment_scores().tolist() == [0, 0.5]


def test_a_missing_pipeline_comes_with_its_command(monkeypatch):
    monkeypatch.setattr(tagging, "find_spec", lambda name: name == "spacy")
    with pytest.raises(InputError, match=r"French .* -m spacy download fr_core_news_sm"):
        measured("pos-ter-reference", ["Oui"], ["Non"], language="fr")
    with pytest.raises(InputError, match="no tagger for Swahili"):
        measured("pos-ter-reference", ["Ndiyo"], ["La"], language="sw")


def test_tau_keeps_links_that_share_a_word():
    links = [(0, 0), (0, 1), (1, 3), (2, 2), (3, 2), (4, 5)]
    assert kendall_tau(links) == pytest.approx(kendalltau(*zip(*links, strict=True)).statistic)
    assert np.isnan([kendall_tau([]), kendall_tau([(0, 0), (0, 1)])]).all()


def test_the_aligner_follows_words_away_from_the_diagonal():
    draw = random.Random(1)
    sentences = [draw.sample(range(150), 8) for _ in range(600)]
    sources = [[f"s{word}" for word in words] for words in sentences]
    verb_last = [[f"t{word}" for word in (w[0], *w[2:], w[1])] for w in sentences]
    right = sorted([(0, 0), (1, 7), *((i, i - 1) for i in range(2, 8))])
    assert np.mean([links == right for links in align(sources, verb_last)]) > 0.95


def test_richness_length_and_copying():
    output, source = ["Anna sieht Anna, 12!", "Sie sieht"], ["Anna sees 12", "She sees"]
    found = {
        key: measured(key, output, language="de", source=source)
        for key in ("ttr", "mtld", "length-ratio", "copy-rate")
    }
    assert found["ttr"].score() == 3 / 5
    assert found["ttr"].score(np.array([True, False])) == 2 / 3
    assert found["mtld"].score() == 5  # Each way, one factor ends and the rest has no repeat.
    assert found["length-ratio"].score() == 25 / 17
    assert found["copy-rate"].score() == 1 / 5
