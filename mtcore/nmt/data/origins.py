"""Where each sentence of a derived corpus came from, and which back-translation tag it gets."""

import gzip
import os
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import ExitStack
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any, NamedTuple

from evalsite.common.errors import InputError
from mtcore.nmt.data.corpus import CorpusFiles, Row
from mtcore.nmt.data.lines import TextFile
from mtcore.nmt.data.request import MOST_TAGS, Part

TAGGINGS = ("none", "one", "origin")
RECORD = "origins.txt.gz"  # For each line, its origin's place in the list and its line there.


@dataclass(frozen=True)
class Origin:
    """Two origins are equal when the same text went through the same system in the same way."""

    corpus: str
    corpus_id: int
    system: str = ""  # Empty for real text.
    language: str = ""  # The one that the system wrote.
    provenance: dict[str, Any] = field(default_factory=dict, hash=False)
    tag: int | None = field(default=None, compare=False)
    lines: int = field(default=0, compare=False)

    def __str__(self) -> str:
        return f"{self.corpus}, translated by {self.system}" if self.system else self.corpus


class Sentence(NamedTuple):
    texts: Row
    origin: int  # From 0.
    line: int  # From 1, in the origin's corpus.


def tagged(origins: Iterable[Origin], tagging: str) -> list[Origin]:
    """Each origin once. Real text has no tag. Synthetic text has none, the first, or its own."""
    origins = dict.fromkeys(origins)
    if tagging not in TAGGINGS:
        raise InputError(f"The tags are one of {', '.join(TAGGINGS)}.", "tags")
    synthetic = [origin for origin in origins if origin.system]
    if tagging != "none" and not synthetic:
        raise InputError("Only synthetic text is tagged, and all of this is real.", "tags")
    if tagging == "origin" and len(synthetic) > MOST_TAGS:
        message = f"A model has {MOST_TAGS} tags, but there are {len(synthetic)} synthetic origins."
        raise InputError(message, "tags")

    def tag(origin: Origin) -> int | None:
        if tagging == "none" or not origin.system:
            return None
        return synthetic.index(origin) if tagging == "origin" else 0

    return [replace(origin, tag=tag(origin)) for origin in origins]


def read_record(folder: Path) -> Iterator[tuple[int, int]]:
    for text in TextFile(folder / RECORD, "utf-8"):
        origin, line = text.split()
        yield int(origin), int(line)


def write_sentences(
    sentences: Iterable[Sentence], folder: Path, languages: tuple[str, ...]
) -> Counter[int]:
    """Writes `CorpusFiles.in_folder(folder)` and the record. Returns the lines of each origin."""
    paths = [file.path for file in CorpusFiles.in_folder(folder, languages).files]
    paths.append(folder / RECORD)
    counts: Counter[int] = Counter()
    with ExitStack() as stack:
        files = [stack.enter_context(gzip.open(p, "wt", 1, "utf-8", newline="\n")) for p in paths]
        for texts, origin, line in sentences:
            for file, text in zip(files, (*texts, f"{origin} {line}"), strict=True):
                file.write(f"{text}\n")
            counts[origin] += 1
    for path in paths:
        with path.open("r+b") as written:
            os.fsync(written.fileno())
    return counts


@dataclass(frozen=True)
class _OfOrigin(TextFile):
    """One origin's lines. They are picked out while reading, to keep a mix on disk only once."""

    origin: int = 0

    def __iter__(self) -> Iterator[str]:
        marked = zip(super().__iter__(), read_record(self.path.parent), strict=True)
        return (text for text, (origin, _) in marked if origin == self.origin)


def parts(corpus: CorpusFiles, origins: Sequence[Origin]) -> list[Part]:
    """A tag marks a synthetic source, so it is left off when the real side is the source."""
    if len(corpus.languages) == 1 or not origins:
        return [Part(corpus)]

    def part(number: int, origin: Origin) -> Part:
        files = corpus.files
        if len(origins) > 1:
            files = tuple(_OfOrigin(f.path, f.encoding, f"{f} ({origin})", number) for f in files)
        tag = origin.tag if origin.language == corpus.languages[0] else None
        return Part(CorpusFiles(files, corpus.languages), tag, is_synthetic=bool(origin.system))

    return [part(number, origin) for number, origin in enumerate(origins) if origin.lines]
