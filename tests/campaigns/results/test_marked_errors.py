"""The figures on marked errors, on made-up and on public ratings, and the page that shows them."""

import json
from dataclasses import replace
from io import StringIO
from random import Random

import pytest
from bs4 import BeautifulSoup
from django.core.management import call_command
from sklearn.metrics import f1_score

from campaigns.protocols import protocols
from campaigns.protocols.typology import penalty, weight
from campaigns.ratings.importing import Import, import_ratings
from campaigns.ratings.table import Rating
from campaigns.results import marked_outputs
from campaigns.results.frame import read_frame
from campaigns.results.pipeline import analyze
from campaigns.results.rating_set import RatingSet
from mtcore.display.sections import parts_of
from mtcore.files.input_file import InputFile
from tests.campaigns.answers import results_of


def error(start, end, severity="minor", category="Style/Awkward", side="target"):
    return {"side": side, "start": start, "end": end, "severity": severity, "category": category}


def rating(rater, segment, *errors, system="alpha", **fields):
    return Rating(rater, segment, system, penalty(errors), spans=json.dumps(errors), **fields)


def analysed(ratings, key="mqm"):
    protocol = protocols()[key]
    return analyze(RatingSet(read_frame(ratings), protocol, protocol.default_settings()))


@pytest.mark.parametrize(
    ("severity", "category", "expected"),
    [
        ("Major", "Fluency/Punctuation", 5),
        ("Minor", "Linguistic conventions/punctuation", 0.1),
        ("minor", "", 1),
        ("Major", "Non-translation!", 25),
        ("Major", "Source issue", 0),
        ("Major", "Source error", 5),
        ("Minor", "Accuracy/Creative Reinterpretation", 0),
    ],
)
def test_the_most_specific_rule_weighs_an_error(severity, category, expected):
    assert weight(severity, category) == expected


def test_categories_are_averaged_as_the_penalty_is():
    wrong = error(0, 3, "major", "Accuracy/Mistranslation")
    results = analysed(
        [
            rating("a", 1, wrong, error(4, 6)),
            rating("b", 1),
            rating("a", 2, error(0, 1, category="style/awkward")),
            rating("a", 2, wrong, wrong, kind="degraded"),
            rating("a", 1, system="beta"),
        ]
    )
    figures = results.to_json()
    assert [(s["name"], s["mean"]) for s in figures["systems"]] == [("beta", 0), ("alpha", 2)]
    assert figures["categories"] == {
        "beta": {"Accuracy/Mistranslation": 0, "Style/Awkward": 0},
        "alpha": {"Accuracy/Mistranslation": 1.25, "Style/Awkward": 0.75},
    }
    assert figures["errors"]["alpha"] == {"major": 0.25, "minor": 0.75, "unplaced": 0}


def test_penalties_from_other_weights_are_not_passed_off_as_these():
    own = rating("a", 1, error(0, 1))
    assert "error weights: non-translation 25" in " ".join(analysed([own]).methods)
    results = analysed([replace(own, score=3)])
    assert "error weights" not in " ".join(results.methods)
    assert "do not come from these weights" in " ".join(results.warnings)


def test_errors_are_matched_by_place_and_side():
    first = [error(0, 5), error(10, 12, "major"), error(20, 22, side="source"), error(None, None)]
    second = [error(4, 6, category="Other"), error(10, 12), error(20, 22), error(12, 14)]
    overlap = analysed([rating("a", 1, *first), rating("b", 1, *second)]).to_json()["span_overlap"]
    assert overlap["found_by_both"] == 4 / 7
    assert overlap["same_severity"] == overlap["same_category"] == 1 / 2
    assert overlap["character_f1"] == 2 * 3 / (9 + 8)


def test_character_overlap_is_the_f1_of_marked_characters():
    random, ratings, marked = Random(1), [], {"a": [], "b": []}
    for segment in range(50):
        for rater in marked:
            places = [sorted(random.sample(range(30), 2)) for _ in range(random.randrange(4))]
            ratings.append(rating(rater, segment, *(error(*place) for place in places)))
            marked[rater] += [any(a <= at < b for a, b in places) for at in range(30)]
    overlap = analysed(ratings).to_json()["span_overlap"]
    assert overlap["character_f1"] == pytest.approx(f1_score(*marked.values()))


