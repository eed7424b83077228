"""The options with which `translate` and `score` reach an endpoint."""

import os
import sys
from argparse import ArgumentParser
from pathlib import Path
from typing import TYPE_CHECKING, Any

from evalsite.common.errors import InputError
from mtcore.llm.messages import Sampling, Server

if TYPE_CHECKING:
    from mtcore.llm.chat import Chat


def add_endpoint_options(parser: ArgumentParser, *, has_sampling: bool) -> None:
    """`has_sampling` is whether the command has --temperature and --seed already."""
    add = parser.add_argument_group("an OpenAI-compatible endpoint").add_argument
    add("--endpoint", metavar="URL", help="Its base, such as http://127.0.0.1:8080/v1.")
    add("--api-key-env", metavar="NAME", help="The environment variable that holds its key.")
    add("--concurrency", type=int, default=Server.concurrency, metavar="N", help="Default: 4.")
    add("--timeout", type=float, default=Server.timeout, metavar="SECONDS", help="Default: 120.")
    if not has_sampling:
        add("--temperature", type=float, default=0, metavar="N", help="Default: 0.")
        add("--seed", type=int, metavar="N")
    add("--no-temperature", action="store_true", help="For a reasoning model that takes none.")
    add("--max-completion-tokens", type=int, metavar="N", help="For each answer.")
    add("--reasoning-effort", metavar="NAME", help="Such as low or high.")
    add("--max-requests", type=int, metavar="N", help="Send nothing if it would take more.")
    add("--ask-again", action="store_true", help="Where a cached answer was of no use.")
    add("--cache", type=Path, metavar="FILE", help="Default: ~/.cache/evalsite/answers.sqlite3.")


def chat_from(options: dict[str, Any], model: str) -> "Chat":
    from mtcore.llm.chat import Chat  # Not earlier, so that BLEU alone starts quickly.
    from mtcore.llm.file_cache import FileCache

    key = ""
    if options["api_key_env"] and not (key := os.environ.get(options["api_key_env"], "")):
        # The name is not repeated, since the key itself may have been given in its place.
        raise InputError("The variable that --api-key-env names is not set, or is empty.")
    server = Server(options["endpoint"], key, options["concurrency"], options["timeout"])
    sampling = Sampling(
        model,
        None if options["no_temperature"] else options["temperature"],
        options["max_completion_tokens"],
        options["seed"],
        options["reasoning_effort"],
    )

    def announce(requests: int) -> None:
        count = f"{requests:,} request{'' if requests == 1 else 's'}"
        if (allowed := options["max_requests"]) is not None and requests > allowed:
            raise InputError(f"This takes {count}, more than {allowed:,}. Nothing was sent.")
        if requests:
            print(f"Sending {count} to {server.url}.", file=sys.stderr)

    return Chat(server, sampling, FileCache(options["cache"]), options["ask_again"], announce)
