"""The recipes that come with Evalsite."""

import tomllib
from dataclasses import dataclass
from functools import cache
from pathlib import Path

from django.conf import settings


@dataclass(frozen=True)
class ShippedRecipe:
    name: str
    about: str
    text: str


def recipes_folder() -> Path:
    """A recipe on the site has no file of its own, so its paths start here."""
    return settings.ASSETS / "recipes"


def is_shipped(path: Path) -> bool:
    return path.resolve().is_relative_to(recipes_folder().resolve() / "tiny")


@cache
def shipped_recipes() -> dict[str, ShippedRecipe]:
    found = {}
    for path in sorted(recipes_folder().glob("*.toml")):
        head = tomllib.loads(text := path.read_text("utf-8"))
        found[path.stem] = ShippedRecipe(head["name"], head.get("about", ""), text)
    return found
