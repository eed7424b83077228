"""The answers that commands have got, kept in one SQLite file."""

import json
import os
import sqlite3
from dataclasses import asdict
from pathlib import Path

from evalsite.common.errors import InputError, file_errors
from mtcore.llm.messages import Reply


class FileCache:
    def __init__(self, path: Path | None = None) -> None:
        folder = Path(os.environ.get("XDG_CACHE_HOME") or Path.home() / ".cache") / "evalsite"
        self._path = path or folder / "answers.sqlite3"
        with file_errors(self._path):
            self._path.parent.mkdir(parents=True, exist_ok=True)
            self._path.touch(mode=0o600)  # It holds translations of the user's texts.
        self._database = sqlite3.connect(self._path, timeout=60, isolation_level=None)
        self._run("CREATE TABLE IF NOT EXISTS answers (request TEXT PRIMARY KEY, reply TEXT)")

    def get(self, key: str) -> Reply | None:
        row = self._run("SELECT reply FROM answers WHERE request = ?", key).fetchone()
        return Reply(**json.loads(row[0])) if row else None

    def put(self, key: str, reply: Reply) -> None:
        self._run("REPLACE INTO answers VALUES (?, ?)", key, json.dumps(asdict(reply)))

    def _run(self, statement: str, *values: str) -> sqlite3.Cursor:
        try:
            return self._database.execute(statement, values)
        except sqlite3.Error as error:
            raise InputError(f"The cache {self._path} cannot be used: {error}.") from error
