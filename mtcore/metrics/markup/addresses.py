"""Web addresses, without the punctuation and the words that touch them."""

import re
from collections.abc import Collection

import regex

from evalsite.common.scripts import UNSPACED
from mtcore.metrics.markup.base import Placeholder, Span

# Chinese, Japanese, Thai and Korean go on after an address without a space.
_ADDRESS = regex.compile(
    r"(?<![A-Za-z\d])(?:(?:https?|ftp)://|www\.(?=\w))"
    rf"[[\p{{L}}\p{{M}}\d\-._~:/?#@!$&()*+,;=%]--[{UNSPACED}\p{{Hangul}}ー]]+",
    regex.V1 | regex.IGNORECASE,
)
_HOST = re.compile(r"(?:\w+://)?(?:www\.)?([^/?#:]*)", re.IGNORECASE)
_CASE_ENDING = re.compile(r"[-:][^\W\d_]{1,20}$")  # example.org:sta, example.org-Seite
_ENCODED_BYTE = re.compile(r"%[\dA-Fa-f]{2}")


def addresses(text: str, expected: Collection[str] = ()) -> list[Placeholder]:
    """`expected` has the keys of the source's, to which a translation may add an ending."""
    found = []
    for match in _ADDRESS.finditer(text):
        address = _without_punctuation(match[0])
        if address not in expected and (bare := _CASE_ENDING.sub("", address)) in expected:
            address = bare
        found.append(Placeholder("address", address, match.start(), match.start() + len(address)))
    return found


def host_of(address: Placeholder) -> str:
    found = _HOST.match(address.key)
    return found[1].lower() if found else ""


def encoded_bytes(text: str) -> list[Span]:
    """Where an address has the likes of %20, which is not printf's."""
    within = (match.span() for match in _ADDRESS.finditer(text)) if "%" in text else ()
    return [byte.span() for span in within for byte in _ENCODED_BYTE.finditer(text, *span)]


def _without_punctuation(address: str) -> str:
    """A bracket belongs to the address only if it has both, as Wikipedia's do."""
    opened: list[int] = []
    end = len(address)
    for bracket in re.finditer("[()]", address):
        if bracket[0] == "(":
            opened.append(bracket.start())
        elif opened:
            opened.pop()
        else:
            end = bracket.start()
            break
    return address[: opened[0] if opened else end].rstrip(".,;:!?*")
