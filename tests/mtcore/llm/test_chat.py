import threading
import time
from email.utils import formatdate

import pytest

from evalsite.common.errors import InputError
from mtcore.llm.chat import Chat
from mtcore.llm.file_cache import FileCache
from mtcore.llm.messages import Sampling, Server
from mtcore.llm.prompts import CONTEXT, SourceSegment, Wording
from mtcore.llm.translating import estimate_translation, provenance, translate
from tests.mock_endpoint import KEY, MockEndpoint, Raw, completion, failure

WORDING = Wording("en", "de")


def chat_with(mock, sampling=None, **server):
    return Chat(Server(mock.url, KEY, **server), sampling or Sampling("mock"), FileCache())


def segments(*texts):
    return [SourceSegment(text) for text in texts]


def numbered(count):
    return segments(*(f"line {n}" for n in range(count)))


def scripted(mock, **answers):
    """Each source gets its answers in turn, and after those itself in capitals."""

    def answer(request):
        waiting = answers.get(request.source)
        return waiting.pop(0) if waiting else request.source.upper()

    mock.answer = answer


def test_faulty_answers_are_flagged_and_shift_no_line(mock_endpoint):
    scripted(
        mock_endpoint,
        cut=[completion("Halb", "length")],
        thought=[completion("<think>Let me", "length")],
        empty=[completion(" \n")],
        null=[completion(None)],
        refusal=[completion(None, refusal="I cannot.")],
        filtered=[completion("Teil", "content_filter")],
        blocked=[failure(400, code="content_filter")],
        long=[failure(400, "The context is too long.")],
        broken=[failure(500)] * 4,
        chatty=["Hier:\n\nText\u2028mehr"],
        reasoned=["<think>a\nb</think>\n\nGut\0"],
        parts=[completion([{"type": "thinking"}, {"type": "text", "text": "Stück"}])],
    )
    sources = [
        "first",
        "cut",
        "thought",
        "empty",
        "null",
        "refusal",
        "filtered",
        "blocked",
        "long",
        "broken",
        "chatty",
    ]
    given = segments(*sources, "", "reasoned", "parts", "two\nlines", "last")
    result = translate(chat_with(mock_endpoint), WORDING, given)
    assert result.texts == [
        *("FIRST", "Halb", "", "", "", "", "", "", None, None, "Hier: Text mehr"),
        *("", "Gut\ufffd", "Stück", "TWO\nLINES", "LAST"),
    ]
    assert result.flags == {
        "cut": [2, 3],
        "empty": [4, 5],
        "refused": [6, 7, 8],
        "rejected": [9],
        "unanswered": [10],
        "lines": [11],
    }
    assert "The context is too long." in result.warnings("line")[3]


@pytest.mark.parametrize(
    ("source", "answer", "text"),
    [
        ("good", "Let me see.\nYes.</think>\n\nGut", "Gut"),
        ("Write </think> here", "Schreib </think> hier", "Schreib </think> hier"),
        ("good", "```text\nGut\n```", "Gut"),
        ("one\ntwo", "```\neins\nzwei\n```", "eins\nzwei"),
        ("```\ncode\n```", "```\nCode\n```", "```\nCode\n```"),
    ],
)
def test_reasoning_and_fences_are_removed_unless_the_source_has_them(
    mock_endpoint, source, answer, text
):
    mock_endpoint.answer = lambda request: answer
    result = translate(chat_with(mock_endpoint), WORDING, segments(source))
    assert (result.texts, result.flags) == ([text], {})


def test_it_fills_the_allowed_concurrency_and_keeps_the_order(mock_endpoint):
    together = threading.Barrier(3, timeout=30)

    def answer(request):
        time.sleep(0.01 * together.wait())
        return request.source.upper()

    mock_endpoint.answer = answer
    result = translate(chat_with(mock_endpoint, concurrency=3), WORDING, numbered(12))
    assert result.texts == [f"LINE {n}" for n in range(12)]
    assert mock_endpoint.most_at_once == 3


@pytest.mark.parametrize("status", [429, 503])
def test_retry_after_is_obeyed(mock_endpoint, status):
    scripted(mock_endpoint, a=[failure(status, Retry_After="0.3")])
    assert translate(chat_with(mock_endpoint), WORDING, segments("a")).texts == ["A"]
    first, second = mock_endpoint.received
    assert second.time - first.time >= 0.3


@pytest.mark.parametrize("as_date", [False, True])
def test_a_pause_of_hours_ends_the_job(mock_endpoint, as_date):
    header = formatdate(time.time() + 7200, usegmt=True) if as_date else "7200"
    scripted(mock_endpoint, a=[failure(429, Retry_After=header)])
    with pytest.raises(InputError, match=r"asks for a pause of 1\d\d minutes"):
        translate(chat_with(mock_endpoint), WORDING, segments("a"))


def test_passing_failures_are_tried_again(mock_endpoint):
    limited = [failure(429, Retry_After="soon")] * 6
    garbled = [Raw(200, "<html>"), Raw(200, {"choices": []}), Raw(502, "Bad gateway")]
    scripted(mock_endpoint, a=limited, b=garbled)
    assert translate(chat_with(mock_endpoint), WORDING, segments("a", "b")).texts == ["A", "B"]


def test_an_answer_that_drips_times_out_and_is_asked_for_only_twice(mock_endpoint):
    mock_endpoint.answer = lambda request: Raw(200, completion("Spät").body, drips=200)
    with pytest.raises(InputError, match=r"No answer came in 0\.3 seconds"):
        translate(chat_with(mock_endpoint, timeout=0.3), WORDING, segments("a"))
    assert len(mock_endpoint.received) == 2


