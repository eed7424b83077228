"""The data folder, which holds everything that a site stores."""

import os
import secrets
from pathlib import Path

from filelock import FileLock
from platformdirs import user_data_path


def data_folder_path() -> Path:
    """Without making it, for the commands that need no site."""
    folder = Path(os.environ.get("EVALSITE_HOME") or user_data_path("evalsite"))
    return folder.expanduser().resolve()


def data_folder() -> Path:
    folder = data_folder_path()
    folder.mkdir(mode=0o700, parents=True, exist_ok=True)
    return folder


def secret_key(folder: Path) -> str:
    path = folder / "secret-key"
    with FileLock(folder / "secret-key.lock"):
        if not path.exists() or not path.stat().st_size:
            path.touch(mode=0o600)
            path.write_text(secrets.token_urlsafe(50))
    return path.read_text().strip()
