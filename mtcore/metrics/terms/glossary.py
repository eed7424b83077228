"""A glossary for one language pair: which of its terms a source has, and how they were rendered."""

import hashlib
import json
import re
from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from evalsite.common.languages import base_language
from mtcore.metrics.markup.base import Fault
from mtcore.metrics.markup.scanning import words_only
from mtcore.metrics.terms.finder import Match, PhraseFinder, folded

_OPTION = re.compile(r"(?<![\w-])--[a-z][a-z\d-]*")  # A command's, such as --output-file.


@dataclass(frozen=True)
class Term:
    source: str
    targets: tuple[str, ...] = ()  # Any one of them is right. The preferred one is first.
    forbidden: tuple[str, ...] = ()
    note: str = ""

    @property
    def is_name(self) -> bool:
        """It has a capital and stays as it is, like Word or Teams."""
        is_kept = self.targets == (self.source,) and not self.forbidden
        return is_kept and self.source != self.source.lower()


class Occurrence(NamedTuple):
    term: Term
    start: int
    end: int


def merged(terms: Sequence[Term]) -> Term:
    """One term for several senses of a word. What is right for one of them is not forbidden."""
    targets = dict.fromkeys(target for term in terms for target in term.targets)
    right = set(map(folded, targets))
    forbidden = dict.fromkeys(w for term in terms for w in term.forbidden if folded(w) not in right)
    notes = dict.fromkeys(term.note for term in terms if term.note)
    return Term(terms[0].source, tuple(targets), tuple(forbidden), " ".join(notes))


class Glossary:
    def __init__(self, terms: Iterable[Term], source_lang: str, target_lang: str) -> None:
        senses = defaultdict(list)
        for term in terms:
            senses[term.source].append(term)
        self._terms = {source: merged(own) for source, own in senses.items()}
        self.terms = list(self._terms.values())
        self.source_lang, self.target_lang = base_language(source_lang), base_language(target_lang)

    @cached_property
    def fingerprint(self) -> str:
        """Of what decides a score, which the order of the terms and their notes do not."""
        rows = sorted((t.source, sorted(t.targets), sorted(t.forbidden)) for t in self.terms)
        return hashlib.sha256(json.dumps(rows).encode()).hexdigest()[:10]

    def terms_in(self, source: str) -> list[Term]:
        return [found.term for found in self.occurrences(source)]

    def occurrences(self, source: str) -> list[Occurrence]:
        """Each term's first, in the text's order. Of terms that overlap, the longest counts."""
        by_span = defaultdict(list)
        words = _OPTION.sub(lambda found: " " * len(found[0]), words_only(source, self.source_lang))
        for match in self._sources.find(words):
            written = words[match.start : match.end]
            is_common_word = written.islower() or len(written) < len(match.phrase)
            if not (is_common_word and self._terms[match.phrase].is_name):
                by_span[match.start, match.end].append(match.phrase)
        taken = bytearray(len(source))
        chosen = []
        for start, end in sorted(by_span, key=lambda span: (span[0] - span[1], span[0])):
            if not any(taken[start:end]):
                taken[start:end] = b"\1" * (end - start)
                chosen.append((start, end))
        first: dict[str, Occurrence] = {}
        for start, end in sorted(chosen):
            phrases = _closest(by_span[start, end], source, start, end)
            term = merged([self._terms[phrase] for phrase in phrases])
            first.setdefault(term.source, Occurrence(term, start, end))
        return list(first.values())

    def faults(self, occurrences: Sequence[Occurrence], translation: str) -> list[Fault]:
        """A term need be rendered only once, as a pronoun may stand for it afterwards."""
        if not occurrences:
            return []
        text = words_only(translation, self.target_lang)
        wanted = {target for found in occurrences for target in found.term.targets}
        used = [match for match in self._targets.find(text) if match.phrase in wanted]
        rendered = {match.phrase for match in used}
        misused: dict[str, Match] = {}
        if any(found.term.forbidden for found in occurrences):
            misused = self._forbidden_in(text, wanted, used)
        faults = []
        for term, start, end in occurrences:
            right = " or ".join(f"“{target}”" for target in term.targets[:4])
            if wrong := next((misused[w] for w in term.forbidden if w in misused), None):
                message = f"“{wrong.phrase}” is forbidden for “{term.source}”."
                advice = f" The glossary has {right}." if right else ""
                faults.append(Fault(message + advice, (wrong.start, wrong.end), (start, end)))
            elif term.targets and rendered.isdisjoint(term.targets):
                should = "stay as it is" if term.targets == (term.source,) else f"be {right}"
                faults.append(Fault(f"“{term.source}” should {should}.", None, (start, end)))
        return faults

    def _forbidden_in(self, text: str, wanted: set[str], used: list[Match]) -> dict[str, Match]:
        """Leaves out a word that is right for another term here, or is part of a longer one."""
        found = self._forbidden.find(text)
        right = {(match.start, match.end) for match in found if match.phrase in wanted}
        longest = [0] * len(text)  # The longest right rendering over each character.
        for _, start, end in used:
            longest[start:end] = (max(other, end - start) for other in longest[start:end])
        return {
            match.phrase: match
            for match in reversed(found)
            if text[match.start : match.end] == match.phrase not in wanted
            or (match.start, match.end) not in right
            if min(longest[match.start : match.end]) <= match.end - match.start
        }

    @cached_property
    def _sources(self) -> PhraseFinder:
        return PhraseFinder(self._terms, self.source_lang, lenient=False)

    @cached_property
    def _targets(self) -> PhraseFinder:
        phrases = (target for term in self.terms for target in term.targets)
        return PhraseFinder(phrases, self.target_lang, lenient=True)

    @cached_property
    def _forbidden(self) -> PhraseFinder:
        """It has the right renderings too, to tell which of two a word is a form of."""
        phrases = (phrase for term in self.terms for phrase in (*term.forbidden, *term.targets))
        return PhraseFinder(phrases, self.target_lang, lenient=False)


def _closest(phrases: list[str], source: str, start: int, end: int) -> list[str]:
    """The terms that are spelt most like the text, where "Windows" and "window" are both terms."""
    phrases = sorted(set(phrases))
    written = source[start:end]
    begins_sentence = source[max(start - 3, 0) : start].rstrip()[-1:] in ".!?"
    if not begins_sentence:  # There a capital says nothing.
        phrases = [p for p in phrases if p[0].isupper() == written[0].isupper()] or phrases
    return [phrase for phrase in phrases if folded(phrase) == folded(written)] or phrases
