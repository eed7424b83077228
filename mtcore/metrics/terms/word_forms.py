"""Whether a word of a text is a form of a word of a term.

Both words give a few keys, and match if they share one. So a word is looked up, and never compared
with every term. Strict keys say that a term occurs, where a wrong match would be a false alarm.
Lenient keys say that its translation was used, where a missed match would be one.
"""

import re
import unicodedata
from collections.abc import Iterator

from mtcore.metrics.tokens import stemmer_for

Key = tuple[str, str]
"""A kind of match, and the letters that must be equal."""

_SLAVIC = {"be", "bg", "bs", "cs", "hr", "mk", "pl", "ru", "sk", "sl", "sr", "uk"}
_BALTIC_AND_NORDIC = {"lt", "lv", "is", "da", "nb", "nn", "no", "sv", "ro"}  # Long endings too.
_AGGLUTINATING = {
    "az",
    "et",
    "eu",
    "fi",
    "hu",
    "kk",
    "kn",
    "ko",
    "ml",
    "mr",
    "ta",
    "te",
    "tr",
    "uz",
}
_COMPOUNDING = {"af", "da", "de", "et", "fi", "hu", "is", "nb", "nl", "nn", "no", "sv"}
_PREFIXING = {"ar", "he"}  # The article, prepositions and "and" are written onto the word.
_VOWELS = frozenset("aeiouyáéíóúýàèìòùâêîôûäëïöüåæøőűěůąęāēīūėįųăãõаеиоуыэюяіїєйьαεηιουωάέήίόύώ")
_FINAL_SIGNS = "ةה"  # Feminine endings, which change before a suffix.
_HEBREW_FINALS = str.maketrans("ךםןףץ", "כמנפצ")
_UMLAUTS = str.maketrans("äöü", "aou")
_SOFTENED = {"k": "cč", "h": "zž", "g": "zž", "r": "ř", "к": "цч", "г": "зж", "х": "сш"}
_ENGLISH_PLURALS = {
    "man": "men",
    "child": "children",
    "person": "people",
    "mouse": "mice",
    "foot": "feet",
    "tooth": "teeth",
    "lf": "lves",
    "ife": "ives",
    "sis": "ses",
    "dex": "dices",
    "ix": "ices",
    "rion": "ria",
}
_LONGEST_WORD = 60


