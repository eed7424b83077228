"""Placeholders in braces, and others that have a name."""

import re
from html.entities import html5

from mtcore.metrics.markup.base import Placeholder

# Every repeat is bounded, so that the time stays linear in a text that is all brackets.
_VARIABLE = re.compile(
    r"(?P<template>\{\{\{?[^{}\n]{1,200}\}\}\}?|\{%[^{}\n]{1,200}%\}|\{ ?\$[\w-]{1,80} ?\}"
    r"|<%[=-] ?[^<>%\n]{1,200}%>)"
    r"|\{ ?(?P<argument>\w{1,80}) ?, ?(?P<type>number|date|time|spellout|ordinal|duration)\b"
    r"[^{}\n]{0,80}\}"
    r"|(?P<sign>[$%#]?)\{(?P<name>(?:\w[\w.\[\]-]{0,80})?)(?P<format>[:!][^{}\s]{1,30}|,-?\d{1,3})?\}"
    r"|%[A-Z][A-Z_\d]{2,80}%|\$[A-Z][A-Z_\d]{1,80}\$|\$t\([\w.:-]{1,80}\)"
    r"|(?<![\w%])%%[A-Za-z_][\w.]{2,80}%%|\*\|[A-Z][\w:]{1,80}\|\*"  # Mailing tools'.
    r"|\[%(?:key(?:_id)?|\d{0,2}\$?[sif]):[\w.:-]{1,80}%?\]"  # Lokalise's.
    r"|\\\([A-Za-z_][\w.]{0,80}\)"  # Swift's.
    r"|&(?P<entity>[A-Za-z][\w.]{2,80};)"
)


def variables(text: str, *, signs: str = "$%#") -> list[Placeholder]:
    """`signs` are those that belong to the braces after them, as in ${name}."""
    found = []
    unnumbered = 0
    for match in _VARIABLE.finditer(text):
        key, start = match[0], match.start()
        if match["entity"] in html5:
            continue  # It is a character, and "&amp;" may well become "und".
        if match["template"]:
            key = "".join(key.split())
        elif match["argument"]:
            # The style of a number or a date is the translator's to choose.
            kind = "" if match["type"] == "number" else f",{match['type']}"
            key = f"{{{match['argument']}{kind}}}"
        elif match["name"] is not None:
            name, sign = match["name"], match["sign"]
            if sign not in signs or name.isdigit():  # ${0} is a price, and #{0} a number.
                start, sign = start + len(sign), ""
            if not name:
                name, unnumbered = str(unnumbered), unnumbered + 1
            key = f"{sign}{{{name}{match['format'] or ''}}}"
        found.append(Placeholder("variable", key, start, match.end()))
    return found
