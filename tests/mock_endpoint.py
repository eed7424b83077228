"""An OpenAI-compatible server on loopback, whose answers a test scripts."""

import json
import threading
import time
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mtcore.llm import connection

KEY = "sk-test-0123456789abcdef"


@dataclass
class Raw:
    status: int
    body: object = ""
    headers: dict = field(default_factory=dict)
    drips: int = 0  # Spaces that come slowly before the body.


@dataclass
class Received:
    body: dict
    headers: dict
    time: float

    @property
    def prompt(self):
        return self.body["messages"][-1]["content"]

    @property
    def source(self):
        """Under the default prompt for translating."""
        return self.prompt.rpartition("The text to translate:\n")[2]

    @property
    def translation(self):
        """That a judge is asked about."""
        return json.loads(self.prompt)["translation"]


def completion(content, finish_reason="stop", **message):
    choice = {"message": {"content": content, **message}, "finish_reason": finish_reason}
    usage = {"prompt_tokens": 10, "completion_tokens": 3}
    return Raw(200, {"model": "mock-2026-01", "choices": [choice], "usage": usage})


def failure(status, message="It failed.", code=None, **headers):
    headers = {name.replace("_", "-"): value for name, value in headers.items()}
    return Raw(status, {"error": {"message": message, "code": code}}, headers)


def verdict(score, *errors):
    """A judge's answer. An error is its words and its severity."""
    marked = [{"span": s, "severity": severity, "category": "accuracy"} for s, severity in errors]
    return json.dumps({"errors": marked, "score": score})


class MockEndpoint:
    """`answer` takes a `Received`, and returns the model's text or a `Raw` reply."""

    def __init__(self):
        self.answer = lambda request: request.source.upper()
        self.received = []
        self.most_at_once = self._at_once = 0
        self._lock = threading.Lock()
        mock = self

        class Handler(BaseHTTPRequestHandler):
            def do_GET(self):
                self.reply(Raw(200, {"data": [{"id": "mock"}, {"id": "large"}]}))

            def do_POST(self):
                body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
                if self.path != "/v1/chat/completions":
                    return self.reply(Raw(404, {"detail": "Not Found"}))
                self.reply(mock._answer(Received(body, dict(self.headers), time.monotonic())))

            def reply(self, raw):
                text = raw.body if isinstance(raw.body, str) else json.dumps(raw.body)
                try:
                    self.send_response(raw.status)
                    for name, value in raw.headers.items():
                        self.send_header(name, value)
                    self.end_headers()
                    for _ in range(raw.drips):
                        self.wfile.write(b" ")
                        time.sleep(0.05)
                    self.wfile.write(text.encode())
                except ConnectionError:
                    pass  # The client has given up, as some tests intend.

            def log_message(self, *arguments):
                pass

        self._server = ThreadingHTTPServer(("127.0.0.1", 0), Handler)
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"
        threading.Thread(target=self._server.serve_forever, args=[0.01], daemon=True).start()

    def _answer(self, request):
        with self._lock:
            self.received.append(request)
            self._at_once += 1
            self.most_at_once = max(self.most_at_once, self._at_once)
        try:
            answer = self.answer(request)
        finally:
            with self._lock:
                self._at_once -= 1
        return answer if isinstance(answer, Raw) else completion(answer)

    def close(self):
        self._server.shutdown()
        self._server.server_close()


@pytest.fixture
def mock_endpoint(monkeypatch, tmp_path):
    monkeypatch.setattr(connection, "FIRST_WAIT", 0.001)
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    mock = MockEndpoint()
    yield mock
    mock.close()
