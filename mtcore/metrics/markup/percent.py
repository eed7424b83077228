"""Placeholders that begin with a per cent sign: printf's in its dialects, Qt's, and dates.

Prose has that sign too. So a string's dialect is told from the placeholders that are beyond doubt,
and then the string and its translation are both read as a program would read them.
"""

import re
from typing import Literal

from mtcore.metrics.markup.base import Fault, Placeholder, blanked

Dialect = Literal["prose", "printf", "qt", "date"]

# printf's space flag is left out, or "5 % of" would be a placeholder.
_DIRECTIVE = re.compile(
    r"%%|%(?:(?P<position>[1-9]\d?)\$|\[(?P<index>[1-9]\d?)\]|(?P<name>\([\w.-]{1,80}\)|<\w{1,80}>))?"
    r"(?:#@(?P<rule>\w{1,80})@"  # Apple's reference to a plural rule.
    r"|(?P<flags>[-+#0,'<]{0,4})(?P<width>\d{1,4}|\*(?:\d\$)?)?"
    r"(?P<precision>\.(?:\d{1,4}|\*(?:\d\$)?))?"
    r"(?P<type>(?:hh?|ll?|[Lzjtq])?[diouxX]|[lL][fFeEgGsc]|[tT][A-Za-z]|[A-Za-z@]))"
)
_USUAL_TYPE = re.compile(r"[hlLzjtq]{0,2}[diuxXfFeEgGsc]|[@Sopbrvq]|t[A-Za-z]")
_BEFORE_A_UNIT = re.compile(r"%[sd@]|.*[.*].*|%\d*[lz]l?[du]|%0\d+d")  # %dpx, %.1fMB, %lukB
_AFTER_NUMBER = re.compile(r"(?<=\d)|(?<=\d\s)(?=%[A-Za-z]{2})")  # 50%off, and 50 %ig
_QT = re.compile(r"%L?(?:[1-9]\d?|n(?![A-Za-z]))")
_SURELY_QT = re.compile(r"(?<![\d%])%L?[1-9](?![A-Za-z\d$]|[.,]\d)")
_WRITE_PER_CENT_FIRST = {"tr", "eu", "ku", "az", "fa", "ar", "he"}
_DATE = re.compile(r"%[-_0^]?[EO]?([A-Za-z])")
_SURELY_DATE = re.compile(
    r"(?<![\d%])%-?(?:[YyHIMB]|m(?=[-/.]%)|b(?= %-?[de]\b)|[de](?=\.? %b))(?![A-Za-z])"
)
# A translation may spell a month out, or change to the 24-hour clock.
_DATE_PARTS = {
    **dict.fromkeys("YyG", ("year",)),
    **dict.fromkeys("mbBh", ("month",)),
    **dict.fromkeys("de", ("day",)),
    **dict.fromkeys("HIkl", ("hour",)),
    **dict.fromkeys("FDx", ("year", "month", "day")),
    **dict.fromkeys("TXrR", ("hour", "minute")),
    "M": ("minute",),
}


def dialect_of(text: str, language: str) -> Dialect:
    if "%" not in text:
        return "prose"
    directives = list(_DIRECTIVE.finditer(text))
    is_printf = any(m["type"] == "s" or m["name"] or m["position"] for m in directives)
    if _SURELY_DATE.search(text) and not is_printf:
        return "date"
    if any(_is_sure(match) for match in directives) and not _has_lone_sign(text):
        return "printf"
    return "qt" if language not in _WRITE_PER_CENT_FIRST and _SURELY_QT.search(text) else "prose"


def percent_placeholders(text: str, dialect: Dialect) -> list[Placeholder]:
    if "%" not in text:
        return []
    if dialect == "date":
        parts = ((match, _DATE_PARTS.get(match[1], ())) for match in _DATE.finditer(text))
        return [Placeholder("date", part, *match.span()) for match, own in parts for part in own]
    found = []
    if dialect == "qt":
        found = [
            Placeholder("variable", m[0].replace("L", ""), *m.span()) for m in _QT.finditer(text)
        ]
        text = blanked(text, (each.span for each in found))
    unnumbered, argument = 0, ""
    for match in _DIRECTIVE.finditer(text):
        if match[0] == "%%" or not (dialect == "printf" or _is_sure(match)):
            continue
        if match[0] in ("%n", "%m"):  # Java's line break and glibc's error take no argument.
            found.append(Placeholder("variable", match[0], *match.span()))
            continue
        if named := match["position"] or match["index"] or match["name"]:
            argument = named
        elif "<" not in (match["flags"] or ""):  # With that flag, Java takes the last one again.
            unnumbered += 1 + match[0].count("*")
            argument = str(unnumbered)
        found.append(Placeholder("printf", f"{argument} {_format(match)}", *match.span()))
    return found


def percent_faults(source: str, text: str, dialect: Dialect) -> list[Fault]:
    """What stops printf even though every placeholder is there."""
    if dialect != "printf":
        return []
    faults = []
    if (lone := _DIRECTIVE.sub(lambda match: " " * len(match[0]), text).find("%")) >= 0:
        message = "This “%” starts no placeholder. A per cent sign is “%%” in this string."
        faults.append(Fault(message, (lone, lone + 1)))
    if (mixed := _first_unnumbered_among_numbered(text)) and not (
        _first_unnumbered_among_numbered(source)
    ):
        faults.append(Fault(f"“{mixed[0]}” needs a number, as the others have one.", mixed.span()))
    return faults


def _format(match: re.Match[str]) -> str:
    """Without the padding with spaces, which translators fit to their words."""
    if match["rule"]:
        return f"@{match['rule']}@"
    zeros = f"0{match['width'] or ''}" if "0" in match["flags"] else ""
    precision = re.sub(r"\*\d\$", "*", match["precision"] or "")
    return zeros + precision + re.sub("i$", "d", match["type"])


def _is_sure(match: re.Match[str]) -> bool:
    if match[0] == "%%" or match["position"] or match["index"] or match["name"] or match["rule"]:
        return True
    text = match.string
    if _AFTER_NUMBER.match(text, match.start()) or not _USUAL_TYPE.fullmatch(match["type"]):
        return False
    following = text[match.end() : match.end() + 1]
    if not (following.isascii() and following.isalnum()):
        return "'" not in match["flags"] and not re.fullmatch(r"%\d+[eE]|%-[a-z]", match[0])
    return bool(_BEFORE_A_UNIT.fullmatch(match[0]))


def _has_lone_sign(text: str) -> bool:
    """A string that has "50% off" beside its "%s" is not given to printf as it is."""
    return "%" in _DIRECTIVE.sub("", text)


def _first_unnumbered_among_numbered(text: str) -> re.Match[str] | None:
    directives = [m for m in _DIRECTIVE.finditer(text) if m[0] not in ("%%", "%n", "%m")]
    if not any(match["position"] for match in directives):
        return None
    return next((m for m in directives if not m["position"] and "<" not in m[0]), None)
