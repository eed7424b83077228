import io
import json
import math

import pytest
from django.core.management import CommandError, call_command

from mtcore.metrics import metrics
from tests.mtcore.metrics.scoring import measured, run_score, write

CASES = (
    "bom_crlf chinese empty_hypothesis nfd short_segments unicode_separators variable_references"
)
REFERENCE = ["the cat sat on the mat", "a dog barked at the door", "it rained all day long"]


def run_case(shared, name):
    folder = shared / "cases" / f"metric_{name}"
    expected = json.loads((folder / "expected.json").read_text())
    references = [part for path in sorted(folder.glob("reference*")) for part in ("--ref", path)]
    language = expected.get("target_language", "en")
    return run_score(folder / "system.txt", *references, "--target-lang", language), expected


@pytest.mark.parametrize("name", CASES.split())
def test_cases_that_broke_other_tools(shared, name):
    report, expected = run_case(shared, name)
    assert report["segments"] == expected["segments"]
    for metric, signature in expected["signatures"].items():
        found = report["systems"]["system"][metric.lower()]
        assert found == {"score": pytest.approx(expected[metric], abs=1e-4), "signature": signature}
    assert any("NFC" in warning for warning in report["warnings"]) == (name == "nfd")


def test_unequal_files_are_refused_with_both_counts_and_the_cause(shared):
    with pytest.raises(CommandError, match=r"system.txt has 5 lines.*reference.txt has 4.*line 2"):
        run_case(shared, "line_count_mismatch")


def test_segment_bleu_uses_the_effective_order():
    found = measured("bleu", ["Yes ."], ["Yes ."])
    assert found.score() == 0 and found.segment_scores()[0] == pytest.approx(100)


@pytest.fixture
def reference(tmp_path):
    return write(tmp_path, "reference.txt", *REFERENCE)


@pytest.mark.parametrize("test", ["randomisation", "bootstrap"])
def test_identical_systems_get_p_of_one_and_names_of_their_own(tmp_path, reference, test):
    outputs = [write(tmp_path, f"{n}/out.txt", "the cat sat", "a dog", "rain") for n in "ab"]
    report = run_score(*outputs, reference, "--ref", reference, "--target-lang=en", "--test", test)
    assert list(report["systems"]) == [f"{tmp_path}/a/out", f"{tmp_path}/b/out", "reference"]
    assert [pair["p"] for pair in report["pairs"] if pair["b"].endswith("out")] == [1, 1, 1]


def test_every_metric_survives_blank_and_wordless_segments(tmp_path):
    source = write(tmp_path, "source.txt", "The cat sleeps .", "", "...", "12")
    reference = write(tmp_path, "reference.txt", "Die Katze schläft .", "", "…", "12")
    outputs = [write(tmp_path, "a.txt", "Katze Katze", "x", "", "!"), write(tmp_path, "b", *"!! !")]
    options = ["--source", source, "--source-lang=en", "--target-lang=German", "--significance"]
    keys = [key for key, metric in metrics().items() if not metric.takes_model]
    keys.remove("meteor-synonyms")  # That is only for English.
    keys.remove("terminology")  # That needs a glossary.
    report = run_score(*outputs, "--ref", reference, *options, "--metrics", ",".join(keys))
    undefined = {key for key, found in report["systems"]["b"].items() if found["score"] is None}
    assert undefined == {"reordering", "ttr", "mtld", "copy-rate"}
    assert all(math.isfinite(f["score"]) for k, f in report["systems"]["a"].items() if k[0] != "r")
    assert all(found["signature"] for found in report["systems"]["a"].values())
    assert "MTLD is undefined for b: it has too few words." in report["warnings"]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        (["--metrics", "blue"], "“blue” is not a metric. Choose from bleu, chrf"),
        (["--metrics", "pos-ter-source"], "needs the source and its language"),
        (["--origlang", "de"], "No segment is marked as originally written in de"),
        (["--ref", "absent.txt"], "absent.txt: No such file"),
    ],
)
def test_bad_options_are_explained(reference, options, message):
    with pytest.raises(CommandError, match=message):
        run_score(reference, "--ref", reference, "--target-lang", "en", *options)


def test_a_very_long_segment_is_named_and_only_stops_the_slow_metrics(tmp_path, reference):
    runaway = write(tmp_path, "runaway.txt", "the cat", "the " * 6000, "it rained")
    arguments = [runaway, "--ref", reference, "--target-lang", "en"]
    with pytest.raises(CommandError, match=r"Segment 2 of runaway has 24,000 .* most 20,000"):
        run_score(*arguments)
    assert run_score(*arguments, "--metrics", "BLEU, chrF")["systems"]["runaway"]["chrf"]["score"]


def test_given_alignments_replace_the_aligner(tmp_path, reference):
    links = write(tmp_path, "links.txt", "0-0 1-1 2-2", "0-2 1-1 2-0", "0-0 1-2 2-1")
    report = run_score(reference, "--target-lang=en", "--metrics=reordering", "--alignments", links)
    assert report["systems"]["reference"]["reordering"]["score"] == pytest.approx(1 / 9)
    write(tmp_path, "links.txt", "0-0", "0:2", "")
    with pytest.raises(CommandError, match="line 2: “0:2” is not a link"):
        run_score(reference, "--target-lang=en", "--metrics=reordering", "--alignments", links)


def test_the_table_has_scores_intervals_and_signatures(tmp_path, reference):
    other = write(tmp_path, "other.txt", "the cat sat", "a dog", "rain")
    arguments = [reference, other, "--ref", reference, "--target-lang=en", "--significance"]
    call_command("score", *arguments, stdout=(out := io.StringIO()))
    assert "100.00 [100.00, 100.00]" in out.getvalue() and "TER: nrefs:1|case:lc" in out.getvalue()


def test_tokenised_output_and_segments_without_a_reference_get_warnings(tmp_path):
    reference = write(tmp_path, "reference.txt", "It rains.", "", "It snows.")
    output = write(tmp_path, "out.txt", "It rains .", "It hails .", "It snows .")
    warnings = " ".join(run_score(output, "--ref", reference, "--target-lang=en")["warnings"])
    assert "out seems to be tokenised" in warnings
    assert "No reference covers 1 of the segments, first at line 2" in warnings
