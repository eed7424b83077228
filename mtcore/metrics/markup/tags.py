"""Tags of HTML and XML, and the numbered ones that stand for inline codes."""

import re
from collections.abc import Iterable

from mtcore.metrics.markup.base import Placeholder

_ATTRIBUTE = re.compile(
    r"""\s++(?:([\w:.@-]++)\s*+=\s*+("[^"<]*+"|'[^'<]*+'|[^\s"'<>]+?(?=/?>|\s))"""
    r"|(%[^\s<>]++|\{[^<>{}]*+\}|[A-Za-z][\w-]*+))"
)
_CANDIDATE = re.compile(r"<(/?)([^\W\d][\w:.-]{0,80}|\d{1,3})((?:[\s=][^<>]{0,2000}?)?)(/?)>")
_TRANSLATED_ATTRIBUTES = {"alt", "title", "placeholder", "label", "aria-label"}
_NUMBER_OF_ARGUMENT = re.compile(r"%\d\d?\$")  # href="%s" may become href="%2$s".
_VOID = {"br", "hr", "img", "input", "wbr"}
# Not <address>, <label>, <option> and the like, which manuals use for words to be filled in.
_SURELY_A_TAG = re.compile(
    r"[abipqsu]|br|hr|wbr|em|strong|span|div|code|pre|tt|kbd|su[bp]|small|big|font|li|[ou]l"
    r"|t[dhr]|h[1-6]|[gx]\d+|\d|\w+:\w+"
)


def tags(text: str, names: Iterable[str] = ()) -> list[Placeholder]:
    """A word in angle brackets, such as <file>, or <unknown: %d>, is text to be translated.

    It is a tag if it is closed, if it is one of HTML's usual ones, or if it is among `names`.
    """
    candidates = list(_CANDIDATE.finditer(text))
    known = {*names, *(match[2] for match in candidates if match[1])}
    found = []
    for match in candidates:
        closes, name, inside, is_empty = match.groups()
        if inside.startswith("="):  # The rich text of games has <color=red>…</color>.
            if name not in known:
                continue
            inside = f" value{inside}"
        attributes = _attributes(inside)
        is_usual = _SURELY_A_TAG.fullmatch(name) or name.lower() in _VOID
        is_sure = "=" in inside or is_empty or name in known or (is_usual and not attributes)
        if attributes is None or not is_sure:
            continue
        if name.lower() in _VOID:
            name, is_empty = name.lower(), "/"
        key = " ".join([closes + name, *attributes, *is_empty])
        found.append(Placeholder("tag", key, *match.span()))
    return found


def name_of(tag: Placeholder) -> str:
    return tag.key.partition(" ")[0].removeprefix("/")


def first_misplaced(found: Iterable[Placeholder]) -> Placeholder | None:
    """The first tag that is not properly nested."""
    opened: list[Placeholder] = []
    for tag in found:
        if tag.kind != "tag" or tag.key.endswith(" /"):
            continue
        if not tag.key.startswith("/"):
            opened.append(tag)
        elif not opened or name_of(opened.pop()) != name_of(tag):
            return tag
    return opened[0] if opened else None


def _attributes(inside: str) -> list[str] | None:
    """Sorted, and `None` if this is not how attributes are written."""
    found, place, end = [], 0, len(inside.rstrip())
    inside += " "
    while place < end:
        if not (match := _ATTRIBUTE.match(inside, place)):
            return None
        name, value, alone = match.groups()
        if alone or name in _TRANSLATED_ATTRIBUTES:
            found.append(alone or name)
        else:
            unquoted = value.strip("\"'")
            found.append(f"{name}={_NUMBER_OF_ARGUMENT.sub('%', unquoted)};")
        place = match.end()
    return sorted(found)
