"""What the readers of glossaries share."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, field
from typing import NamedTuple

from mtcore.metrics.terms.glossary import Term

# The values of TBX's administrativeStatus and normativeAuthorization, and what tools write instead.
_FORBIDDEN = re.compile(
    r"deprecated|superseded|forbidden|obsolete|notrecommended|prohibited|banned|rejected|donotuse"
    r"|blacklisted|nonterm"
)


@dataclass
class Entry:
    """One concept, with its words in both languages."""

    line: int
    sources: list[str] = field(default_factory=list)
    targets: list[str] = field(default_factory=list)
    forbidden: list[str] = field(default_factory=list)
    note: str = ""

    def terms(self) -> Iterator[Term]:
        for source in self.sources:
            yield Term(source, tuple(self.targets), tuple(self.forbidden), self.note)


class Entries(NamedTuple):
    entries: list[Entry]
    source_lang: str
    warnings: list[str]


def is_forbidden(status: str) -> bool:
    return bool(_FORBIDDEN.match(re.sub("[^a-z]", "", status.lower())))


def tidy(text: str) -> str:
    return " ".join(text.split())
