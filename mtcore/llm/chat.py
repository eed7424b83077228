"""Many requests to one model: a few at a time, and none that was answered before."""

from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from contextlib import closing
from dataclasses import dataclass, field
from itertools import islice
from typing import Protocol

from evalsite.common.errors import InputError
from mtcore.llm.messages import Prompt, Reply, Sampling, Server, digest

# Failures in a row from which the cause must lie in the server or the settings, not in a text.
_MOST_FAILURES = 20
_MOST_FROM_THE_START = 4


class Cache(Protocol):
    def get(self, key: str) -> Reply | None: ...

    def put(self, key: str, reply: Reply) -> None: ...


@dataclass(frozen=True)
class Estimate:
    requests: int  # That would be sent.
    cached: int  # That were answered before.
    characters: int  # Of the prompts that would be sent.
    example: Prompt


@dataclass
class Usage:
    """Tokens count every answer that was used, including those from the cache."""

    requests: int = 0
    cached: int = 0
    prompt_tokens: int = 0
    completion_tokens: int = 0

    def in_words(self) -> str:
        return f"{self.prompt_tokens:,} tokens were read, and {self.completion_tokens:,} written."


@dataclass
class Chat:
    server: Server
    sampling: Sampling
    cache: Cache
    asks_again: bool = False  # Where the cached answer is of no use.
    announce: Callable[[int], None] = lambda requests: None  # It can raise, and nothing is sent.
    usage: Usage = field(default_factory=Usage)
    served: set[str] = field(default_factory=set)  # What the server called the model.

    def estimate(
        self, prompts: Iterable[Prompt], is_usable: Callable[[Prompt, Reply], bool]
    ) -> Estimate:
        distinct = dict.fromkeys(prompts)
        new = [prompt for prompt in distinct if not self._cached(prompt, is_usable)]
        characters = sum(len(text) for prompt in new for _, text in prompt)
        example = next(iter(new or distinct), ())
        return Estimate(len(new), len(distinct) - len(new), characters, example)

    def ask(
        self,
        prompts: Iterable[Prompt],
        is_usable: Callable[[Prompt, Reply], bool],
        progress: Callable[[float], None],
    ) -> dict[Prompt, Reply]:
        distinct = dict.fromkeys(prompts)
        replies = {p: reply for p in distinct if (reply := self._cached(p, is_usable))}
        new = [prompt for prompt in distinct if prompt not in replies]
        self.announce(len(new))
        self.usage.requests += len(new)
        self.usage.cached += len(replies)
        if new:
            self._send(new, replies, lambda: progress(len(replies) / len(distinct)))
        if replies and not any(reply.is_from_model for reply in replies.values()):
            raise InputError(replies[new[0]].text)
        for reply in replies.values():
            self.usage.prompt_tokens += reply.prompt_tokens
            self.usage.completion_tokens += reply.completion_tokens
        self.served |= {reply.model for reply in replies.values() if reply.model}
        return replies

    def _key(self, prompt: Prompt) -> str:
        return digest(self.server.url, self.sampling, prompt)

    def _cached(self, prompt: Prompt, is_usable: Callable[[Prompt, Reply], bool]) -> Reply | None:
        reply = self.cache.get(self._key(prompt))
        return None if reply and self.asks_again and not is_usable(prompt, reply) else reply

    def _send(
        self, prompts: Sequence[Prompt], replies: dict[Prompt, Reply], report: Callable[[], None]
    ) -> None:
        """An answer is cached before another request takes its place, so a kill loses few."""
        from mtcore.llm.connection import Connection  # Only now, since httpx is slow to import.

        waiting = iter(prompts)
        flying: dict[Future[Reply], Prompt] = {}
        in_a_row: Counter[str] = Counter()
        room = self.server.concurrency
        with closing(Connection(self.server)) as connection, ThreadPoolExecutor(room) as threads:
            try:
                while True:
                    report()
                    for prompt in islice(waiting, room - len(flying)):
                        body = self.sampling.body(prompt)
                        flying[threads.submit(connection.complete, body)] = prompt
                    if not flying:
                        return
                    for future in wait(flying, return_when=FIRST_COMPLETED).done:
                        prompt = flying.pop(future)
                        reply = replies[prompt] = self._keep(prompt, future.result())
                        if reply.is_from_model:
                            in_a_row.clear()
                        else:
                            in_a_row[reply.fault] += 1
                            _check_failures(in_a_row, reply, replies.values())
            finally:
                connection.stop()
                for future, prompt in flying.items():  # These are paid for already.
                    if not future.exception():
                        self._keep(prompt, future.result())

    def _keep(self, prompt: Prompt, reply: Reply) -> Reply:
        if reply.is_from_model:
            self.cache.put(self._key(prompt), reply)
        return reply


def _check_failures(in_a_row: Counter[str], last: Reply, replies: Iterable[Reply]) -> None:
    """All segments of a long document can be rejected in a row, so one answer ever is enough."""
    unanswered, rejected = in_a_row["unanswered"], in_a_row["rejected"]
    is_hopeless = unanswered == _MOST_FROM_THE_START or rejected == _MOST_FAILURES
    if is_hopeless and not any(reply.is_from_model for reply in replies):
        raise InputError(last.text)
    if unanswered == _MOST_FAILURES:
        raise InputError(f"{last.text} The answers so far are kept for another try.")
