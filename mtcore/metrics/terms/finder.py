"""Finds any of many phrases in a text, at a cost that does not grow with their number."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from functools import lru_cache
from typing import NamedTuple

import regex

from evalsite.common.scripts import UNSPACED
from mtcore.metrics.terms.dictionary_forms import bare_form
from mtcore.metrics.terms.word_forms import Key, WordForms

# Spaces, hyphens, quotes and invisible marks do not part a term's words. Other punctuation does.
# Within a word, & and _ mark a menu's key.
_TOKEN = regex.compile(
    rf"[{UNSPACED}ーｰ][\p{{M}}ﾞﾟ]*|[\w--[{UNSPACED}ーｰ]](?:[&\xad]?[\w--[{UNSPACED}ーｰ]])*"
    r"""|[^\s\p{Pd}\p{Pi}\p{Pf}\p{Cf}"'„‚・·&*]""",
    regex.V1,
)
_IGNORED = regex.compile(r"[&_\p{Cf}\u0307\u0591-\u05c7\u064b-\u0652\u0640]")
_ALIKE = str.maketrans("ёıأإآ", "еiااا")
_KATAKANA = regex.compile(r"[\p{Katakana}ー]{2}")
_JAPANESE_ENDING = regex.compile(
    r"(?<=[\p{Han}\p{Katakana}ー]{2})する$|(?<=[\p{Katakana}ー]{3})ー$"
)
_JAPANESE_VERB = regex.compile(r"(?<=\p{Han}\p{Hiragana}*)[うくぐすつぬぶむるい]$")
_KANA_ROWS = "うわいえおっ くかきけこい ぐがぎげごい すさしせそ つたちてとっ ぬなにねのん "
_KANA_ROWS += "ぶばびべぼん むまみめもん るらりれろっまたてなよ いくかけさ"
_CONJUGATED = {row[0]: row for row in _KANA_ROWS.split()}
_PARTICLES = "ab an auf aus bei ein fest fort her herunter hin hinzu hoch mit nach um vor weiter "
_PARTICLES += "zu zurück zusammen"  # Of German's separable verbs.


class Match(NamedTuple):
    phrase: str
    start: int
    end: int


@dataclass(slots=True)
class _Node:
    following: dict[str, "_Node"] = field(default_factory=dict)
    # Each with a word that must come later in the text, if it is half of a separable verb.
    phrases: list[tuple[str, str]] = field(default_factory=list)


class PhraseFinder:
    """A trie of the phrases' words, walked with every word that a text's word may be a form of."""

    def __init__(self, phrases: Iterable[str], language: str, *, lenient: bool) -> None:
        self._language, self._lenient = language, lenient
        self._forms = WordForms(language, lenient=lenient)
        self._root = _Node()
        vocabulary = set()
        for phrase in dict.fromkeys(phrases):
            for spelling, particle in self._spellings(unicodedata.normalize("NFC", phrase)):
                node = self._root
                for word in map(folded, _TOKEN.findall(spelling)):
                    vocabulary.add(word)
                    node = node.following.setdefault(word, _Node())
                node.phrases.append((phrase, particle))
        self._words: dict[Key, list[str]] = defaultdict(list)
        for word in vocabulary:
            for key in self._forms.of_term(word):
                self._words[key].append(word)
        self._forms_of = lru_cache(maxsize=200_000)(self._look_up)

    def find(self, text: str) -> list[Match]:
        """Every match, also those that overlap."""
        tokens = list(_TOKEN.finditer(text))
        last_place = {token[0]: place for place, token in enumerate(tokens)}
        found = []
        under_way: list[tuple[int, _Node]] = []
        for place, token in enumerate(tokens):
            words = self._forms_of(token[0])
            under_way = [
                (start, node.following[word])
                for start, node in [*under_way, (token.start(), self._root)]
                for word in words
                if word in node.following
            ]
            for start, node in under_way:
                for phrase, particle in node.phrases:
                    match = Match(phrase, start, token.end())
                    is_whole = not particle or last_place.get(particle, 0) > place
                    if is_whole and (self._lenient or _stands_alone(match, text)):
                        found.append(match)
        return found

    def _look_up(self, word: str) -> set[str]:
        keys = self._forms.of_text(folded(word))
        return {each for key in keys for each in self._words.get(key, ())}

    def _spellings(self, phrase: str) -> Iterator[tuple[str, str]]:
        yield phrase, ""
        if (bare := bare_form(phrase, self._language)) != phrase:
            phrase = bare
            yield phrase, ""
        if self._language == "ja":
            yield _JAPANESE_ENDING.sub("", phrase), ""  # 保存する and 保存, サーバー and サーバ
            if _JAPANESE_VERB.search(phrase):
                yield from ((phrase[:-1] + kana, "") for kana in _CONJUGATED[phrase[-1]])
        elif self._language == "ko" and phrase.endswith("하다"):
            yield phrase.removesuffix("하다") or phrase, ""
        elif self._language == "de" and self._lenient:
            for particle in _PARTICLES.split():
                verb = phrase.removeprefix(particle)
                if verb != phrase and len(verb) > 4 and verb.endswith("n"):
                    yield from ((f"{particle}ge{verb}", ""), (f"{particle}zu{verb}", ""))
                    yield verb, particle


def folded(word: str) -> str:
    plain = _IGNORED.sub("", unicodedata.normalize("NFKC", word).casefold())
    return plain.translate(_ALIKE) or word


def _stands_alone(match: Match, text: str) -> bool:
    """Not "it" for IT, and not the ログ in ブログ."""
    phrase, start, end = match
    if phrase.isupper() and len(phrase) <= 5 and not text[start:end].removesuffix("s").isupper():
        return phrase == text[start : start + len(phrase)]
    end += text.startswith("ー", end)
    edges = (text[max(start - 1, 0) : start + 1] if start else "", text[end - 1 : end + 1])
    return not any(map(_KATAKANA.fullmatch, edges))