@pytest.mark.parametrize("key", ["esa", "mqm"])
@pytest.mark.parametrize(
    ("ratings", "warning"),
    [
        ([rating("a", 1), rating("b", 1)], "Span overlap is undefined"),
        ([rating("a", 1, error(0, 1, category="Source issue"))], "Span overlap is undefined"),
        ([Rating("a", 1, "alpha", 3)], "1 of the 1 ratings came without their errors"),
        ([Rating("a", 1, "alpha", flagged=True)], "No output has a score"),
    ],
)
def test_too_few_errors_give_a_reason(key, ratings, warning):
    results = analysed(ratings, key)
    assert any(warning in text for text in results.warnings)
    for part in parts_of(s for s in results.sections if s.key in ("errors", "categories")):
        assert part.render(part.formats[0])


def test_the_page_shows_everybodys_errors_as_text(editor, project, monkeypatch):
    text = "🌊 a <b> c"
    rows = [
        ("ann", "🌊 <v>a <b></v> c", "Accuracy/Mistranslation", "Major"),
        ("bob", "🌊 a <v><b> c</v>", "Style/Awkward", "Minor"),
        ("cat", text, "No-error", "No-error"),
    ]
    lines = ["system\tseg_id\tsource\trater\ttarget\tcategory\tseverity"]
    lines += ["\t".join(("alpha", "1", "Quelle", *row)) for row in rows]
    file = InputFile("ratings.tsv", "\n".join(lines).encode())
    campaign = import_ratings(Import(project, "MQM", [file], "mqm"))

    def shown(selector, **query):
        page = editor.get(f"/campaigns/{campaign.pk}/errors/", query).text
        return [node.text for node in BeautifulSoup(page, "lxml").select(selector)]

    assert shown(".target mark") == ["a ", "<b>", " c"]
    assert shown(".target .lane-0.lane-1") == ["<b>"]
    assert shown(".verdicts h3") == ["ann penalty 5", "bob penalty 1", "cat penalty 0"]
    assert shown(".marked", rater="bob", category="Style", order="worst")
    assert not shown(".marked", rater="bob", severity="major")
    campaign.participants.filter(name="ann").update(excluded=True)
    assert shown(".target mark") == ["<b> c"]
    monkeypatch.setattr(marked_outputs, "ratings_of", None)  # A second view reads no rating.
    assert shown(".target mark") == ["<b> c"]


def expected_penalties(folder):
    return json.loads((folder / "expected.json").read_text())["measured"]["mqm"]


def test_analyze_reproduces_the_ted_penalties(shared):
    folder, out = shared / "data/ted-ende-mqm", StringIO()
    call_command("analyze", folder / "ratings.tsv", "--protocol=mqm", "--json", stdout=out)
    figures, expected = json.loads(out.getvalue()), expected_penalties(folder)
    assert [system["name"] for system in figures["systems"]] == list(expected)
    published = json.loads((folder / "expected.json").read_text())["published"]["mqm"]
    rounded = {system["name"]: round(system["mean"], 2) for system in figures["systems"]}
    assert rounded == published | {"eTranslation": 1.97}  # 1.9688 in the authors' segment file.
    for system in figures["systems"]:
        assert system["mean"] == pytest.approx(expected[system["name"]])
        assert system["low"] < system["mean"] < system["high"]
        assert sum(figures["categories"][system["name"]].values()) == pytest.approx(system["mean"])


def imported(editor, project, paths, key):
    files = [InputFile.open(path) for path in paths]
    campaign = import_ratings(Import(project, "Imported", files, key))
    figures = results_of(campaign)
    page = editor.get(f"/campaigns/{campaign.pk}/results/").text
    assert all(system["name"] in page for system in figures["systems"])
    assert "Errors per segment" in page
    assert 'class="verdicts"' in editor.get(f"/campaigns/{campaign.pk}/errors/").text
    return figures


def test_three_raters_errors_are_imported_and_shown(shared, editor, project):
    folder = shared / "data/wmt23-ende-mqm3"
    figures = imported(editor, project, [folder / "ratings.csv", folder / "errors.csv"], "mqm")
    means = {system["name"]: system["mean"] for system in figures["systems"]}
    assert means == pytest.approx(expected_penalties(folder))
    assert figures["span_overlap"]["n"] == 3 * 10 * 104
    (twins,) = [p for p in figures["pairs"] if p["a"][:4] == p["b"][:4] == "GPT4"]
    assert twins["p"] > 0.05


@pytest.mark.parametrize("key", ["esa", "mqm"])
def test_appraises_exports_are_imported_and_shown(shared, editor, project, key):
    folder = shared / "data/wmt23-ende-esa"
    paths = [folder / f"appraise-{key}-scores.csv", folder / "appraise-batches.json.gz"]
    names = [system["name"] for system in imported(editor, project, paths, key)["systems"]]
    assert len(names) == 13
    assert names.index("refA") < names.index("NLLB_Greedy")
