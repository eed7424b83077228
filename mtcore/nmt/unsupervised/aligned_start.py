"""What the aligned start needs before training: embeddings, and word-by-word translations."""

from collections.abc import Callable, Sequence
from random import Random

import torch
from torch import Tensor

from mtcore.nmt.data.encoded import encode
from mtcore.nmt.data.vocabulary import Vocabulary
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.unsupervised.dictionary import Dictionary, Language, induce
from mtcore.nmt.unsupervised.vectors import Text

MOST_LINES = 300_000
"""Of each language. This start uses a sample, so that its memory does not follow the corpus."""
_SWAPPED = 0.3
_MOST_TOKENS = 32_000


def write_glosses(
    samples: dict[str, list[str]],
    vocabulary: Vocabulary,
    folder: ModelFolder,
    seed: int,
    tell: Callable[[str], None],
) -> tuple[Dictionary, Dictionary]:
    """Each real line goes to `gloss0` or `gloss1`, as the target of its own rough translation."""
    tell("Aligning word vectors")
    dictionaries = induce(*(Language(name, lines) for name, lines in samples.items()))
    tell("Translating word by word")
    random = Random(seed)
    for n, (lines, dictionary) in enumerate(zip(samples.values(), dictionaries, strict=True)):
        rows = ((dictionary.translate(line, random), line) for line in lines)
        encode(rows, vocabulary, folder.work / f"gloss{n}", tell)
    return dictionaries


def shared_embeddings(
    samples: dict[str, list[str]],
    dictionaries: Sequence[Dictionary],
    vocabulary: Vocabulary,
    width: int,
    seed: int,
) -> Tensor:
    """Words are swapped for their translations now and then, so the two come to lie close."""
    random = Random(seed)
    mixed = [
        dictionary.translate(line, random, _SWAPPED)
        for lines, dictionary in zip(samples.values(), dictionaries, strict=True)
        for line in lines
    ]
    text = Text(vocabulary.encode(mixed), _MOST_TOKENS, least_count=3)
    generator = torch.Generator().manual_seed(seed)
    table = torch.randn(len(vocabulary), width, generator=generator) * width**-0.5
    # The vectors' axes are in order of weight, and a random turn spreads that over all of them.
    turn = torch.linalg.qr(torch.randn(width, width, generator=generator)).Q
    table[text.tokens] = text.vectors(width) @ turn
    return table
