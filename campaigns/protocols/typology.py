"""MQM's error categories, and what an error costs (Freitag et al. 2021)."""

import math
import re
from collections.abc import Iterable, Mapping
from functools import lru_cache
from typing import Any

from campaigns.locale import gettext_noop as _
from evalsite.common.errors import InputError

SEVERITIES = ("neutral", "minor", "major", "critical")

# Each level is translated by itself.
_SUBCATEGORIES = {
    _("Accuracy"): [_("Mistranslation"), _("Omission"), _("Addition"), _("Untranslated text")],
    _("Fluency"): [
        _("Grammar"),
        _("Punctuation"),
        _("Spelling"),
        _("Register"),
        _("Inconsistency"),
        _("Character encoding"),
    ],
    _("Terminology"): [_("Inappropriate for context"), _("Inconsistent use")],
    _("Style"): [_("Awkward")],
    _("Locale convention"): [
        _("Date or time format"),
        _("Currency format"),
        _("Name or address format"),
        _("Number or unit format"),
    ],
}
TYPOLOGY = (
    *(f"{category}/{name}" for category, names in _SUBCATEGORIES.items() for name in names),
    _("Non-translation"),
    _("Source issue"),
    _("Other"),
)

Weights = Mapping[str, float]
"""Each rule names a severity, a category, or a severity and then a category."""

WEIGHTS: Weights = {
    "Major": 5,
    "Minor": 1,
    "Minor/Punctuation": 0.1,
    "Non-translation": 25,
    "Source issue": 0,
    "Creative reinterpretation": 0,
}

# Other tools' files have these. A campaign's own weights overrule them.
_ELSEWHERE = {"critical": 25, "neutral": 0, "no-error": 0, "undecided": 0, "hotw-test": 0}


@lru_cache(maxsize=1024)
def levels(name: str) -> tuple[str, ...]:
    """A category or a rule as it is compared: whatever its letter case, spaces and “!”."""
    parts = (" ".join(part.strip(" !").casefold().split()) for part in name.split("/"))
    return tuple(filter(None, parts))


def weight(severity: str, category: str = "", weights: Weights = WEIGHTS) -> float:
    """The weight of the rule that names most of the category; among those, the severity too."""
    severity, path = severity.strip().casefold(), levels(category)
    fitting = []
    for rule, cost in weights.items():
        named, wanted = split_rule(rule)
        if named in ("", severity) and (depth := depth_in(path, wanted)) is not None:
            fitting.append((depth, bool(named), len(wanted), cost))
    if fitting:
        return float(max(fitting)[-1])
    if severity not in _ELSEWHERE:
        raise InputError(f"There is no weight for the severity “{severity}”.", "weights")
    return float(_ELSEWHERE[severity])


def penalty(spans: Iterable[Mapping[str, Any]], weights: Weights = WEIGHTS) -> float:
    """What one rater's errors in one translation cost together."""
    costs = (weight(span["severity"], span.get("category") or "", weights) for span in spans)
    return round(math.fsum(costs), 9)


def split_rule(rule: str) -> tuple[str, tuple[str, ...]]:
    """A rule's severity, or "" if it holds for all, and the levels of its category."""
    parts = levels(rule)
    return (parts[0], parts[1:]) if parts and parts[0] in SEVERITIES else ("", parts)


def depth_in(path: tuple[str, ...], wanted: tuple[str, ...]) -> int | None:
    """How deep in a category's levels the wanted ones end, or None if they are not there."""
    ends = range(len(wanted), len(path) + 1)
    return next((end for end in ends if path[end - len(wanted) : end] == wanted), None)


def parse_weights(given: str | Mapping[str, Any]) -> dict[str, float]:
    """Rules as a mapping, or as text such as “Major 5”, one a line or with semicolons between."""
    if isinstance(given, Mapping):
        pairs = list(given.items())
    else:
        pairs = [_rule_and_cost(line) for line in re.split(r"[\r\n;]+", given) if line.strip()]
    weights: dict[str, float] = {}
    for rule, cost in pairs:
        if not levels(rule) or type(cost) not in (int, float) or not 0 <= cost <= 1000:
            raise InputError(f"The weight of “{rule}” must be from 0 to 1,000.", "weights")
        if levels(rule) in map(levels, weights):
            raise InputError(f"“{rule}” has two weights.", "weights")
        weights[rule.strip()] = cost
    return weights


def _rule_and_cost(line: str) -> tuple[str, float]:
    found = re.fullmatch(r"(.*[^\s:=])[\s:=]+(-?\d+(?:[.,]\d+)?|\.\d+)", line.strip())
    if not found:
        raise InputError(f"“{line.strip()}” should read like “Major 5”.", "weights")
    return found[1], float(found[2].replace(",", "."))
