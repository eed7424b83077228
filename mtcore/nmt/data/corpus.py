"""Aligned text in one or two languages, and how much of a test set it holds."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from pathlib import Path
from typing import TypeVar

from mtcore.nmt.data.lines import TextFile, aligned, tidy

Row = tuple[str, ...]
K = TypeVar("K", bound=Hashable)


@dataclass(frozen=True)
class CorpusFiles:
    files: tuple[TextFile, ...]
    languages: tuple[str, ...]  # One for each file.

    @classmethod
    def in_folder(cls, folder: Path, languages: tuple[str, ...], name: str = "") -> "CorpusFiles":
        """Where `cleaning.clean` puts its result."""
        paths = (folder / f"side{side + 1}.txt.gz" for side in range(len(languages)))
        return cls(tuple(TextFile(path, "utf-8", name) for path in paths), languages)

    def __str__(self) -> str:
        return " and ".join(dict.fromkeys(map(str, self.files)))

    def __iter__(self) -> Iterator[Row]:
        return aligned(self.files)

    def sides(self, *languages: str) -> "CorpusFiles":
        """The files of these languages, in this order."""
        if languages == self.languages:
            return self
        return CorpusFiles(tuple(self.files[self.languages.index(x)] for x in languages), languages)


def overlaps(rows: Iterable[Row], tests: Mapping[K, Iterable[str]]) -> dict[K, int]:
    """How many of each test's segments occur on any side of a corpus, in any letter case."""
    wanted = {key: [tidy(text).casefold() for text in texts] for key, texts in tests.items()}
    every = {text for texts in wanted.values() for text in texts if text}
    if not every:
        return dict.fromkeys(wanted, 0)
    found = every.intersection(text.casefold() for row in rows for text in row)
    return {key: sum(text in found for text in texts) for key, texts in wanted.items()}


def overlap_warning(count: int, test: str, corpus: str) -> str:
    segments = "1 segment" if count == 1 else f"{count:,} segments"
    return f"{segments} of {test} can be found in {corpus}, so scores on it may be too high."
