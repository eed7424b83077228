"""What any system gives back, whether it was trained here or elsewhere."""

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import islice
from typing import Any, Protocol

from evalsite.common.errors import InputError
from mtcore.nmt.settings import Decoding


@dataclass(frozen=True)
class Translation:
    text: str
    cut: bool = False  # It reached the length limit before it ended.
    sentences: int = 1  # How many the model got one by one.
    unknown: bool = False  # The model's vocabulary lacks a character of the source or the output.


@dataclass(frozen=True)
class Score:
    log_probability: float  # Natural, of the whole target with its end mark.
    tokens: int


@dataclass(frozen=True)
class AttentionMap:
    """Where a model looked. If that cannot be shown, there is only the note, which says why."""

    source: list[str] = field(default_factory=list)
    target: list[str] = field(default_factory=list)
    weights: list[list[float]] = field(default_factory=list)  # A row for each of `target`.
    note: str = ""


class Translator(Protocol):
    provenance: dict[str, str]  # Which weights these are.
    device: str  # What it runs on, and why if that is no GPU.

    def translate(self, texts: Sequence[str], decoding: Decoding) -> list[Translation]: ...

    def trace(self, text: str, decoding: Decoding) -> tuple[Translation, AttentionMap]: ...

    def score(self, sources: Sequence[str], targets: Sequence[str]) -> list[Score]: ...


class TooLong(InputError):
    """`index` is the text's place in the call, which a caller can turn into its own line number."""

    def __init__(self, index: int, tokens: int, most: int) -> None:
        self.index, self.tokens, self.most = index, tokens, most
        self.cause = f"it has {tokens:,} tokens, and the model reads at most {most:,}. Split it."
        super().__init__(f"Segment {index + 1:,}: {self.cause}")


def check_lengths(texts: Sequence[Sequence[Any]], most: int) -> None:
    for index, tokens in enumerate(texts):
        if len(tokens) > most:
            raise TooLong(index, len(tokens), most)


def translate_in_chunks(
    system: Translator, texts: Iterable[str], decoding: Decoding, size: int, place: str
) -> Iterator[list[Translation]]:
    """`place` comes before a text's number in an error, such as “Standard input, line”."""
    texts, done = iter(texts), 0
    while chunk := list(islice(texts, size)):
        try:
            yield system.translate(chunk, decoding)
        except TooLong as error:
            raise InputError(f"{place} {done + error.index + 1:,}: {error.cause}") from None
        done += len(chunk)
