"""The parts of a plan, before they are stored."""

from dataclasses import dataclass
from typing import Any

from campaigns.protocols.base import Candidate
from mtcore.models import Segment


@dataclass(frozen=True)
class Screen:
    """Becomes an `Item`, which explains the fields."""

    segment: Segment
    shown: dict[str, Any]
    candidates: list[Candidate]
    kind: str = "system"
    altered: int | None = None
    is_whole: bool = False
    by_seat: bool = False  # Each seat shows another one of the candidates.


@dataclass(frozen=True)
class Page:
    """One screen or, in document mode, the screens of one document in order."""

    screens: list[Screen]
    original: int | None = None  # Of a control: the index of the page that it checks.


@dataclass(frozen=True)
class Batch:
    """What one rater takes at once. Each seat goes to another rater."""

    pages: list[Page]
    seats: int

    @property
    def screens(self) -> list[Screen]:
        return [screen for page in self.pages for screen in page.screens]
