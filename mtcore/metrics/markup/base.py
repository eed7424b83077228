"""What the scanners of all kinds of placeholder share."""

from collections.abc import Iterable
from typing import Literal, NamedTuple

Span = tuple[int, int]
Kind = Literal["printf", "date", "variable", "tag", "address"]


class Placeholder(NamedTuple):
    kind: Kind
    key: str  # Equal for two spellings that a program treats alike, such as %s and %1$s.
    start: int
    end: int

    @property
    def span(self) -> Span:
        return self.start, self.end


class Fault(NamedTuple):
    message: str
    span: Span | None = None  # In the translation.
    source_span: Span | None = None


def blanked(text: str, spans: Iterable[Span]) -> str:
    """With spaces for these stretches, which may overlap, so that every offset stays true."""
    pieces, done = [], 0
    for start, end in sorted(spans):
        if end > done:
            start = max(start, done)
            pieces += [text[done:start], " " * (end - start)]
            done = end
    return "".join([*pieces, text[done:]])


def quoted(text: str, span: Span) -> str:
    start, end = span
    return f"“{text[start : min(end, start + 80)]}{'…' if end - start > 80 else ''}”"
