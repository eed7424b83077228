"""Collects what a package's files define, so that adding an entry is adding a file."""

import importlib
import pkgutil
from typing import Any


def defined_in(package: str, attribute: str) -> list[Any]:
    path = importlib.import_module(package).__path__
    modules = (importlib.import_module(f"{package}.{m.name}") for m in pkgutil.iter_modules(path))
    return [getattr(module, attribute) for module in modules if hasattr(module, attribute)]


def collect(package: str, attribute: str) -> dict[str, Any]:
    """Map each entry's `key` to the entry, sorted by `order`."""
    entries = defined_in(package, attribute)
    return {entry.key: entry for entry in sorted(entries, key=lambda entry: entry.order)}


def subpackages(package: str) -> list[str]:
    path = importlib.import_module(package).__path__
    return [f"{package}.{each.name}" for each in pkgutil.iter_modules(path) if each.ispkg]
