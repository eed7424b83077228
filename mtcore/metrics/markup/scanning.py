"""All the placeholders of a string."""

import re
from dataclasses import dataclass

from mtcore.metrics.markup.addresses import addresses, encoded_bytes
from mtcore.metrics.markup.base import Placeholder, blanked
from mtcore.metrics.markup.icu import Message, parse_message
from mtcore.metrics.markup.percent import Dialect, dialect_of, percent_placeholders
from mtcore.metrics.markup.tags import name_of, tags
from mtcore.metrics.markup.variables import variables

_MAY_HAVE_ANY = re.compile(r"[%{}<$&]|://|www\.|\*\||\\\(", re.IGNORECASE)


@dataclass(frozen=True)
class Scanned:
    text: str
    placeholders: list[Placeholder]  # In the order of the text.
    message: Message
    dialect: Dialect = "prose"
    percent_text: str = ""  # With only those per cent signs that no other placeholder explains.

    @property
    def has_any(self) -> bool:
        return bool(self.placeholders or self.message.choices)


def scan(text: str, language: str = "", source: Scanned | None = None) -> Scanned:
    """A translation is read in the way that its `source` was. The language is a base tag."""
    if not _MAY_HAVE_ANY.search(text):
        return Scanned(text, [], Message())
    message = parse_message(text)
    found = [Placeholder("variable", f"{{{name}}}", at, at + 1) for name, at in message.numbers]
    rest = blanked(text, [*message.syntax, *(each.span for each in found)])
    expected = source.placeholders if source else []
    # In "%{count}" the sign is Ruby's only if the source has it. Otherwise it means per cent.
    signs = "".join({each.key[0] for each in expected}) if source else "$%#"
    named = variables(rest, signs=signs)
    marks = tags(rest, (name_of(each) for each in expected if each.kind == "tag"))
    outside_tags = blanked(rest, (each.span for each in marks))
    links = addresses(outside_tags, {each.key for each in expected if each.kind == "address"})
    rest = blanked(rest, [*(each.span for each in named), *encoded_bytes(rest)])
    dialect = source.dialect if source else dialect_of(rest, language)
    found += [*named, *marks, *links, *percent_placeholders(rest, dialect)]
    return Scanned(text, sorted(found, key=lambda each: each.start), message, dialect, rest)


def has_placeholders(text: str, language: str = "") -> bool:
    return scan(text, language).has_any


def words_only(text: str, language: str = "") -> str:
    """With spaces in place of all that is not to be translated."""
    found = scan(text, language)
    return blanked(text, [*found.message.syntax, *(each.span for each in found.placeholders)])
