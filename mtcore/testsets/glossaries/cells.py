"""The terms in a cell, as people type them."""

import re
from typing import NamedTuple

from mtcore.files.tables import column_key
from mtcore.testsets.glossaries.entries import tidy

_OUTSIDE_BRACKETS = r"(?![^()]{0,200}\))"
_ALTERNATIVES = re.compile(rf"(?:[|;；｜\n]|\s/\s){_OUTSIDE_BRACKETS}")
_LIST = re.compile(rf"(?:(?:(?<=\w{{3}})|(?<=\)))[,/] ?(?=\w{{3}})|[、，／]){_OUTSIDE_BRACKETS}")
_NO_ALTERNATIVE = re.compile(r"(?:der|die|das|innen)\b(?! \w)")  # "Datei, die" and "Nutzer/innen"
# "file (noun)", "Datei {f}" and "Datei, die"
_REMARK = re.compile(r"(?<=\S)(?: \(([^()]*)\)| [\[{][mfn]\.?[\]}]|, (?:der|die|das|[mfn]\.?))$")
_KEEP = {"dnt", "donottranslate", "donttranslate", "nottranslated", "untranslated", "keepasis"}
_KEEP |= {"keepinenglish", "leaveinenglish", "sameassource", "nichtübersetzen"}
_NOT_YET = {"n/a", "#n/a", "tbd", "tbc"}


class Word(NamedTuple):
    text: str
    remark: str


def words_in(cell: str, *, lists: bool = False) -> list[Word]:
    """With `lists`, commas and bare slashes part alternatives too."""
    parts = list(map(tidy, _ALTERNATIVES.split(cell)))
    if lists:
        parts = [each for part in parts for each in _listed(part)]
    return [_word(part) for part in parts if any(map(str.isalnum, part))]


def says_keep(cell: str) -> bool:
    return column_key(cell) in _KEEP


def says_not_yet(cell: str) -> bool:
    return cell.lower() in _NOT_YET


def _listed(text: str) -> list[str]:
    parts, start = [], 0
    for sign in _LIST.finditer(text):
        if not _NO_ALTERNATIVE.match(text, sign.end()):
            parts.append(text[start : sign.start()].strip())
            start = sign.end()
    return [*parts, text[start:].strip()]


def _word(text: str) -> Word:
    found = _REMARK.search(text)
    return Word(text[: found.start()], found[1] or "") if found else Word(text, "")