class WordForms:
    """Words come in lower case."""

    def __init__(self, language: str, *, lenient: bool) -> None:
        self._language, self._lenient = language, lenient
        self._stemmer = stemmer_for({"bs": "sr", "hr": "sr"}.get(language, language))
        self._uses_endings = language != "en" and (lenient or not self._stemmer)
        self._longest_ending = 2 if self._stemmer else 3
        if language in _SLAVIC | _BALTIC_AND_NORDIC:
            self._longest_ending = 4 if lenient else 3
        elif language in _AGGLUTINATING and lenient:
            self._longest_ending = 12

    def of_term(self, word: str) -> set[Key]:
        keys = {("word", word)}
        if not _inflects(word):
            return keys
        if self._language == "en":
            keys |= {("word", form) for form in _english_forms(word)}
        keys |= set(self._stem_keys(word))
        if self._uses_endings:
            keys |= {("base", base) for base in self._bases(word)}
        if self._lenient and self._language in _COMPOUNDING:
            # A short stem is inside too many other words, unless it has its linking ending.
            stems = {self._stem(word), self._without_vowel(word)}
            parts = [stem if len(stem) > 4 else f"{stem}en" for stem in stems if len(stem) > 3]
            keys |= {("part", part.translate(_UMLAUTS)) for part in (word, *parts)}
        return keys

    def of_text(self, word: str) -> set[Key]:
        keys = {("word", word)}
        if not _inflects(word):
            return keys
        for tail in self._tails(word):
            keys |= {("word", tail), *self._stem_keys(tail)}
            if self._uses_endings:
                keys |= {("base", base) for base in self._without_endings(tail)}
        if self._lenient and self._language in _COMPOUNDING:
            plain, ends = word.translate(_UMLAUTS), range(4, len(word) + 1)
            keys |= {("part", plain[start:end]) for end in ends for start in range(end - 3)}
        return keys

    def _stem(self, word: str) -> str:
        return self._stemmer.stemWord(word) if self._stemmer else word

    def _stem_keys(self, word: str) -> Iterator[Key]:
        # Snowball's English also strips derivations: "general" and "generate" would be one word.
        if self._stemmer and (self._lenient or self._language != "en"):
            stem = self._stem(word)
            if len(stem) >= 3 or not word.isascii():
                yield "stem", stem

    def _bases(self, word: str) -> set[str]:
        """What an ending may be added to."""
        base = self._without_vowel(word)
        bases = {word, base, word.translate(_HEBREW_FINALS)}
        if self._lenient and len(stem := self._stem(word)) >= 4:
            bases.add(stem)
        if self._language in _SLAVIC and len(base) >= 3:
            bases |= set(_slavic_bases(base))
        if self._language in ("fi", "et", "tr") and len(base) >= 5:
            bases.add(base[:-1])  # asetus and asetukset, kitap and kitabı
        return {each for each in bases if len(each) >= 3 or _is_hangul(each)}

    def _without_vowel(self, word: str) -> str:
        if self._language == "de" and word.endswith(("ei", "au")):  # These are never endings.
            return word
        for _ in range(2):
            if len(word) > 3 and (_is_vowel(word[-1]) or word[-1] in _FINAL_SIGNS):
                word = word[:-1]
        return word

    def _without_endings(self, word: str) -> Iterator[str]:
        """A short base is the start of many other words, so its ending must look like one."""
        for cut in range(max(1, len(word) - self._longest_ending), len(word) + 1):
            base, ending = word[:cut], word[cut:]
            if _is_hangul(base):
                fits = self._lenient or len(base) > 1
            elif self._lenient and (len(base) > 4 or self._language in _AGGLUTINATING | _PREFIXING):
                fits = True
            else:
                is_ending = _is_vowel(ending[:1]) or ending in ("", "s", "n", "t", "m", "м")
                fits = is_ending and (len(base) > 3 or len(ending) <= 2)
            if fits:
                yield base

    def _tails(self, word: str) -> Iterator[str]:
        """The word, and what may be its last part."""
        yield word
        if self._language in _PREFIXING:
            prefix = re.match("[והבלמשכوفبلكا]{0,3}", word)
            cuts = range(1, min(prefix.end() if prefix else 0, len(word) - 3) + 1)
            yield from (word[cut:] for cut in cuts)
        elif self._lenient and self._language in _COMPOUNDING:
            yield from (word[cut:] for cut in range(2, len(word) - 3))
            if len(word) >= 7:
                yield word[-3:]


def _inflects(word: str) -> bool:
    return (len(word) > 1 or _is_hangul(word)) and len(word) <= _LONGEST_WORD and not word.isdigit()


def _is_hangul(word: str) -> bool:
    return "가" <= word[-1:] <= "힣"


def _is_vowel(letter: str) -> bool:
    return letter in _VOWELS or (bool(letter) and unicodedata.category(letter).startswith("M"))


def _english_forms(word: str) -> Iterator[str]:
    """Those that add an ending, and a plural's singular. So "setting" is not found in "set"."""
    if len(word) < 3:
        yield f"{word}s"
        return
    yield f"{word}es" if word.endswith(("s", "x", "z", "ch", "sh")) else f"{word}s"
    for singular, plural in _ENGLISH_PLURALS.items():
        if word.endswith(singular):
            yield word.removesuffix(singular) + plural
    stem = word.removesuffix("e")
    yield from (f"{stem}ed", f"{stem}ing", f"{word}{word[-1]}ed", f"{word}{word[-1]}ing")
    if word.endswith("y"):
        yield from (f"{word[:-1]}ies", f"{word[:-1]}ied")
    elif word.endswith("ies"):
        yield f"{word[:-3]}y"
    elif word.endswith("s") and len(word) > 4 and not word.endswith(("ss", "us", "is")):
        yield word[:-1]


def _slavic_bases(base: str) -> Iterator[str]:
    """A vowel comes and goes before the last consonant, and that consonant softens."""
    yield from (base[:-1] + soft for soft in _SOFTENED.get(base[-1], ""))  # složka, složce
    if base[-2] in "eaео":
        yield base[:-2].removesuffix("i") + base[-1]  # účet, účtu
    elif base[-2] not in _VOWELS:
        yield from (base[:-1] + vowel + base[-1] for vowel in ("e", "ie", "a", "е", "о"))  # složek
    if base[-2] in "ůóі":
        yield base[:-2] + ("о" if base[-2] == "і" else "o") + base[-1]  # dům, domu
