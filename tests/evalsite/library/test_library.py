import json
import os
import subprocess
import sys

import pandas as pd
import pytest
import sacrebleu

import evalsite
from tests.campaigns.results.written_ratings import analyze_files
from tests.mtcore.metrics.scoring import write

REFERENCE = ["the cat sat on the mat", "a dog barked at the door", "it rained all day long"]
NEW = ["the cat sat on a mat", "a dog barked at a door", "it rained\nall day"]
OLD = ["cat on mat", "dog at door", ""]


def test_lists_frames_and_files_give_sacrebleus_scores(tmp_path):
    expected = [sacrebleu.corpus_chrf(own, [REFERENCE]).score for own in (NEW, OLD)]
    frame = pd.DataFrame({"new": NEW, "old": [*OLD[:2], None], "ref": REFERENCE}, index=[7, 8, 9])
    new = write(tmp_path, "new.txt", *(text.replace("\n", " ") for text in NEW))
    old, reference = write(tmp_path, "old.txt", *OLD), write(tmp_path, "ref.txt", *REFERENCE)
    for outputs, references in (
        ({"new": NEW, "old": OLD}, [REFERENCE]),
        ({"new": iter(NEW), "old": old}, REFERENCE),
        (frame[["new", "old"]], frame.ref),
        ([new, str(old)], [str(reference)]),
        ({"new": new, "old": old}, reference),
    ):
        found = evalsite.score(outputs, references, target_lang="English")
        assert found.systems.chrf.to_dict() == pytest.approx(
            {"new": expected[0], "old": expected[1]}
        )
    assert list(found.systems) == ["bleu", "chrf", "ter"] and len(found.pairs) == 3
    assert found.segments.loc[("old", 3), "chrf"] == 0
    twins = [new, write(tmp_path, "new.de", *OLD)]
    names = evalsite.score(twins, reference, target_lang="de").systems.index
    assert set(names) == set(map(str, twins))


@pytest.mark.parametrize(
    ("outputs", "references", "message"),
    [
        ({"new": NEW}, [[text] for text in REFERENCE], "a list for each reference"),
        ({"new": NEW, "old": OLD[:2]}, [REFERENCE], "old has 2 segments, and new has 3"),
        ({"new": [text.split() for text in NEW]}, [REFERENCE], "segment 1 is list"),
        ({"new": NEW}, [], "needs a reference"),
        ({"new": pd.Series(NEW)[::-1]}, pd.Series(REFERENCE), "different orders"),
        ({}, [REFERENCE], "at least one"),
        ({"new": "missing.txt"}, [REFERENCE], "missing.txt: No such file"),
        (["missing.txt"], ["lost.txt"], "missing.txt: No such file"),
    ],
)
def test_what_cannot_be_scored_is_named(outputs, references, message):
    with pytest.raises(evalsite.InputError, match=message):
        evalsite.score(outputs, references, target_lang="en")


@pytest.fixture
def ratings():
    return pd.DataFrame(
        {"rater": f"r{n % 2}", "segment": n, "system": name, "score": base + n * step % 9 + 0.125}
        for n in range(1, 21)
        for name, base, step in (("<b>new</b>", 80, 2), ("'old", 70, 5))
    )


def test_a_frame_gives_what_its_file_gives(ratings, tmp_path):
    ratings.to_json(path := tmp_path / "ratings.jsonl", orient="records", lines=True)
    expected = analyze_files(path, protocol="da")
    del expected["columns"]
    for given in (
        ratings,
        ratings.set_index(["segment", "system"]),
        ratings.to_dict("records"),
        path,
    ):
        assert evalsite.analyze(given, "da").figures == expected
    found = evalsite.analyze(ratings, protocol="da", scale=(0, 100), exclude="r0")
    assert list(found.systems.index) == ["<b>new</b>", "'old"] and list(found.systems.n) == [10, 10]


def test_names_stay_text_in_a_notebook(ratings):
    scores = evalsite.score({"<b>new</b>": NEW, "old": OLD}, [REFERENCE], target_lang="en")
    for result in (scores, evalsite.analyze(ratings, "da")):
        assert "&lt;b&gt;new" in result._repr_html_() and "<b>" not in result._repr_html_()
        assert repr(result).startswith(result.conclusion)


def test_nothing_sets_django_up_or_writes_a_file(ratings, tmp_path):
    code = f"""
import django.conf, evalsite
evalsite.score({{"new": {NEW}}}, [{REFERENCE}], target_lang="en").conclusion
for protocol in ("da", "adequacy-fluency", "sxs-fluency", "esa", "mqm", "ranking"):
    evalsite.analyze({json.dumps(ratings[:8].to_dict("records"))}, protocol).conclusion
assert evalsite.Client and not django.conf.settings.configured
"""
    own = {name: value for name, value in os.environ.items() if "DJANGO" not in name}
    subprocess.run([sys.executable, "-c", code], env=own, cwd=tmp_path, check=True)
    assert not list(tmp_path.iterdir())


def test_the_token_goes_to_no_other_site():
    site = evalsite.Client("http://127.0.0.1:1/api/v1/", "secret")
    with pytest.raises(evalsite.InputError, match="token is not sent"):
        site.download("http://127.0.0.1:2/ratings.csv")
    assert "secret" not in repr(site)
