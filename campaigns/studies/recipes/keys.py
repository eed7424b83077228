"""What a key of a recipe may hold, and how a mistake in one is told."""

import json
import re
from collections.abc import Callable, Container, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass, fields
from typing import Any

from campaigns.protocols.declaring import Setting
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from evalsite.common.misspelling import hint

Values = dict[str, Any]
LONGEST_NAME = 100  # Leaves room for the number that tells two rows of one name apart.
_MOST_ITEMS = 5000
_WORDS = {
    str: "text in quotes",
    int: "a whole number",
    float: "a number",
    bool: "true or false",
    dict: "a table",
}


class Mistakes(InputError):
    """What is wrong with a recipe. Each line begins with the key at fault."""

    def __init__(self, *lines: str) -> None:
        super().__init__("\n".join(lines), "recipe")
        self.lines = lines


def mistake(key: str, cause: str) -> Mistakes:
    return Mistakes(f"{key}: {cause}")


@dataclass(frozen=True)
class Key:
    kind: type = str
    # What a text stands for: a file, a folder, a language, a name, or what an earlier step makes.
    role: str = ""
    shape: str = "one"  # Or a "list" of such values, or a "table" of them under free names.
    required: bool = False
    limits: tuple[float, ...] = ()
    choices: tuple[str, ...] = ()
    keys: "Mapping[str, Key] | None" = None  # A value is a table, or its first key's value alone.


Keys = Mapping[str, Key]


def keys_of(settings: Any) -> dict[str, Key]:
    """The options of `TrainingSettings` and its like. They check their own limits."""
    return {each.name: Key(each.metadata["kind"]) for each in fields(settings) if each.metadata}


def declared_keys(settings: Mapping[str, Setting]) -> dict[str, Key]:
    """For a campaign's settings, which check their own limits too."""
    return {
        name: Key(
            setting.kind,
            shape="list" if setting.is_list else "one",
            required=setting.is_required,
            choices=tuple(filter(None, setting.choices)),
            keys=declared_keys(setting.parts),
        )
        for name, setting in settings.items()
    }


def read_table(keys: Keys, given: Any, at: str, *, whole: bool = True) -> Values:
    """The values with their types checked. Only a `whole` table needs its required keys."""
    if not isinstance(given, dict):
        raise mistake(at, "This must be a table of keys and values.")
    for name in given:
        if name not in keys:
            raise mistake(joined(at, name), f"There is no such key. {hint(name, keys)}")
    for name, key in keys.items():
        if whole and key.required and given.get(name) in (None, []):
            raise mistake(joined(at, name), "This is missing.")
    return {name: _read(keys[name], value, joined(at, name)) for name, value in given.items()}


def _read(key: Key, given: Any, at: str) -> Any:
    if key.shape == "list":
        given = given if isinstance(given, list) else [given]
        if len(given) > _MOST_ITEMS:
            raise mistake(at, f"A list has at most {_MOST_ITEMS:,} items.")
    if key.shape == "table":
        if not isinstance(given, dict):
            raise mistake(at, 'This must be a table, like { name = "…" }.')
        for name in given:
            _checked_name(name, at)
    return _each(key, given, at, _read_one)


def _each(key: Key, value: Any, at: str, change: Callable[[Key, Any, str], Any]) -> Any:
    """The value changed or, of a list or a table, each of its items."""
    if key.shape == "list":
        return [change(key, item, f"{at}[{n}]") for n, item in enumerate(value, 1)]
    if key.shape == "table":
        return {name: change(key, item, joined(at, name)) for name, item in value.items()}
    return change(key, value, at)


def _read_one(key: Key, given: Any, at: str) -> Any:
    if key.keys:
        table = given if isinstance(given, dict) else {next(iter(key.keys)): given}
        return read_table(key.keys, table, at)
    if type(given) is int and abs(given) > 2**62:
        raise mistake(at, "This number is too large.")
    value: Any = float(given) if key.kind is float and type(given) is int else given
    has_kind = type(value) is key.kind
    if not has_kind:
        raise mistake(at, f"This must be {_WORDS[key.kind]}, not {shown(given)}.")
    if key.limits and not key.limits[0] <= value <= key.limits[1]:
        raise mistake(at, f"This must be from {key.limits[0]:,} to {key.limits[1]:,}.")
    if key.kind in (str, dict):
        _check_storable(value, at)
    if key.choices and value not in key.choices:
        raise mistake(at, f"{shown(value)} is not a choice. {hint(value, key.choices)}")
    if key.role == "language":
        with blaming(at):
            return language_tag(value[:100])[:35]
    return _checked_name(value, at) if key.role == "name" else value


def _check_storable(value: Any, at: str) -> None:
    try:
        text = json.dumps(value, allow_nan=False)
    except (TypeError, ValueError):
        raise mistake(at, "This cannot hold a date, inf or nan.") from None
    if "\\u0000" in text.replace("\\\\", ""):
        raise mistake(at, "A text cannot hold a NUL.")


def _checked_name(name: str, at: str) -> str:
    if not (name.strip() and name.isprintable() and len(name) <= LONGEST_NAME):
        raise mistake(at, f"A name has 1 to {LONGEST_NAME} printable characters.")
    return name


def mapped(keys: Keys, values: Values, change: Callable[[str, Any, str], Any], at: str) -> Values:
    """A copy with `change(role, value, key)` in place of each single value."""

    def one(key: Key, value: Any, place: str) -> Any:
        if key.keys:
            return mapped(key.keys, value, change, place)
        return change(key.role, value, place)

    return {name: _each(keys[name], value, joined(at, name), one) for name, value in values.items()}


@contextmanager
def blaming(at: str, keys: Container[object] = ()) -> Iterator[None]:
    """Puts the key before an `InputError`: its own field, if that is one of `keys`."""
    try:
        yield
    except Mistakes:
        raise
    except InputError as error:
        raise mistake(f"{at}.{error.field}" if error.field in keys else at, str(error)) from error


@contextmanager
def noting(lines: list[str]) -> Iterator[None]:
    """Continues after a mistake, so that one check can report many."""
    try:
        yield
    except Mistakes as error:
        lines += error.lines


def joined(at: str, name: str) -> str:
    name = name if re.fullmatch(r"[\w-]{1,100}", name) else shown(name)
    return f"{at}.{name}" if at else name


def shown(value: Any) -> str:
    text = json.dumps(value, ensure_ascii=False, default=str)
    return text if len(text) <= 60 else f"{text[:59]}…"
