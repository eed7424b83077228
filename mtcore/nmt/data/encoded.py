"""A corpus as token numbers on disk, and an endless shuffled stream of batches from it."""

from collections.abc import Iterable, Sequence
from itertools import chain, islice
from pathlib import Path

import numpy as np

from evalsite.common.errors import InputError
from mtcore.nmt.data.corpus import Row
from mtcore.nmt.data.vocabulary import PAD, Vocabulary
from mtcore.nmt.progress import Tell

_BLOCK = 1024  # Lines that lie together on disk.
_WINDOW = 256  # Blocks, from anywhere in the corpus, that are in memory together.
_LONGEST = 1024  # Tokens. Only text without spaces gets this far past cleaning.


def encode(rows: Iterable[Row], vocabulary: Vocabulary, folder: Path, tell: Tell) -> int:
    """Write `rows` for `Stream` to read. Returns how many were left out as too long."""
    folder.mkdir(parents=True, exist_ok=True)
    rows = iter(rows)
    index = [(0, 0)]  # The lines and the tokens before each block.
    read = 0
    with (folder / "pieces").open("wb") as tokens, (folder / "lengths").open("wb") as lengths:
        while block := list(islice(rows, _BLOCK)):
            read += len(block)
            sides = [vocabulary.encode(side) for side in zip(*block, strict=True)]
            kept = [row for row in zip(*sides, strict=True) if max(map(len, row)) <= _LONGEST]
            if kept:
                texts = list(chain.from_iterable(kept))
                flat = np.fromiter(chain.from_iterable(texts), "<u2")
                tokens.write(flat.tobytes())
                lengths.write(np.fromiter(map(len, texts), "<u2").tobytes())
                index.append((index[-1][0] + len(kept), index[-1][1] + len(flat)))
            if read % (200 * _BLOCK) == 0:
                tell(f"Encoded {read:,} lines")
    if len(index) == 1:
        raise InputError(f"Every line of the corpus has over {_LONGEST:,} tokens.")
    np.save(folder / "index.npy", np.array(index))
    return read - index[-1][0]


def by_length(lengths: np.ndarray, tokens: int) -> list[np.ndarray]:
    """Groups of like rows of `lengths` (rows, sides), each about `tokens` a side when padded."""
    source, target = lengths[:, 0], lengths[:, -1]
    # Source lengths run up and down in turn, so a group that spans two target lengths is even too.
    order = np.lexsort((np.where(target % 2, source, -source), target))
    cuts, start, widest = [], 0, 0
    pairs = zip(source[order].tolist(), target[order].tolist(), strict=True)
    for row, (first, last) in enumerate(pairs):
        widest = max(widest, first)
        if row > start and (row - start + 1) * (widest + last) > 2 * tokens:
            cuts.append(row)
            start, widest = row, first
    return np.split(order, cuts) if len(order) else []


def padded(texts: Sequence[Sequence[int]]) -> np.ndarray:
    array = np.full((len(texts), max(map(len, texts))), PAD, np.int64)
    for row, text in zip(array, texts, strict=True):
        row[: len(text)] = text
    return array


class Stream:
    """Its order follows from the seed alone, so two numbers say where it stands."""

    def __init__(self, folder: Path, sides: int, batch_tokens: int, seed: int) -> None:
        self._folder, self._sides, self._batch_tokens, self.seed = folder, sides, batch_tokens, seed
        self._index = np.load(folder / "index.npy")
        self.lines = int(self._index[-1, 0])
        self.lines_per_batch = max(batch_tokens * sides * self.lines // int(self._index[-1, 1]), 1)
        self.position = [0, 0]  # Windows since the start, and batches within this window.
        self._loaded = -1

    def take(self, rank: int = 0, processes: int = 1) -> list[np.ndarray]:
        """This process's next batch: a padded array (lines, tokens) for each side."""
        for turn in range(processes):
            rows = self._advance()
            if turn == rank:
                batch = [self._gather(rows, side) for side in range(self._sides)]
        return batch

    def usual_source_tokens(self) -> int:
        """The length that 99% of the sources stay within, in a random window of them."""
        self._load(0)
        return int(np.percentile(self._lengths[:, 0], 99))

    def _advance(self) -> np.ndarray:
        while True:
            window, done = self.position
            if window != self._loaded:
                self._load(window)
            if done < len(self._batches):
                self.position = [window, done + 1]
                return self._batches[done]
            self.position = [window + 1, 0]

    def _load(self, window: int) -> None:
        blocks = len(self._index) - 1
        windows = -(-blocks // _WINDOW)
        epoch, part = divmod(window, windows)
        chosen = np.random.default_rng([self.seed, epoch]).permutation(blocks)[part::windows]
        spans = [self._index[block : block + 2] for block in sorted(chosen)]
        self._tokens = self._read("pieces", [span[:, 1] for span in spans])
        lengths = self._read("lengths", [span[:, 0] * self._sides for span in spans]).astype(int)
        self._starts = (lengths.cumsum() - lengths).reshape(-1, self._sides)
        self._lengths = lengths.reshape(-1, self._sides)
        random = np.random.default_rng([self.seed, epoch, part + 1])
        shuffled = random.permutation(len(self._lengths))
        groups = by_length(self._lengths[shuffled], self._batch_tokens)
        self._batches = [shuffled[groups[n]] for n in random.permutation(len(groups))]
        self._loaded = window

    def _read(self, name: str, spans: list[np.ndarray]) -> np.ndarray:
        # Not a memory map, whose pages would count as this process's memory.
        path = self._folder / name
        return np.concatenate([np.fromfile(path, "<u2", b - a, offset=2 * a) for a, b in spans])

    def _gather(self, rows: np.ndarray, side: int) -> np.ndarray:
        lengths, starts = self._lengths[rows, side, None], self._starts[rows, side, None]
        places = np.arange(lengths.max())
        tokens = self._tokens.take(starts + places, mode="clip")
        return np.where(places < lengths, tokens, PAD).astype(np.int64)
