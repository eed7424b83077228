"""Aligned text in one or two languages, and how much of a test set it holds."""

from collections.abc import Hashable, Iterable, Iterator, Mapping
from dataclasses import dataclass
from itertools import zip_longest
from pathlib import Path
from typing import TypeVar

from evalsite.common.errors import InputError
from mtcore.nmt.data.lines import TextFile, tidy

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
        """The files' lines side by side. Blank lines at the end of a longer file do not count."""
        rows = zip_longest(*self.files)
        for done, row in enumerate(rows):
            if None in row:
                later = (n for n, rest in enumerate(rows, 2) if any(rest))
                extra = max(later, default=int(any(row)))
                if extra:
                    short, long = self.files[row.index(None)], self.files[1 - row.index(None)]
                    raise InputError(
                        f"{short} has {done:,} lines, but {long} has {done + extra:,}. "
                        "Each line must translate the same line of the other file."
                    )
                return
            yield row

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
