"""What the readers of glossaries share."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from typing import NamedTuple

from mtcore.metrics.terms.glossary import Term

# The values of TBX's administrativeStatus and normativeAuthorization, and what tools write instead.
_FORBIDDEN = re.compile(
    r"deprecated|superseded|forbidden|obsolete|notrecommended|prohibited|banned|rejected|donotuse"
    r"|blacklisted|nonterm|dontuse|avoid|verboten|veraltet|abgelehnt|nichtverwenden"
)
_YES, _NO = {"yes", "y", "true", "x", "1", "ja"}, {"no", "n", "false", "0", "nein"}


@dataclass
class Entry:
    """One concept, with its words in both languages."""

    line: int
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    note: str = ""

    @property
    def has_translation(self) -> bool:
        return bool(self.targets or self.forbidden)

    def add(self, term: str, statuses: Sequence[str], *, is_source: bool) -> None:
        if is_source:  # A source may well use a deprecated word.
            self.sources.append(term)
        elif any(map(is_forbidden, statuses)):
            self.forbidden.append(term)
        elif any(status.lower().startswith("preferred") for status in statuses):
            self.targets.insert(0, term)
        else:
            self.targets.append(term)

    def extend(self, other: "Entry") -> None:
        self.sources += other.sources
        self.targets += other.targets
        self.forbidden += other.forbidden
        self.note = self.note or other.note

    def terms(self) -> Iterator[Term]:
        for source in self.sources:
            yield Term(source, tuple(self.targets), tuple(self.forbidden), self.note)


class Entries(NamedTuple):
    entries: list[Entry]
    source_lang: str
    target_langs: list[str]  # As the file names them, if it does.
    warnings: list[str]


def is_forbidden(status: str) -> bool:
    """memoQ lists several properties, as in "CasePermissive;NonTerm"."""
    parts = re.sub("[^a-z;]", "", status[:200].lower()).split(";")
    return any(map(_FORBIDDEN.match, parts))


def is_yes(text: str) -> bool:
    return text.lower() in _YES or text == "WAHR"  # As a German Excel saves it.


def is_no(text: str) -> bool:
    return text.lower() in _NO or text == "FALSCH"


def tidy(text: str) -> str:
    return " ".join(text.split())
