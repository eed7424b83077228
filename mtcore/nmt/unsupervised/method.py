"""Unsupervised training as a schedule of tasks, and what has to be on disk before it starts."""

from collections.abc import Sequence
from random import Random

import torch
from torch import Tensor

from mtcore.nmt.data.encoded import encode
from mtcore.nmt.data.request import Part
from mtcore.nmt.data.schedule import Phase, Schedule, Setup
from mtcore.nmt.data.tasks import Mass, PredictTarget, Task
from mtcore.nmt.data.training_text import TrainingText
from mtcore.nmt.data.vocabulary import Vocabulary
from mtcore.nmt.networks.architectures import save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import Tell
from mtcore.nmt.unsupervised.back_translation import BackTranslation, BackTranslator
from mtcore.nmt.unsupervised.dictionary import Dictionary, Language, induce
from mtcore.nmt.unsupervised.symptoms import TokenCounts
from mtcore.nmt.unsupervised.vectors import Text

_BACK_TRANSLATION_PACE = 0.5
_MOST_LINES = 300_000  # Of each language, so that the memory does not follow the corpus.
_SWAPPED = 0.3
_MOST_TOKENS = 32_000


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
