"""One request to an endpoint, tried again for as long as that can help.

It uses httpx and not the `openai` client, which follows redirects, and sends every server the
organisation, project and headers that it finds in the environment.
"""

import json
import random
import re
import threading
import time
from contextlib import suppress
from email.utils import parsedate_to_datetime
from typing import Any, NamedTuple

import httpx

from evalsite.common.errors import InputError
from mtcore.llm.messages import Fault, Reply, Server

FIRST_WAIT = 0.5  # Seconds. Each further wait is twice as long.
_LONGEST_WAIT = 600
# A request that timed out may have been charged, and a rate limit can last a minute.
_TRIES = {"timeout": 2, "failure": 4, "limit": 9}
_MOST_BYTES = 5_000_000
_UNSTORABLE = re.compile("[\0\ud800-\udfff]")
_THINKING = re.compile(r"\A\s*<think>.*?(?:</think>|\Z)", re.DOTALL)
_END_OF_THINKING = "</think>"


class _Response(NamedTuple):
    status: int
    headers: httpx.Headers
    body: Any  # None if it is not JSON.


class Connection:
    """Shared by the threads of one job, so that a server's request to wait holds them all."""

    def __init__(self, server: Server) -> None:
        self._server = server
        self._client = httpx.Client(
            headers={"Authorization": f"Bearer {server.key}"} if server.key else {},
            timeout=httpx.Timeout(server.timeout, connect=min(server.timeout, 10)),
            # A proxy only tunnels HTTPS, but it could read the key in plain HTTP.
            trust_env=server.url.lower().startswith("https:"),
        )
        self._resume_at = 0.0
        self._stopping = threading.Event()

    def stop(self) -> None:
        """Requests on their way are finished, and no other is sent."""
        self._stopping.set()

    def close(self) -> None:
        self._client.close()

    def complete(self, body: dict[str, Any]) -> Reply:
        """It raises if no other request could succeed either."""
        failed = dict.fromkeys(_TRIES, 0)
        wait, cause = 0.0, ""
        while self._has_waited(wait):
            asked_for = None
            try:
                response = self._send("POST", "chat/completions", body)
            except httpx.ReadTimeout:
                kind, cause = "timeout", f"No answer came in {self._server.timeout:g} seconds."
            except httpx.HTTPError as error:
                kind, cause = "failure", self._unreachable(error)
            else:
                if reply := self._reply(response, body):
                    return reply
                asked_for = _retry_after(response.headers)
                kind = "limit" if response.status == 429 or asked_for else "failure"
                cause = self._cause(response)
            failed[kind] += 1
            if failed[kind] == _TRIES[kind]:
                break
            wait = FIRST_WAIT * 2 ** (failed[kind] - 1) * random.uniform(1, 1.25)
            if asked_for is not None:
                if asked_for > _LONGEST_WAIT:
                    minutes = f"{asked_for / 60:,.0f} minutes"
                    raise InputError(f"The endpoint asks for a pause of {minutes}. {cause}")
                wait = asked_for
            if kind == "limit":
                self._resume_at = max(self._resume_at, time.monotonic() + wait)
        return Reply(cause, "unanswered")

    def list_models(self) -> list[str]:
        try:
            response = self._send("GET", "models")
        except httpx.HTTPError as error:
            raise InputError(self._unreachable(error)) from None
        self._check_usable(response)
        try:
            return sorted(self._tidy(model["id"]) for model in response.body["data"])
        except (KeyError, TypeError):
            raise InputError(f"It gave no list of models. {self._cause(response)}") from None

    def _has_waited(self, seconds: float) -> bool:
        until = time.monotonic() + seconds
        while (left := max(until, self._resume_at) - time.monotonic()) > 0:
            if self._stopping.wait(left):
                break
        return not self._stopping.is_set()

    def _send(self, method: str, path: str, body: dict[str, Any] | None = None) -> _Response:
        # The client's time-out is for each read, and some servers send spaces to outlast it.
        deadline = time.monotonic() + self._server.timeout
        content = bytearray()
        try:
            with self._client.stream(method, f"{self._server.url}/{path}", json=body) as response:
                for chunk in response.iter_bytes():
                    content += chunk
                    if time.monotonic() > deadline:
                        raise httpx.ReadTimeout("timed out")
                    if len(content) > _MOST_BYTES:
                        raise InputError(f"The endpoint sent over {_MOST_BYTES:,} bytes at once.")
        except (httpx.InvalidURL, UnicodeError):
            raise InputError("The endpoint’s address is not valid.", "url") from None
        parsed = None
        with suppress(ValueError, RecursionError):
            parsed = json.loads(content)
        return _Response(response.status_code, response.headers, parsed)

    def _reply(self, response: _Response, request: dict[str, Any]) -> Reply | None:
        """`None` if the request is worth another try."""
        self._check_usable(response)
        if response.status in (408, 409, 429) or response.status >= 500:
            return None
        if response.status >= 400:
            if _error(response.body).get("code") == "content_filter":
                return Reply(fault="refused")
            return Reply(self._cause(response), "rejected")
        try:
            return self._read(response.body, request)
        except (AttributeError, LookupError, TypeError):
            return None

    def _read(self, body: dict[str, Any], request: dict[str, Any]) -> Reply | None:
        choice = body["choices"][0]
        message, reason = choice.get("message") or {}, choice.get("finish_reason")
        if reason == "error":
            return None
        content = message.get("content") or ""
        if isinstance(content, list):
            content = "".join(part["text"] for part in content if part["type"] == "text")
        text = _without_thinking(self._tidy(content), request).strip()
        fault: Fault = "" if text else "empty"
        if reason == "content_filter" or message.get("refusal"):
            text, fault = "", "refused"
        elif reason == "length":
            fault = "cut"
        usage = body.get("usage") or {}
        counts = [usage.get("prompt_tokens"), usage.get("completion_tokens")]
        used = [count if type(count) is int else 0 for count in counts]
        return Reply(text, fault, self._tidy(body.get("model") or "")[:200], *used)

    def _check_usable(self, response: _Response) -> None:
        status = response.status
        if status in (401, 403):  # What the server says is left out: it often quotes the key.
            what = "refused the key" if self._server.key else "needs a key"
            raise InputError(f"The endpoint {what} (status {status}).")
        if 300 <= status < 400:
            raise InputError(
                f"The endpoint redirects to another address (status {status}), to which Evalsite "
                "sends neither the key nor any text. Give the final address."
            )
        if status in (404, 405):
            hint = "Check the model’s name, and the address, which usually ends in /v1."
            raise InputError(f"{self._cause(response)} {hint}")
        if status == 402 or _error(response.body).get("code") == "insufficient_quota":
            raise InputError(f"The endpoint’s account has no credit left. {self._cause(response)}")

    def _cause(self, response: _Response) -> str:
        if said := " ".join(self._tidy(str(_error(response.body).get("message") or "")).split()):
            return f"The endpoint answered with status {response.status}: “{said[:300]}”"
        what = ", but not with a chat completion" if response.status < 300 else ""
        return f"The endpoint answered with status {response.status}{what}."

    def _unreachable(self, error: httpx.HTTPError) -> str:
        cause = self._tidy(str(error)).rstrip(".") or type(error).__name__
        return f"The endpoint cannot be reached: {cause[:300]}."

    def _tidy(self, text: str) -> str:
        """All that the server says passes through here before it is stored or shown."""
        # A short key is a stand-in for a server that needs none, and may be an ordinary word.
        if len(self._server.key) >= 12:
            text = text.replace(self._server.key, "[key]")
        return _UNSTORABLE.sub("\ufffd", text)


def _without_thinking(answer: str, request: dict[str, Any]) -> str:
    """Some chat templates open the block themselves, so that the answer has only its end."""
    is_quoted = any(_END_OF_THINKING in message["content"] for message in request["messages"])
    if _END_OF_THINKING in answer and not is_quoted:
        return answer.partition(_END_OF_THINKING)[2]
    return _THINKING.sub("", answer)


def _error(body: Any) -> dict[str, Any]:
    """OpenAI nests an error's message, vLLM does not, and FastAPI calls it `detail`."""
    if not isinstance(body, dict):
        return {}
    error = body.get("error") or body.get("detail") or body
    return error if isinstance(error, dict) else {"message": error}


def _retry_after(headers: httpx.Headers) -> float | None:
    """In seconds. The header holds a number of them, or a date."""
    given = headers.get("retry-after", "").strip()
    if re.fullmatch(r"[0-9]+(\.[0-9]+)?", given):
        return float(given)
    try:
        return max(parsedate_to_datetime(given).timestamp() - time.time(), 0)
    except (ValueError, OverflowError):
        return None
