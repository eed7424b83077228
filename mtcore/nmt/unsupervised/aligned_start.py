"""What the aligned initialisation needs: embeddings, and word-by-word translations."""

from random import Random

import torch
from torch import Tensor

from mtcore.nmt.data.encoded import encode
from mtcore.nmt.data.schedule import Setup
from mtcore.nmt.data.vocabulary import Vocabulary
from mtcore.nmt.progress import Tell
from mtcore.nmt.unsupervised.dictionary import Dictionary, Language, induce
from mtcore.nmt.unsupervised.vectors import Text

MOST_LINES = 300_000
"""Of each language. A sample is used, so that the memory does not follow the corpus."""
_SWAPPED = 0.3
_MOST_TOKENS = 32_000

Samples = dict[str, list[str]]  # Lines of the source language, then of the target language.


def align_languages(samples: Samples, setup: Setup, width: int, tell: Tell) -> Tensor:
    """Writes the word-by-word translations, and returns the embeddings."""
    tell("Aligning word vectors")
    dictionaries = induce(*(Language(name, lines) for name, lines in samples.items()))
    texts = list(zip(samples.values(), dictionaries, strict=True))
    tell("Translating word by word")
    random = Random(setup.settings.seed)
    # Each real line goes to `gloss0` or `gloss1`, as the target of its own rough translation.
    for n, (lines, dictionary) in enumerate(texts):
        rows = ((dictionary.translate(line, random), line) for line in lines)
        encode(rows, setup.vocabulary, setup.folder.work / f"gloss{n}", tell)
    tell("Learning shared embeddings")
    return _shared_embeddings(texts, setup.vocabulary, width, setup.settings.seed)


def _shared_embeddings(
    texts: list[tuple[list[str], Dictionary]], vocabulary: Vocabulary, width: int, seed: int
) -> Tensor:
    """Words are swapped for their translations now and then, so the two come to lie close."""
    random = Random(seed)
    mixed = [each.translate(line, random, _SWAPPED) for lines, each in texts for line in lines]
    text = Text(vocabulary.encode(mixed), _MOST_TOKENS, least_count=3)
    generator = torch.Generator().manual_seed(seed)
    table = torch.randn(len(vocabulary), width, generator=generator) * width**-0.5
    # The vectors' axes are in order of weight, and a random turn spreads that over all of them.
    turn = torch.linalg.qr(torch.randn(width, width, generator=generator)).Q
    table[text.tokens] = text.vectors(width) @ turn
    return table
