"""What the headings of a glossary's table say: a column's role, and its language."""

import re
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from evalsite.common.languages import base_language
from mtcore.files.tables import column_key
from mtcore.testsets.formats.base import tag_or_blank
from mtcore.testsets.formats.headings import language_of
from mtcore.testsets.glossaries.entries import tidy

TERM_ROLES = ("source", "target", "term")

# Of the roles that a heading's words name, the first here counts: "Forbidden target" is forbidden.
_ROLE_WORDS = {
    "ignore": "id pos speech gender type domain subject date created modified author case example "
    "examples language lang",
    "keep": "dnt untranslatable",
    "translate": "translatable translate",
    "forbidden": "forbidden deprecated prohibited banned avoid rejected blacklist obsolete wrong "
    "verboten",
    "status": "status",
    "note": "note notes comment comments definition def description context explanation remarks "
    "usage anmerkung hinweis kommentar",
    "source": "source src original",
    "target": "target tgt trg translation translations übersetzung",
    "alternative": "alternative alternatives alt synonym synonyms variant variants variations "
    "admitted synonyme",
    "term": "term terms preferred approved text word begriff benennung",
}
_ROLES = {word: role for role, words in _ROLE_WORDS.items() for word in words.split()}
# Whole headings, as `column_key` spells them. The odd ones are IATE's, memoQ's and Phrase's.
_WHOLE_HEADINGS = {
    "concept": "id conceptid entryid entrynumber cid eid",
    "language": "language lang locale languagecode lcode targetlanguage targetlang tgtlang",
    "source language": "sourcelanguage sourcelang srclang",
    "term": "tterm",
    "status": "terminfo tevaluation",
}
_WHOLE = {key: role for role, keys in _WHOLE_HEADINGS.items() for key in keys.split()}
_PHRASES = {
    "do not use": "forbidden",
    "don't use": "forbidden",
    "nicht verwenden": "forbidden",
    "do not translate": "dnt",
    "don't translate": "dnt",
    "not translatable": "dnt",
    "non-translatable": "dnt",
}
_WORD = re.compile(
    r"(?<![^\W\d_])(?:[a-z]{2,3}(?:[-_](?:[a-z]{2}|han[st]|latn|cyrl))+\b|[^\W\d_]+)"
)
_WITH_COUNTRY = re.compile(r"([a-z]{4,20}) \(?([a-z ]{4,40})\)?")
# German (Austria) (de-AT)
_WITH_LOCALE = re.compile(r"(.*\)) ?[(\[]([a-z]{2,3}[-_][a-z]{2,4})[)\]]")


class Heading(NamedTuple):
    role: str  # Blank if it is unknown.
    language: str = ""


def headings_of(cells: Sequence[str], source_lang: str, target_lang: str) -> list[Heading]:
    headings = [_heading(cell, source_lang, target_lang) for cell in cells]
    # "id" is also Indonesian, unless another column is.
    is_wanted = "id" in map(base_language, (source_lang, target_lang))
    if is_wanted and all(base_language(heading.language) != "id" for heading in headings):
        for index in [i for i, cell in enumerate(cells) if cell.strip().lower() == "id"][-1:]:
            headings[index] = Heading("term", "id")
    return headings


def has_row_per_term(headings: Sequence[Heading]) -> bool:
    """As IATE's tables have, where an id joins the rows of a concept's languages."""
    of_terms = [heading for heading in headings if heading.role in TERM_ROLES]
    is_joined = Heading("concept") in headings and Heading("language") in headings
    return is_joined and of_terms == [Heading("term")]


@lru_cache(maxsize=1024)
def _heading(cell: str, *languages: str) -> Heading:
    """Such as "de", "German (Germany)", "Target term", "term_de" or "Forbidden (German)"."""
    text = tidy(cell[:100]).lower().replace("’", "'")
    if role := _WHOLE.get(column_key(text)):
        return Heading(role)
    if column_key(text) not in _ROLES and (language := _language(text, languages)):
        return Heading("term", language)
    for phrase, word in _PHRASES.items():
        text = text.replace(phrase, word)
    if (coded := _WITH_LOCALE.fullmatch(text)) and language_of(coded[2]):
        role = _first({_ROLES[word] for word in coded[1].split() if word in _ROLES})
        is_only_a_name = _language(coded[1], languages)
        return Heading(role or ("term" if is_only_a_name else ""), language_of(coded[2]))
    words = _WORD.findall(re.sub(r"(source|target)(?=term|text)", r"\1 ", text))
    roles = {_ROLES[word] for word in words if word in _ROLES}
    others = [word for word in words if word not in _ROLES]
    tags = [
        _language(" ".join(others), languages),
        *(_language(w, languages) for w in others[::-1]),
    ]
    if others and not tags[0] and not all(tags[1:]) and roles <= {*TERM_ROLES}:
        return Heading("")  # It may be a term, such as "source code".
    language = next(filter(None, tags), "")
    return Heading(_first(roles) or ("term" if language else ""), language)


def _first(roles: set[str]) -> str:
    return next((role for role in _ROLE_WORDS if role in roles), "")


def _language(text: str, expected: tuple[str, ...]) -> str:
    """Also by its name in the test set's languages, such as "Deutsch" and "Englisch"."""
    import langcodes

    tags = [tag for tag in map(tag_or_blank, expected) if tag]
    for tag in tags:
        bare = langcodes.get(tag.partition("-")[0])
        if text in (tag.lower(), *(bare.display_name(other).lower() for other in tags)):
            return tag if text == tag.lower() else str(bare)
    named = _WITH_COUNTRY.fullmatch(text)
    return language_of(text) or (tag_or_blank(f"{named[1]} ({named[2]})") if named else "")
