"""What an administrator does with endpoints, and where their keys lie.

A key is a file in the data folder, outside what is backed up. The file's name follows from the
endpoint's address, so no change to the database can send the key anywhere else.
"""

import hashlib
from collections.abc import Sequence
from contextlib import closing
from dataclasses import replace
from pathlib import Path

from django.conf import settings
from django.db import IntegrityError, transaction

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from mtcore.llm.connection import Connection
from mtcore.llm.messages import Sampling, Server
from mtcore.models import Endpoint
from mtcore.testsets.saving import check_name

_CHECK_SECONDS = 10


def save_endpoint(
    endpoint: Endpoint,
    name: str,
    server: Server,
    projects: Sequence[Project],
    allowed_models: Sequence[str] = (),
    *,
    removes_key: bool = False,
) -> Endpoint:
    """Without a new key it keeps the one that it has, unless its address changes."""
    check_name(name, "name")
    for model in allowed_models:
        Sampling(model)
    keeps_key = endpoint.has_key and not (server.key or removes_key)
    if keeps_key and server.url != endpoint.url:
        cause = "A key is sent only to the address for which it was entered"
        raise InputError(f"{cause}. Enter it again, or remove it.", "key")
    old_file = _key_file(endpoint)
    endpoint.name, endpoint.url, endpoint.allowed_models = name, server.url, list(allowed_models)
    endpoint.concurrency, endpoint.timeout = server.concurrency, round(server.timeout)
    endpoint.has_key = keeps_key or bool(server.key)
    try:
        with transaction.atomic():
            endpoint.save()
            endpoint.projects.set(projects)
            if server.key:
                _write_key(_key_file(endpoint), server.key)
    except IntegrityError:
        raise InputError(f"There is already an endpoint called {name}.", "name") from None
    if not endpoint.has_key or old_file != _key_file(endpoint):
        old_file.unlink(missing_ok=True)
    return endpoint


def delete_endpoint(endpoint: Endpoint) -> None:
    _key_file(endpoint).unlink(missing_ok=True)
    endpoint.delete()


def lacks_key(endpoint: Endpoint) -> bool:
    """As after a backup was restored on another machine."""
    return endpoint.has_key and not _key_file(endpoint).exists()


def server_of(endpoint: Endpoint) -> Server:
    if lacks_key(endpoint):
        cause = f"The key of {endpoint} is not on this machine, since backups hold no keys"
        raise InputError(f"{cause}. An administrator must enter it again.", "endpoint")
    key = _key_file(endpoint).read_text() if endpoint.has_key else ""
    return Server(endpoint.url, key, endpoint.concurrency, endpoint.timeout)


def served_models(endpoint: Endpoint) -> list[str]:
    """Tries the address and the key, and sends no text."""
    with closing(Connection(replace(server_of(endpoint), timeout=_CHECK_SECONDS))) as connection:
        return connection.list_models()


def _key_file(endpoint: Endpoint) -> Path:
    name = hashlib.sha256(f"{endpoint.key_name} {endpoint.url}".encode()).hexdigest()
    return settings.HOME / "endpoint-keys" / name


def _write_key(path: Path, key: str) -> None:
    path.parent.mkdir(mode=0o700, exist_ok=True)
    unfinished = path.with_suffix(".part")
    unfinished.touch(mode=0o600)
    unfinished.write_text(key)
    unfinished.replace(path)
