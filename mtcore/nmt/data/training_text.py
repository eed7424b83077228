"""A run's cleaned corpora: their size, the lines held out of them, and samples of the rest."""

from collections.abc import Iterator, Sequence
from itertools import islice

from evalsite.common.errors import InputError
from mtcore.nmt.data.corpus import CorpusFiles, Row
from mtcore.nmt.data.request import Part
from mtcore.nmt.settings import TrainingSettings

_MOST_HELD_OUT = 1000


class TrainingText:
    def __init__(self, parts: Sequence[Part], settings: TrainingSettings, holds_out: bool) -> None:
        self._parts, self._settings = parts, settings
        self._lines, words = zip(*(_count(part.corpus) for part in parts), strict=True)
        self.lines, self.words = sum(self._lines), sum(words)
        parallel = sum(n for n, part in zip(words, parts, strict=True) if part.is_parallel)
        self.repeated_words = parallel or self.words  # What a long run could learn by heart.
        self._strides = [0] * len(parts)
        if holds_out:
            for group in self._validating():
                self._hold_out_of(group)

    def rows(self, n: int) -> Iterator[Row]:
        stride, numbered = self._strides[n], enumerate(self._parts[n].corpus, 1)
        return (row for number, row in numbered if not stride or number % stride)

    def held_out(self) -> list[Row]:
        """Unsupervised training gets lines of its two languages side by side, though unrelated."""
        groups = [[row for n in group for row in self._held(n)] for group in self._validating()]
        return [sum(rows, ()) for rows in zip(*groups, strict=False)]

    def sample(self, most: int, language: str | None = None) -> list[str]:
        """The texts of at most about this many lines, spread over the corpora."""
        parts = enumerate(self._parts)
        wanted = [n for n, part in parts if language is None or language in part.corpus.languages]
        every = -(-sum(self._lines[n] for n in wanted) // most)
        rows = (row for n in wanted for row in islice(self.rows(n), 0, None, every))
        return [text for row in rows for text in row]

    def _validating(self) -> list[list[int]]:
        """The parts to hold lines out of: a group for each language, or one for the direction."""
        sides = [self._settings.languages]
        if self._settings.method == "unsupervised":
            sides = [(tag,) for tag in self._settings.languages]
        groups = [[n for n, p in enumerate(self._parts) if p.corpus.languages == s] for s in sides]
        real = {n for n, p in enumerate(self._parts) if p.tag is None and not p.is_synthetic}
        return [[n for n in group if n in real] or group for group in groups]

    def _hold_out_of(self, group: list[int]) -> None:
        sizes = [self._lines[n] for n in group]
        if max(sizes) < 2:
            raise InputError("The corpus has one line, so none can be held out for validation.")
        stride = min(max(25, sum(sizes) // _MOST_HELD_OUT), max(sizes))
        languages = sorted(self._parts[group[0]].corpus.languages)
        for n, part in enumerate(self._parts):
            # A corpus that is also read the other way round must not give the same lines away.
            if sorted(part.corpus.languages) == languages:
                self._strides[n] = stride

    def _held(self, n: int) -> Iterator[Row]:
        return islice(self._parts[n].corpus, self._strides[n] - 1, None, self._strides[n])


def _count(corpus: CorpusFiles) -> tuple[int, int]:
    lines = words = 0
    for text in corpus.files[-1]:
        # Bytes stand in for words in the scripts that have no spaces.
        words += max(text.count(" ") + 1, len(text.encode()) // 12)
        lines += 1
    return lines, words
