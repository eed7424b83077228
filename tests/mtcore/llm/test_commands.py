import io
import json
import subprocess
import sys
import threading

import pytest
from django.core.management import CommandError, call_command

import evalsite
from tests.mock_endpoint import KEY, completion, failure, verdict
from tests.running_site import wait_for

LANGUAGES = ["--source-lang", "en", "--target-lang", "de"]


@pytest.fixture
def translate(mock_endpoint, monkeypatch, capsys):
    def run(text, *options):
        stream = io.TextIOWrapper(io.BufferedReader(io.BytesIO(text.encode())))
        monkeypatch.setattr(sys, "stdin", stream)
        call_command("translate", "mock", "--endpoint", mock_endpoint.url, *LANGUAGES, *options)
        return capsys.readouterr()

    return run


@pytest.fixture
def files(tmp_path):
    texts = {
        "source.en": "one\ntwo\nthree\n",
        "a.de": "eins\nzwo\ndrei\n",
        "b.de": "eins\n?\nvier\n",
    }
    for name, text in texts.items():
        (tmp_path / name).write_text(text)
    return [str(tmp_path / name) for name in texts]


def test_translate_prints_a_line_for_each_line(translate, mock_endpoint):
    answers = {"a": "Eins\n\nNote: one", "c": completion("Dr", "length"), "d": "Vier"}
    mock_endpoint.answer = lambda request: answers[request.source]
    out, err = translate("\ufeffa\r\n\r\nc\r\nd")
    assert out == "Eins Note: one\n\nDr\nVier\n"
    assert "Sending 3 requests" in err
    assert "1 of 4 translations was cut off at the token limit, first in line 3" in err
    report = json.loads(translate("a\n\nc\nd", "--json").out)
    assert [each["flag"] for each in report["translations"]] == ["lines", None, "cut", None]
    assert (report["usage"]["requests"], report["usage"]["completion_tokens"]) == (0, 9)


@pytest.mark.parametrize(("status", "said"), [(500, "asks only for"), (400, "rejected 1 of")])
def test_a_line_that_the_server_failed_on_is_empty_and_fails_the_command(
    translate, mock_endpoint, capsys, status, said
):
    mock_endpoint.answer = lambda request: failure(status) if request.source == "b" else "Gut"
    with pytest.raises(CommandError, match=said):
        translate("a\nb\nc\n")
    assert capsys.readouterr().out == "Gut\n\nGut\n"


def test_only_the_named_key_is_sent(translate, mock_endpoint, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "for-another-server")
    monkeypatch.setenv("MY_KEY", f"{KEY}\n")
    translate("a")
    translate("b", "--api-key-env", "MY_KEY")
    sent = [each.headers.get("Authorization") for each in mock_endpoint.received]
    assert sent == [None, f"Bearer {KEY}"]
    with pytest.raises(CommandError, match="not set") as refusal:
        translate("c", "--api-key-env", KEY)
    assert KEY not in str(refusal.value)


def test_nothing_is_sent_past_the_allowance(translate, mock_endpoint):
    with pytest.raises(CommandError, match="takes 2 requests, more than 1"):
        translate("a\nb\na\n", "--max-requests", "1")
    assert not mock_endpoint.received


def test_translate_gives_documents_and_terms(translate, mock_endpoint, tmp_path):
    (tmp_path / "test.docs").write_text("news\tone\nnews\tone\nnews\ttwo\n")
    (tmp_path / "terms.csv").write_text("English;German\nmouse;Maus\n")
    options = ["--documents", tmp_path / "test.docs", "--glossary", tmp_path / "terms.csv"]
    translate("The mouse\nIt broke\nOther\n", *options, "--with-document")
    prompts = {each.source: each.prompt for each in mock_endpoint.received}
    assert "The mouse\nIt broke" in prompts["It broke"] and "Maus" not in prompts["It broke"]
    assert "Maus" in prompts["The mouse"] and "mouse" not in prompts["Other"]
    with pytest.raises(CommandError, match="documents of 3 segments, but standard input has 1"):
        translate("a\n", *options)


def test_after_a_kill_only_the_unanswered_are_sent(translate, mock_endpoint):
    released = threading.Event()

    def answer(request):
        if request.source == "5":
            released.wait(60)
        return request.source

    mock_endpoint.answer = answer
    text = "".join(f"{n}\n" for n in range(9))
    command = [sys.executable, "-m", "evalsite", "translate", "mock", "--concurrency", "1"]
    command += ["--endpoint", mock_endpoint.url, *LANGUAGES]
    with subprocess.Popen(command, stdin=subprocess.PIPE, text=True) as process:
        process.stdin.write(text)
        process.stdin.close()
        wait_for(lambda: len(mock_endpoint.received) == 6, "the sixth request")
        process.kill()
    released.set()
    assert translate(text).out == text
    assert sorted(each.source for each in mock_endpoint.received[6:]) == ["5", "6", "7", "8"]


def judge(mock):
    answers = {"eins": verdict(90), "zwo": verdict(60, ("zwo", "minor")), "drei": verdict(90)}
    answers |= {"?": "Sorry.", "vier": verdict(0, ("fünf", "major"))}
    mock.answer = lambda request: answers[request.translation]


def test_the_judge_needs_no_reference_and_leaves_unreadable_answers_out(
    mock_endpoint, files, capsys
):
    judge(mock_endpoint)
    options = ["--metrics", "judge", "--endpoint", mock_endpoint.url, "--model", "judge=mock"]
    call_command(
        "score", *files[1:], "--source", files[0], "--target-lang", "de", *options, "--json"
    )
    report = json.loads(capsys.readouterr().out)
    a, b = (report["systems"][name]["judge"] for name in "ab")
    assert (a["score"], b["score"]) == (80, 45)
    assert "model:mock|" in a["signature"] and "served:mock-2026-01" in a["signature"]
    assert "segments:2/3" in b["signature"]
    assert "b has no score for 1 of 3 segments" in report["warnings"][0]
    assert "b had 1 marked error dropped" in report["warnings"][1]
    assert len(mock_endpoint.received) == 5  # Both systems have “eins”.


def test_python_can_judge(mock_endpoint):
    judge(mock_endpoint)
    scores = evalsite.score(
        {"a": ["eins", "?", "drei"]},
        source=["one", "two", "three"],
        target_lang="de",
        metrics="judge",
        models={"judge": "mock"},
        endpoint=mock_endpoint.url,
        api_key=KEY,
    )
    assert scores.systems.loc["a", "judge"] == 90
    assert "a has no score for 1 of 3 segments" in scores.warnings[0]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ("--metrics judge --source SOURCE --model judge=m", "needs an endpoint"),
        ("--metrics judge --source SOURCE --endpoint URL", "--model judge=MODEL"),
        ("--metrics judge --endpoint URL --model judge=m", "needs the source"),
        (
            "--metrics judge,bleu --source SOURCE --endpoint URL --model judge=m",
            "needs a reference",
        ),
        ("--metrics chrf --ref SOURCE --endpoint URL", "Add judge to the metrics"),
    ],
)
def test_a_judge_that_cannot_run_sends_nothing(mock_endpoint, files, options, message):
    given = {"SOURCE": files[0], "URL": mock_endpoint.url}
    with pytest.raises(CommandError, match=message):
        arguments = [given.get(each, each) for each in options.split()]
        call_command("score", files[1], "--target-lang", "de", *arguments)
    assert not mock_endpoint.received
