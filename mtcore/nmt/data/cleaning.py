"""Dropping what should not be trained on, in memory that does not grow with the corpus."""

import gzip
import sqlite3
from collections import Counter
from collections.abc import Iterator
from contextlib import ExitStack, closing
from dataclasses import dataclass
from hashlib import blake2b
from pathlib import Path

from evalsite.common.errors import InputError
from evalsite.common.scripts import has_spaces
from mtcore.nmt.data.corpus import CorpusFiles, Row
from mtcore.nmt.progress import Tell
from mtcore.nmt.settings import CleaningRules

REASONS = {
    "empty": "empty",
    "long": "too long",
    "ratio": "over the length ratio",
    "duplicate": "duplicate",
}
_TELL_EVERY = 200_000


@dataclass(frozen=True)
class Cleaned:
    read: int
    kept: int
    dropped: dict[str, int]  # By the keys of `REASONS`.
    warnings: list[str]

    def __str__(self) -> str:
        counts = ", ".join(f"{n:,} {REASONS[key]}" for key, n in self.dropped.items() if n)
        dropped = f"; dropped {counts}" if counts else ""
        return f"kept {self.kept:,} of {self.read:,} lines" + dropped


def clean(
    corpus: CorpusFiles, folder: Path, rules: CleaningRules, tell: Tell = lambda text: None
) -> Cleaned:
    """Write the lines worth keeping to `CorpusFiles.in_folder(folder)`, in their order."""
    warnings = []
    unspaced = not all(map(has_spaces, corpus.languages))
    if unspaced and len(corpus.files) == 2 and rules.max_ratio:
        warnings.append("Lengths were not compared: a language is written without spaces.")
        rules = CleaningRules(rules.max_tokens, max_ratio=0)
    folder.mkdir(parents=True, exist_ok=True)
    counts: Counter[str] = Counter()
    # A nameless SQLite database is a temporary file, and SQLite sorts on disk.
    with closing(sqlite3.connect("")) as db:
        db.execute("CREATE TABLE lines (number INTEGER PRIMARY KEY, digest BLOB)")
        db.executemany("INSERT INTO lines VALUES (?, ?)", _digests(corpus, rules, counts, tell))
        firsts = db.execute("SELECT min(number) FROM lines GROUP BY digest ORDER BY 1")
        kept = _copy(corpus, (number for (number,) in firsts), folder, tell)
    counts["duplicate"] = counts.pop("sound", 0) - kept
    read = kept + counts.total()
    if counts["ratio"] > read / 5:
        warnings.append(
            f"{counts['ratio'] / read:.0%} of the pairs differ in length by over "
            f"{rules.max_ratio:g} times. Check that the files are aligned, or allow a higher ratio."
        )
    result = Cleaned(read, kept, {key: counts[key] for key in REASONS}, warnings)
    if not kept:
        raise InputError(f"{corpus}: there is no text to train on ({result}).")
    return result


def _verdict(row: Row, rules: CleaningRules) -> str:
    """A key of `REASONS`, or else "sound"."""
    if not all(row):
        return "empty"
    lengths = [text.count(" ") + 1 for text in row]
    if max(lengths) > rules.max_tokens:
        return "long"
    return "ratio" if rules.max_ratio and max(lengths) > rules.max_ratio * min(lengths) else "sound"


def _digests(
    corpus: CorpusFiles, rules: CleaningRules, counts: Counter[str], tell: Tell
) -> Iterator[tuple[int, bytes]]:
    for number, row in enumerate(corpus, 1):
        verdict = _verdict(row, rules)
        counts[verdict] += 1
        if verdict == "sound":
            yield number, blake2b("\n".join(row).encode(), digest_size=12).digest()
        if number % _TELL_EVERY == 0:
            tell(f"Checked {number:,} lines")


def _copy(corpus: CorpusFiles, numbers: Iterator[int], folder: Path, tell: Tell) -> int:
    kept, wanted = 0, next(numbers, None)
    with ExitStack() as stack:
        sides = [
            stack.enter_context(gzip.open(file.path, "wt", 1, "utf-8", newline="\n"))
            for file in CorpusFiles.in_folder(folder, corpus.languages).files
        ]
        for number, row in enumerate(corpus, 1):
            if number == wanted:
                for side, text in zip(sides, row, strict=True):
                    side.write(f"{text}\n")
                kept, wanted = kept + 1, next(numbers, None)
            if number % _TELL_EVERY == 0:
                tell(f"Kept {kept:,} of {number:,} lines")
    if wanted is not None:
        raise InputError(f"{corpus}: it changed while it was being read.")
    return kept
