"""Terms as a dictionary spells them, with parts that a text need not have."""

import re

# Articles, and the markers of infinitives and of reflexive verbs. With a capital they are part of
# a name, such as Le Monde.
_BEFORE = {
    "da": "at",
    "de": "der|die|das|sich",
    "en": "to",
    "es": "el|la|los|las",
    "fr": "le|la|les|se",
    "it": "il|lo|la",
    "nl": "de|het|zich",
    "sv": "att",
}
_AFTER = {"cs": "se|si", "pl": "się", "sk": "sa|si"}
# file(s), Nutzer/innen and Nutzer*in
_OPTIONAL_ENDING = re.compile(r"(?<=\w{3})(?:\(-?[a-zà-ÿ]{1,6}\)|[/*:]-?in(?:nen)?)(?!\w)")


def bare_form(phrase: str, language: str) -> str:
    phrase = _OPTIONAL_ENDING.sub("", phrase)
    if before := _BEFORE.get(language):
        phrase = re.sub(rf"^(?:{before}) (?=\w{{3}})", "", phrase)
    if after := _AFTER.get(language):
        phrase = re.sub(rf"(?<=\w) (?:{after})$", "", phrase)
    return phrase
