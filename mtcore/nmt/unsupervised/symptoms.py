"""The three ways in which unsupervised training fails while its loss goes on falling."""

from collections import Counter
from collections.abc import Iterable, Sequence
from pathlib import Path

import numpy as np

from mtcore.nmt.data.vocabulary import FIRST_TEXT, Vocabulary

_COPIED_WORDS = 0.8  # An output with this share of its words from the source is a copy.
_WORRYING = 0.2  # The share of outputs from which a symptom is reported.
_FOREIGN = 0.02  # A token is foreign to a language that has under this share of its uses.


class TokenCounts:
    """How often each of the two languages uses each token."""

    def __init__(self, counts: np.ndarray) -> None:
        self._shares = (counts + 0.1) / (counts + 0.1).sum(1, keepdims=True)

    @staticmethod
    def write(samples: Iterable[Sequence[str]], vocabulary: Vocabulary, folder: Path) -> None:
        tokens = ([n for line in vocabulary.encode(lines) for n in line] for lines in samples)
        counts = [np.bincount(each, minlength=len(vocabulary)) for each in tokens]
        np.save(folder / "piece_counts.npy", np.stack(counts))

    @classmethod
    def load(cls, folder: Path) -> "TokenCounts":
        return cls(np.load(folder / "piece_counts.npy"))

    def foreign(self, language: int) -> np.ndarray:
        rare = self._shares[language] < _FOREIGN * self._shares.sum(0)
        return rare & (np.arange(len(rare)) >= FIRST_TEXT)

    def language(self, tokens: list[int]) -> int:
        return int(np.log(self._shares[:, tokens]).sum(1).argmax())


def is_copy(source: str, output: str) -> bool:
    words, known = output.casefold().split(), set(source.casefold().split())
    return bool(words) and sum(word in known for word in words) >= _COPIED_WORDS * len(words)


def symptoms(
    direction: str, sources: Sequence[str], outputs: Sequence[str], wrong_language: Sequence[bool]
) -> list[str]:
    copies = [is_copy(*pair) for pair in zip(sources, outputs, strict=True)]
    others = [wrong and not copy for wrong, copy in zip(wrong_language, copies, strict=True)]
    ((commonest, count),) = Counter(outputs).most_common(1)
    alike = len({s for s, output in zip(sources, outputs, strict=True) if output == commonest})
    found = {"copy their source": sum(copies), "are in the wrong language": sum(others)}
    if alike > 2:
        found[f"are one and the same sentence, “{commonest[:80]}”"] = count
    return [
        f"{direction}: {number / len(outputs):.0%} of the outputs {what}."
        for what, number in found.items()
        if number > _WORRYING * len(outputs)
    ]
