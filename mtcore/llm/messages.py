"""What is asked of an endpoint, and what comes back."""

import hashlib
import json
import math
import re
from dataclasses import asdict, dataclass, field
from typing import Any, Literal
from urllib.parse import urlsplit

from evalsite.common.errors import InputError

Prompt = tuple[tuple[str, str], ...]
"""The messages of one request, each a role and a text."""

Fault = Literal["", "cut", "empty", "refused", "rejected", "unanswered"]
FAULTS: dict[str, str] = {
    "cut": "cut off at the token limit",
    "empty": "empty",
    "refused": "refused by the model or its content filter",
    "rejected": "rejected by the server",
    "unanswered": "not answered by the server",
}
MOST_CONCURRENCY = 64
MOST_SECONDS = 3600


@dataclass(frozen=True)
class Server:
    url: str
    key: str = field(default="", repr=False)
    concurrency: int = 4
    timeout: float = 120  # Seconds for one whole answer.

    def __post_init__(self) -> None:
        object.__setattr__(self, "url", checked_url(self.url))
        # It is often copied from an example of the whole header.
        object.__setattr__(self, "key", re.sub(r"(?i)\Abearer +", "", self.key.strip()))
        # The HTTP client would refuse such a key too, but quote it.
        if not (self.key.isascii() and self.key.isprintable()):
            raise InputError("The key has a line break, or a character that is not ASCII.", "key")
        if not 1 <= self.concurrency <= MOST_CONCURRENCY:
            raise InputError(f"Send 1 to {MOST_CONCURRENCY} requests at a time.", "concurrency")
        if not 0 < self.timeout <= MOST_SECONDS:
            raise InputError(f"The time-out is above 0, and at most {MOST_SECONDS:,}.", "timeout")


def checked_url(url: str) -> str:
    """The base address. No message quotes it, as a mistaken one may hold a key."""
    url = url.strip().rstrip("/").removesuffix("/chat/completions")
    try:
        parts = urlsplit(url)
        is_address = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        is_address = False
    if not is_address or " " in url or not url.isprintable():
        raise InputError("An endpoint’s address looks like https://llm.example.org/v1.", "url")
    if "@" in parts.netloc or parts.query or parts.fragment:
        raise InputError("Give the address without a password or a “?”, and the key apart.", "url")
    return url


@dataclass(frozen=True)
class Sampling:
    """The names are the API's. What is `None` is not sent, and so is left to the server."""

    model: str
    temperature: float | None = 0
    max_completion_tokens: int | None = None
    seed: int | None = None
    reasoning_effort: str | None = None

    def __post_init__(self) -> None:
        if not self.model or len(self.model) > 200 or not self.model.isprintable():
            raise InputError("A model’s name has 1 to 200 printable characters.", "model")
        if self.temperature is not None:
            if math.isnan(self.temperature) or not 0 <= self.temperature <= 2:
                raise InputError("The temperature is from 0 to 2.", "temperature")
            # So that 0 and 0.0 are one request to the cache.
            object.__setattr__(self, "temperature", float(self.temperature))
        if self.max_completion_tokens is not None and self.max_completion_tokens < 1:
            raise InputError("The token limit is at least 1.", "max_completion_tokens")

    def sent(self) -> dict[str, Any]:
        return {name: value for name, value in asdict(self).items() if value not in (None, "")}

    def body(self, prompt: Prompt) -> dict[str, Any]:
        return self.sent() | {"messages": [{"role": r, "content": text} for r, text in prompt]}


@dataclass(frozen=True)
class Reply:
    text: str = ""  # For a request that was rejected or not answered: why.
    fault: Fault = ""
    model: str = ""  # As the server names it, which is often with its version.
    prompt_tokens: int = 0
    completion_tokens: int = 0

    @property
    def is_from_model(self) -> bool:
        return self.fault not in ("rejected", "unanswered")


def digest(url: str, sampling: Sampling, prompt: Prompt) -> str:
    """What the cache knows a request by."""
    request = json.dumps([url, sampling.body(prompt)], sort_keys=True)
    return hashlib.sha256(request.encode()).hexdigest()
