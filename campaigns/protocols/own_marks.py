"""A campaign's own marks, such as “Ignores the instructions”.

One holds for a whole translation. It is stored as an error without a place, with its name as the
category, so that every export, import and weight treats it as it treats any error.
"""

from collections.abc import Mapping
from typing import Any

from campaigns.protocols.declaring import listed
from campaigns.protocols.typology import SEVERITIES, levels
from evalsite.common.errors import InputError

MOST_MARKS = 6  # The rater's screen has a key for each.
_LONGEST_NAME = 40
# A weight's rule would read these as a severity, and a table of errors as no error at all.
_RESERVED = (*SEVERITIES, "noerror", "noerrors")


def read_marks(given: Any) -> list[str]:
    lines = listed(given, "marks")
    if len(lines) > MOST_MARKS:
        raise InputError(f"A campaign has at most {MOST_MARKS} marks of its own.", "marks")
    names: dict[tuple[str, ...], str] = {}
    for line in lines:
        name = _read_name(line)
        if levels(name) in names:
            raise InputError(f"“{name}” is listed twice.", "marks")
        names[levels(name)] = name
    return list(names.values())


def marks_in(options: Mapping[str, Any]) -> list[str]:
    """The stored settings of an earlier release lack them."""
    return options.get("marks", [])


def _read_name(line: Any) -> str:
    name = " ".join(line.split()) if isinstance(line, str) else ""
    if not levels(name) or len(name) > _LONGEST_NAME:
        raise InputError(f"A mark is a name of 1 to {_LONGEST_NAME} letters.", "marks")
    if "/" in name or ";" in name:  # They divide a category's levels, and the rules of weights.
        raise InputError(f"Write “{name}” without a slash or semicolon, one mark a line.", "marks")
    if "".join(filter(str.isalnum, name.casefold())) in _RESERVED:
        raise InputError(f"“{name}” already means something else. Choose another name.", "marks")
    return name
