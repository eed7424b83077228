"""From texts to tokens, as sacreBLEU splits them."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cache
from importlib.util import find_spec
from itertools import chain
from typing import Any

from Stemmer import Stemmer

from evalsite.common import scripts
from evalsite.common.errors import InputError

Split = Callable[[str], Sequence[str]]

TOKENISERS = ("13a", "intl", "zh", "ja-mecab", "ko-mecab", "char", "none")
"""Those of sacreBLEU's tokenisers that download nothing."""

_BY_LANGUAGE = dict.fromkeys(scripts.WITHOUT_SPACES["Han"], "zh") | {"ja": "ja-mecab"}
CHINESE_AND_JAPANESE = tuple(_BY_LANGUAGE)  # Without spaces, but sacreBLEU has rules for them.
# ASCII punctuation but the apostrophe. A number keeps its stops and commas, and a word its hyphens.
_APART_IN_13A = re.compile(r"([!-&(-+/:-@\[-`{-~]|(?<![0-9])[.,]|[.,](?![0-9])|(?<=[0-9])-)")
_ODD_IN_13A = re.compile(r"&[a-z]+;|<skipped>|[.,][.,][0-9]")


@dataclass(frozen=True)
class Tokeniser:
    """Splits a text into words, and each word further whatever its neighbours are.

    The second step is done once for each distinct word, which is where the time is saved.
    """

    name: str
    spaced: Callable[[str], str] = str  # Puts white space between a text's words.
    tokens: Split = lambda word: (word,)

    def __call__(self, text: str) -> list[str]:
        return list(chain.from_iterable(map(self.tokens, self.spaced(text).split())))


AT_SPACES = Tokeniser("space")
# Khmer and Burmese writers may mark words with zero-width spaces, which readers do not see.
_GRAPHEMES = Tokeniser(
    "grapheme", lambda text: " ".join(scripts.words(text.replace("\u200b", " ")))
)


def bleu_tokeniser(language: str, chosen: str = "") -> Tokeniser:
    """Always one of sacreBLEU's, so that anyone can reproduce the score."""
    if chosen:
        return _named(chosen)
    if language == "ko" and find_spec("mecab_ko"):
        return _named("ko-mecab")
    return _named(_BY_LANGUAGE.get(language, "13a" if scripts.has_spaces(language) else "char"))


def word_tokeniser(language: str, chosen: str = "") -> Tokeniser:
    """BLEU's, except where that would part a letter from its marks and spell out Latin words."""
    if chosen or scripts.has_spaces(language) or language in CHINESE_AND_JAPANESE:
        return bleu_tokeniser(language, chosen)
    return _GRAPHEMES


def plain_tokeniser(language: str, chosen: str = "") -> Tokeniser:
    """Splits at white space, in a language that has it."""
    if scripts.has_spaces(language) and not chosen:
        return AT_SPACES
    return word_tokeniser(language, chosen)


@cache
def _named(name: str) -> Tokeniser:
    if name == "13a":
        return Tokeniser(name, _unbroken, _tokens_13a)
    if name == "ko-mecab" and not find_spec("mecab_ko"):
        raise InputError("The tokeniser ko-mecab is not installed. Install sacrebleu[ko].")
    theirs = _sacrebleus(name)
    return Tokeniser(theirs.signature(), lambda text: theirs(text.rstrip()))


@cache
def _sacrebleus(name: str) -> Any:
    from sacrebleu.metrics import BLEU

    return BLEU(tokenize=name).tokenizer


def _unbroken(text: str) -> str:
    """The one rule of 13a that looks across white space joins a word broken at a line's end."""
    return text.rstrip().replace("<skipped>", "").replace("-\n", "") if "\n" in text else text


def _tokens_13a(word: str) -> Sequence[str]:
    """sacreBLEU is slow to import and to run, so it is asked only about the rare odd word."""
    if word.isalnum():
        return (word,)
    if _ODD_IN_13A.search(word):
        return _sacrebleus("13a")(word).split()
    return [token for token in _APART_IN_13A.split(word) if token]


@cache
def stemmer_for(language: str) -> Any:
    """Snowball's stemmer, or `None` for a language that has none."""
    try:
        return Stemmer({"nb": "no", "nn": "no"}.get(language, language))
    except KeyError:
        return None
