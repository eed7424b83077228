"""What the reader and the writer of Pearmut's annotations must agree on.

Checked against Pearmut 1.1.6 and the scripts of WMT26's general task.
"""

import re
from collections.abc import Callable
from typing import Any

from campaigns.ratings.readers.base import Fail
from campaigns.ratings.table import GOALS, KINDS, MOST_ROUNDS

SEPARATOR = "_###_"  # WMT26 joins an item's domain, document and place with it, as its id.
CHECK = "attention_check_"  # WMT26's scripts skip the items whose id begins so.
OWN = "evalsite"  # The key of what Pearmut has no place for. Its scripts ignore it.
WHOLE = "whole_document"
PAIR = re.compile(r"([a-z]{2,3}(?:_\w+)?)---([a-z]{2,3}(?:_\w+)?)(?: .*)?")  # A campaign's name.


def _is_text(value: Any) -> bool:
    return isinstance(value, str)


def _is_whole(low: int = 0, high: float = 1e15) -> Callable[[Any], bool]:
    return lambda value: type(value) is int and low <= value <= high


def _is_below(limit: float) -> Callable[[Any], bool]:
    return lambda value: type(value) in (int, float) and 0 <= value < limit


OWN_FIELDS: dict[str, Callable[[Any], bool]] = {
    **dict.fromkeys(("segment", "item"), lambda value: _is_text(value) or _is_whole()(value)),
    **dict.fromkeys(("document", "domain", "origlang", "comment", "time", "reused_from"), _is_text),
    **dict.fromkeys(("position", "number", "page_start"), _is_whole()),
    **dict.fromkeys(("identical_share", "counted_share"), _is_below(1)),
    "kind": lambda value: value in KINDS,
    "seconds": _is_below(1e15),
    "adaptive_goal": lambda value: value in GOALS,
    "rating_round": _is_whole(1, MOST_ROUNDS),
    "longest_page": _is_whole(1, 1e6),
}
"""The fields of a `Rating` that are kept under `OWN`, each with the test of its value."""


def own_fields(holder: dict[str, Any], fail: Fail) -> dict[str, Any]:
    given = holder.get(OWN, {})
    if not isinstance(given, dict):
        raise fail(f"“{OWN}” is not an object.")
    found = {name: given[name] for name in OWN_FIELDS if given.get(name) is not None}
    for name, value in found.items():
        if type(value) is float and value.is_integer():  # As pandas writes a whole number.
            found[name] = value = int(value)
        if not OWN_FIELDS[name](value):
            raise fail(f"“{str(value)[:40]}” is not a value for {name}.")
    return found


def in_units(text: str) -> int:
    """Pearmut's offsets are a browser's, in which an emoji takes two places."""
    return len(text.encode("utf-16-le")) // 2


def character_at(text: str, unit: int) -> int:
    """The code point that holds this unit. Past the end of the text, each unit is one."""
    before = text.encode("utf-16-le")[: 2 * unit].decode("utf-16-le", "ignore")
    return len(before) + max(unit - in_units(text), 0)