@pytest.mark.parametrize(
    ("reply", "message", "most"),
    [
        (failure(401, f"Incorrect key: {KEY[:12]}***"), r"refused the key \(status 401\)\.$", 2),
        (failure(404, "No such model."), "No such model.*ends in /v1", 2),
        (failure(429, "Pay.", "insufficient_quota"), "no credit left", 2),
        (failure(400, f"Bad temperature for {KEY}"), r"Bad temperature for \[key\]", 21),
        (failure(500), "status 500", 5 * 4),
    ],
)
def test_a_fault_of_every_request_stops_early_and_hides_the_key(
    mock_endpoint, reply, message, most
):
    mock_endpoint.answer = lambda request: reply
    with pytest.raises(InputError, match=message):
        translate(chat_with(mock_endpoint, concurrency=2), WORDING, numbered(500))
    assert len(mock_endpoint.received) <= most


def test_a_server_that_is_down_is_named_as_such(mock_endpoint):
    gone = MockEndpoint()
    gone.close()
    with pytest.raises(InputError, match="cannot be reached"):
        translate(chat_with(gone), WORDING, numbered(50))


def test_the_key_goes_to_no_redirect_and_no_proxy(mock_endpoint, monkeypatch):
    other = MockEndpoint()
    monkeypatch.setenv("http_proxy", other.url.removesuffix("/v1"))
    monkeypatch.setenv("no_proxy", "")
    mock_endpoint.answer = lambda request: failure(307, Location=f"{other.url}/chat/completions")
    with pytest.raises(InputError, match="redirects"):
        translate(chat_with(mock_endpoint), WORDING, segments("a"))
    other.close()
    assert [each.headers["Authorization"] for each in mock_endpoint.received] == [f"Bearer {KEY}"]
    assert not other.received


def test_nothing_is_paid_for_twice(mock_endpoint):
    given = [*numbered(10), *numbered(10)]
    scripted(mock_endpoint, **{"line 6": [failure(401)], "line 1": [completion("", "length")]})
    with pytest.raises(InputError):
        translate(chat_with(mock_endpoint), WORDING, given)
    answered = len(mock_endpoint.received) - 1
    chat = chat_with(mock_endpoint)
    estimate = estimate_translation(chat, WORDING, given)
    assert (estimate.requests, estimate.cached) == (10 - answered, answered)
    result = translate(chat, WORDING, given)
    assert len(mock_endpoint.received) == 11
    record = provenance(chat, WORDING, given, result)
    assert (record["usage"]["prompt_tokens"], record["served_as"]) == (100, ["mock-2026-01"])
    assert record["flags"] == {"cut": [2, 12]}

    chat.asks_again = True
    assert translate(chat, WORDING, given).flags == {}
    assert len(mock_endpoint.received) == 12
    for other in (Sampling("large"), Sampling("mock", 0.5), Sampling("mock", seed=2)):
        assert estimate_translation(chat_with(mock_endpoint, other), WORDING, given).cached == 0


def test_only_the_chosen_settings_are_sent(mock_endpoint):
    sampling = Sampling("mock", None, 50, reasoning_effort="low")
    translate(chat_with(mock_endpoint, sampling), Wording("en", "de", "{source}"), segments("a"))
    assert mock_endpoint.received[0].body == {
        "model": "mock",
        "max_completion_tokens": 50,
        "reasoning_effort": "low",
        "messages": [{"role": "user", "content": "a"}],
    }


@pytest.mark.parametrize(
    "url", ["localhost:80", "ftp://h/v1", "http://", "http://u:secret@h/v1", "http://h/v1?k=secret"]
)
def test_a_bad_address_is_refused_without_being_quoted(url):
    with pytest.raises(InputError) as refusal:
        Server(url)
    assert "secret" not in str(refusal.value)


def test_a_prompt_takes_users_braces_as_text_and_drops_empty_paragraphs():
    template = "To {target_lang}. Keep {{name}}.\r\n\r\nNote: {note}\r\n\r\n{glossary}\n\n{source}"
    given = [SourceSegment(r"{note} \1"), SourceSegment("b", note="{source}", terms=["x", "y"])]
    first, second = Wording("en", "pt-BR", template).prompts(given)
    lead = "To Portuguese (Brazil). Keep {name}.\n\n"
    assert first == (("user", lead + r"{note} \1"),)
    assert second == (("user", lead + "Note: {source}\n\nx\ny\n\nb"),)


@pytest.mark.parametrize(
    ("template", "message"),
    [("Go.", "needs {source}"), ("{sorce}", "has {sorce}"), ("{source}", "needs {document}")],
)
def test_a_prompt_that_cannot_work_is_refused(template, message):
    with pytest.raises(InputError, match=message):
        Wording("en", "de", template, with_document=True)


def test_context_is_the_segments_own_document_and_is_bounded():
    long = [SourceSegment(f"{n:099}", "long") for n in range(300)]
    short = [SourceSegment("a", "short"), SourceSegment("b", "short"), *segments("c", "d")]
    wording = Wording("en", "de", "{document}|{source}", with_document=True)
    texts = [prompt[0][1] for prompt in wording.prompts([*long, *short])]
    assert texts[300:] == ["a\nb|a", "a\nb|b", "|c", "|d"]
    assert long[149].text in texts[150] and long[151].text in texts[150]
    assert 2 * CONTEXT <= max(map(len, texts)) <= 2 * CONTEXT + 200
