"""Evalsite from Python: `score` and `analyze` need no site, and `Client` talks to one.

Each name is imported when it is first used, as every command starts by importing this package.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from evalsite.common.errors import InputError
    from evalsite.library.analysis import Analysis, analyze
    from evalsite.library.client import ApiError, Client
    from evalsite.library.scoring import Scores, score

__all__ = ["Analysis", "ApiError", "Client", "InputError", "Scores", "analyze", "score"]

_MODULES = {
    "InputError": "common.errors",
    **dict.fromkeys(("Analysis", "analyze"), "library.analysis"),
    **dict.fromkeys(("ApiError", "Client"), "library.client"),
    **dict.fromkeys(("Scores", "score"), "library.scoring"),
}


def __getattr__(name: str) -> object:
    if name not in _MODULES:
        raise AttributeError(f"module 'evalsite' has no attribute '{name}'")
    return getattr(import_module(f"evalsite.{_MODULES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
