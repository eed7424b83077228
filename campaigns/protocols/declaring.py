"""Declaring a setting once, as a field of a dataclass.

Its form field, API key, recipe key and row in the manual all follow from that declaration.
"""

from collections.abc import Callable, Mapping
from copy import deepcopy
from dataclasses import Field, dataclass, field, fields, is_dataclass
from types import UnionType
from typing import Any, get_args, get_origin

from evalsite.common.errors import InputError

LARGEST = 2**31 - 1
"""The largest whole number that every database can store."""


@dataclass(frozen=True)
class Setting:
    name: str
    kind: type  # Of the value in JSON, or of each item of a list. A dataclass has parts.
    is_list: bool
    default: Any
    label: str  # On the form, which leaves out a setting that has none.
    help: str
    limits: tuple[float, ...] = ()  # The lowest and highest number, or length of a text.
    choices: Mapping[str, str] = field(default_factory=dict)  # With their labels.
    is_required: bool = False
    is_share: bool = False  # From 0 to 1, but in percent on the form.
    per_protocol: bool = False  # Each protocol has its own default.
    # For a value with a structure: from JSON or the form's text, and back to that text.
    parse: Callable[[Any], Any] | None = None
    write: Callable[[Any], str] | None = None

    card: str = "screen"  # Of the form: what, who or screen.
    rows: int = 0  # Of a text box, or of radio buttons.
    trait: str = ""  # The form offers it only if the protocol has this trait,
    needs: str = ""  # and only if this column of the test set's segments is filled.

    @property
    def parts(self) -> dict[str, "Setting"]:
        return declared(self.kind) if is_dataclass(self.kind) else {}

    @property
    def description(self) -> str:
        """For the API and the manual, where no label stands beside it."""
        label = self.label.removesuffix(" (%)")
        return f"{label}. {self.help}".strip() if label else self.help

    def read(self, given: Any) -> Any:
        if self.parse:
            return self.parse(given)
        if self.parts and self.is_list:
            return [self.kind(**read_settings(self.kind, item)) for item in given]
        if self.parts:
            return self.kind(**read_settings(self.kind, given))
        for value in given if self.is_list else [given]:
            self.check(value)
        return given

    def check(self, value: Any) -> None:
        if self.kind is bool and not isinstance(value, bool):
            raise InputError(f"Give {self.name} as true or false.", self.name)
        if self.limits and value is not None:
            low, high = self.limits
            size = len(value) if self.kind is str else value
            if type(size) not in (int, self.kind) or not low <= size <= high:
                what = {int: "a whole number", float: "a number", str: "text with a length"}
                message = f"Give {self.name} as {what[self.kind]} from {low:,} to {high:,}."
                raise InputError(message, self.name)
        if self.choices and value not in list(self.choices):
            raise InputError(f"Give {self.name} as one of {', '.join(self.choices)}.", self.name)


def setting(default: Any, label: str, help: str, *limits: float, **more: Any) -> Any:
    """A dataclass field. Its name and annotation complete the `Setting`."""
    about = {"default": default, "label": label, "help": help, "limits": limits, **more}
    return field(default_factory=lambda: deepcopy(default), metadata=about)


def declared(owner: Any) -> dict[str, Setting]:
    """The settings of a dataclass, by name."""
    return {each.name: _setting_of(each) for each in fields(owner) if each.metadata}


def _setting_of(declaration: Field[Any]) -> Setting:
    kind: Any = declaration.type
    if isinstance(kind, UnionType):  # X | None
        kind = get_args(kind)[0]
    is_list = get_origin(kind) is list
    if is_list:
        kind = get_args(kind)[0]
    about: dict[str, Any] = {"kind": get_origin(kind) or kind, **declaration.metadata}
    return Setting(declaration.name, is_list=is_list, **about)


def read_settings(owner: Any, given: Mapping[str, Any]) -> dict[str, Any]:
    """The checked values that are given for the settings of a dataclass. Nulls are left out."""
    settings = declared(owner).values()
    return {s.name: s.read(given[s.name]) for s in settings if given.get(s.name) is not None}


def listed(given: Any, name: str) -> list[Any]:
    """A list from the API, or the filled lines of a form's text box."""
    if isinstance(given, str):
        return [line for line in given.splitlines() if line.strip()]
    if given and not isinstance(given, list):
        raise InputError(f"Give {name} as a list.", name)
    return given or []
