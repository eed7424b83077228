import io
import json

import pandas as pd
import pytest
from django.core.management import CommandError, call_command

import evalsite
from tests.mtcore.metrics.scoring import write

SOURCE = ["Open the file", "Hello {name}", "%d files left", "Goodbye"]
RIGHT = ["Die Datei öffnen", "Hallo {name}", "Noch %d Dateien", "Tschüss"]
NO_NAME = ["Die Datei öffnen", "Hallo {Name}", "Noch %d Dateien", "Tschüss"]
NO_NUMBER = ["Die Akte öffnen", "Hallo {name}", "Noch Dateien", "Tschüss"]


@pytest.fixture
def score(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    files = {"src": SOURCE, "right": RIGHT, "name": NO_NAME, "number": NO_NUMBER, "again": NO_NAME}
    for name, lines in (files | {"terms.csv": ["en,de", "file,Datei"], "prose": "abcd"}).items():
        write(tmp_path, name, *lines)

    def run(line):
        printed = io.StringIO()
        try:
            call_command("score", *line.split(), "--target-lang", "de", stdout=printed)
        except SystemExit as stop:
            return stop.code, printed.getvalue()
        return 0, printed.getvalue()

    return run


@pytest.mark.parametrize(
    "options, keys",
    [
        ("--ref right --source src", ["bleu", "chrf", "ter", "placeholders"]),
        ("--ref right --source prose", ["bleu", "chrf", "ter"]),
        ("--ref right", ["bleu", "chrf", "ter"]),
        ("--ref right --source src --metrics chrf", ["chrf"]),
        ("--source src --glossary terms.csv", ["placeholders", "terminology"]),
        ("--ref right --source src --glossary terms.csv --metrics chrf", ["chrf", "terminology"]),
    ],
)
def test_which_checks_run_by_themselves(score, options, keys):
    assert list(json.loads(score(f"name {options} --json")[1])["systems"]["name"]) == keys


def test_failures_are_listed_in_words_and_in_json(score):
    line = "number right --source src --glossary terms.csv"
    assert "fails terminology: 1\n  1: “file” should be “Datei”." in score(line)[1]
    report = json.loads(score(f"{line} --json")[1])
    assert [own["placeholders"]["score"] for own in report["systems"].values()] == [75, 100]
    failed = [(f["system"], f["segment"], f["check"]) for f in report["failed_segments"]]
    assert failed == [("number", 3, "placeholders"), ("number", 1, "terminology")]


@pytest.mark.parametrize(
    "options, cause",
    [
        ("--ref right --glossary terms.csv", "--glossary needs --source"),
        ("--source src --metrics terminology", "Terminology needs a glossary"),
        ("--ref right --metrics placeholders", "Placeholders needs the source"),
    ],
)
def test_what_a_check_lacks_is_named(score, options, cause):
    with pytest.raises(CommandError, match=cause):
        score(f"name {options}")


def test_the_gate_fails_on_one_newly_broken_segment_even_if_another_was_mended(score):
    status, printed = score("name --baseline number --ref right --source src")
    assert status == 3
    assert printed.startswith("## Failed: name fails placeholders in 1 segment that number passes")
    assert "- Segment 2, Placeholders: ` “{name}” has become “{Name}”. `" in printed
    gate = json.loads(score("name --baseline number --source src --json")[1])["gate"]
    assert not gate["passed"] and [each["segment"] for each in gate["broken"]] == [2]


def test_the_gate_passes_a_failure_that_the_baseline_has_too(score):
    status, printed = score("again --baseline name --ref right --source src")
    assert status == 0 and "newly fails no segment" in printed


def test_the_gate_checks_terms(score):
    line = "number --baseline name --source src --glossary terms.csv --metrics terminology"
    assert score(line)[0] == 3


@pytest.mark.parametrize(
    "glossary", [{"file": ["Datei"]}, pd.DataFrame({"de": ["Datei"], "en": ["file"]}), "terms.csv"]
)
def test_python_takes_a_glossary_in_three_forms(score, glossary):
    languages = {"source_lang": "en", "target_lang": "de"}
    found = evalsite.score({"mt": NO_NUMBER}, source=SOURCE, glossary=glossary, **languages)
    assert found.systems.loc["mt"].to_dict() == {"placeholders": 75, "terminology": 75}
    assert list(found.failures.segment) == [3, 1]


def test_pythons_conclusion_has_the_failures_whichever_metrics_were_chosen():
    outputs = {"close": NO_NAME, "far": ["a", "{name}", "%d", "b"]}
    found = evalsite.score(outputs, [RIGHT], source=SOURCE, target_lang="de", metrics="chrf")
    assert list(found.systems) == ["chrf"] and found.conclusion.startswith("close has the best")
    assert found.conclusion.endswith(
        "However, close fails the check of placeholders in 1 of 4 segments."
    )
