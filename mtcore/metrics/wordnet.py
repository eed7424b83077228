"""Which English words share a sense, by the files of Princeton's WordNet."""

import os
import re
import zipfile
from collections.abc import Iterator
from functools import cache
from importlib.resources.abc import Traversable
from pathlib import Path

from evalsite.common.errors import InputError

# For each part of speech, the endings that WordNet takes off, and what it puts in their place.
_ENDINGS = {
    "noun": "s: ses:s xes:x zes:z ches:ch shes:sh men:man ies:y",
    "verb": "s: ies:y es:e es: ed:e ed: ing:e ing:",
    "adj": "er: est: er:e est:e",
    "adv": "",
}
_MISSING = (
    "METEOR with synonyms needs WordNet. Install Debian's wordnet-base or NLTK's wordnet, or set "
    "WNSEARCHDIR to the folder with index.noun."
)

Sense = tuple[str, str]  # A part of speech, and a synset's number within it.


class WordNet:
    def __init__(self, folder: Traversable) -> None:
        self._synsets: dict[tuple[str, str], list[str]] = {}
        self._irregular: dict[tuple[str, str], list[str]] = {}
        for part in _ENDINGS:
            index = (folder / f"index.{part}").read_text("utf-8")
            for line in index.splitlines():
                if not line.startswith(" "):  # The licence is indented.
                    lemma, _, count, *rest = line.split()
                    self._synsets[part, lemma] = rest[-int(count) :]
            for line in (folder / f"{part}.exc").read_text("utf-8").splitlines():
                form, *lemmas = line.split()
                self._irregular[part, form] = lemmas
        named = re.search(r"WordNet (\d\S*)", index[:3000])
        self.version = named[1] if named else "unknown"

    def senses(self, word: str) -> set[Sense]:
        """Those of every lemma that a word in lower case can be a form of."""
        return {
            (part, synset)
            for part in _ENDINGS
            for lemma in self._lemmas(word, part)
            for synset in self._synsets.get((part, lemma), ())
        }

    def _lemmas(self, word: str, part: str) -> list[str]:
        if irregular := self._irregular.get((part, word)):
            return [word, *irregular]
        rules = (rule.split(":") for rule in _ENDINGS[part].split())
        return [word, *(word.removesuffix(old) + new for old, new in rules if word.endswith(old))]


@cache
def installed_wordnet() -> WordNet:
    for folder in _folders():
        if (folder / "index.noun").is_file():
            return WordNet(folder)
    raise InputError(_MISSING)


def _folders() -> Iterator[Traversable]:
    if named := os.environ.get("WNSEARCHDIR"):
        yield Path(named)
        return
    yield Path("/usr/share/wordnet")
    corpora = Path(os.environ.get("NLTK_DATA") or Path.home() / "nltk_data") / "corpora"
    yield corpora / "wordnet"
    if (corpora / "wordnet.zip").is_file():
        yield zipfile.Path(corpora / "wordnet.zip", "wordnet/")
