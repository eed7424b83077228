"""Unsupervised training as a schedule of tasks, and what has to be on disk before it starts."""

import copy
import math
from collections.abc import Sequence
from dataclasses import dataclass, field
from random import Random
from typing import Any

import numpy as np
import torch
from torch import Tensor

from mtcore.nmt.data.encoded import by_length, encode, padded
from mtcore.nmt.data.request import Part
from mtcore.nmt.data.schedule import Phase, Schedule, Setup
from mtcore.nmt.data.tasks import Mass, PredictTarget, Task, TokenBatch
from mtcore.nmt.data.training_text import TrainingText
from mtcore.nmt.data.vocabulary import END, MOST_TOKENS, PAD, Vocabulary
from mtcore.nmt.decoding.search import search
from mtcore.nmt.device import Team, has_bf16, send
from mtcore.nmt.networks.architectures import save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import Tell
from mtcore.nmt.settings import Decoding
from mtcore.nmt.unsupervised.dictionary import Dictionary, Language, induce
from mtcore.nmt.unsupervised.symptoms import TokenCounts
from mtcore.nmt.unsupervised.vectors import Text

_BACK_TRANSLATION_PACE = 0.5
_MOST_LINES = 300_000  # Of each language, so that the memory does not follow the corpus.
_SWAPPED = 0.3
_MOST_TOKENS = 32_000
_SENTENCES = 512  # Translated at a time: enough to decode fast, and few enough to stay fresh.
_SEARCH_TOKENS = 16_384
_KEPT_WHOLE = 0.95


def prepare_unsupervised(text: TrainingText, setup: Setup, width: int, tell: Tell) -> None:
    """Writes token counts and, for the aligned start, rough translations and embeddings."""
    samples = {tag: text.sample(_MOST_LINES, tag) for tag in setup.settings.languages}
    TokenCounts.write(samples.values(), setup.vocabulary, setup.folder.work)
    if "aligned" not in (setup.settings.start or ""):
        return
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
    embeddings = _shared_embeddings(texts, setup.vocabulary, width, setup.settings.seed)
    save_tensors(setup.folder.start, {"embedding.weight": embeddings}, {})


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


def unsupervised_schedule(parts: Sequence[Part], setup: Setup, network: Network) -> Schedule:
    settings, vocabulary = setup.settings, setup.vocabulary
    tags = [vocabulary.language_tag(language) for language in settings.languages]
    counts, translator = TokenCounts.load(setup.folder.work), BackTranslator(network)
    sides = [settings.languages.index(part.corpus.languages[0]) for part in parts]
    masked: dict[Task, float] = {}
    returned: dict[Task, float] = {}
    # The phases follow one another, so they can share each corpus's stream.
    streams = [setup.stream(f"encoded{n}", 1) for n in range(len(parts))]
    sizes = [stream.lines * part.weight for stream, part in zip(streams, parts, strict=True)]
    for stream, side, size in zip(streams, sides, sizes, strict=True):
        # Each language gets half of the updates, however much text it has.
        weight = size / sum(n for n, other in zip(sizes, sides, strict=True) if other == side)
        masked[Mass(stream, tags[side], settings.mask_share, len(vocabulary))] = weight
        foreign = counts.foreign(1 - side)
        returned[BackTranslation(stream, tags[side], translator, tags[1 - side], foreign)] = weight
    starts = []
    if "mass" in (settings.start or ""):
        starts.append(("Pretraining with MASS", masked))
    if "aligned" in (settings.start or ""):
        glosses: dict[Task, float] = {}
        for n, tag in enumerate(tags):
            stream = setup.stream(f"gloss{n}", 2)
            glosses[PredictTarget(stream, tag, starts_word=vocabulary.starts_word())] = 1.0
        starts.append(("Learning from word-by-word translations", glosses))
    share = settings.pretraining or 0
    phases = [Phase(n * share / len(starts), tasks, name) for n, (name, tasks) in enumerate(starts)]
    if share < 1:
        phases.append(Phase(share, returned, "Back-translating", _BACK_TRANSLATION_PACE))
    return Schedule(phases, sum(stream.lines for stream in streams), settings.seed)


class BackTranslator:
    """Decodes greedily with a copy of the learner, in bf16 where that is faster."""

    def __init__(self, network: Network) -> None:
        self._learner, self._device = network, network.embedding.weight.device
        self._copy = copy.deepcopy(network).eval().requires_grad_(False)
        if has_bf16(self._device):
            self._copy.bfloat16()

    def translate(self, texts: list[list[int]], tag: int, foreign: np.ndarray) -> list[list[int]]:
        """Tokens marked as `foreign` are never written, which keeps it from learning to copy."""
        self._copy.load_state_dict(self._learner.state_dict())
        bias = torch.zeros_like(self._copy.embedding.weight[:, 0])
        bias[: len(foreign)].masked_fill_(send(foreign, self._device), -torch.inf)
        found: dict[int, list[int]] = {}
        lengths = np.array([[len(text)] for text in texts])
        for group in by_length(lengths, _SEARCH_TOKENS):
            decoding = Decoding(beam=1, max_length=_limit(int(lengths[group].max())))
            best = search(self._copy, [texts[n] for n in group], tag, decoding, bias)
            for n, each in zip(group.tolist(), best, strict=True):
                found[n] = [*each.tokens[: _limit(len(texts[n]))][:-1], END]
        return [found[n] for n in range(len(texts))]


def _limit(tokens: int) -> int:
    return min(tokens * 3 // 2 + 5, MOST_TOKENS)


@dataclass(eq=False)
class BackTranslation(Task):
    """Iterative back-translation: the network learns to undo its own latest translations."""

    translator: BackTranslator
    other_tag: int
    foreign: np.ndarray  # For each token, whether the other language does not use it.
    _waiting: list[Any] = field(default_factory=list)  # The sources and targets of each batch.

    @property
    def position(self) -> Any:
        return {"stream": self.stream.position, "waiting": self._waiting}

    @position.setter
    def position(self, position: Any) -> None:
        self.stream.position, self._waiting = position["stream"], position["waiting"]

    def next_batch(self, team: Team) -> TokenBatch:
        if not self._waiting:
            self._refill(team)
        sources, targets = self._waiting.pop()
        return TokenBatch.teaching(padded(sources), padded(targets), self.tag)

    def _refill(self, team: Team) -> None:
        batches = []
        # The count is the same in every process, so that their streams stay in step.
        for _ in range(max(_SENTENCES // self.stream.lines_per_batch, 1)):
            (text,) = self.stream.take(team.rank, team.size)
            batches.append([row[row != PAD].tolist() for row in text])
        every = [row for batch in batches for row in batch]
        found = iter(self.translator.translate(every, self.other_tag, self.foreign))
        self._waiting = [(_evened([next(found) for _ in batch]), batch) for batch in batches]


def _evened(sources: list[list[int]]) -> list[list[int]]:
    """Cuts the longest few, which mostly repeat themselves and would have the rest padded to match.

    An even length halves the shapes for which a CPU compiles kernels.
    """
    most = 2 * math.ceil(np.quantile([len(source) for source in sources], _KEPT_WHOLE) / 2)
    return [[*source[:-1][: most - 1], END] for source in sources]
