"""Unsupervised training as a schedule of tasks, and what has to be on disk before it starts."""

from collections.abc import Callable, Sequence

from mtcore.nmt.data.request import Part
from mtcore.nmt.data.schedule import Phase, Schedule, open_stream, word_noise
from mtcore.nmt.data.tasks import Mass, PredictTarget, Task
from mtcore.nmt.data.vocabulary import Vocabulary
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.networks.network import Network, Shape
from mtcore.nmt.networks.transfer import save_start
from mtcore.nmt.settings import TrainingSettings
from mtcore.nmt.unsupervised.aligned_start import shared_embeddings, write_glosses
from mtcore.nmt.unsupervised.back_translation import BackTranslation, BackTranslator
from mtcore.nmt.unsupervised.symptoms import TokenCounts

_BACK_TRANSLATION_PACE = 0.5


def prepare_unsupervised(
    samples: dict[str, list[str]],
    folder: ModelFolder,
    settings: TrainingSettings,
    vocabulary: Vocabulary,
    shape: Shape,
    tell: Callable[[str], None],
) -> None:
    """`samples` has lines of the source language, then of the target language."""
    TokenCounts.of(list(samples.values()), vocabulary).save(folder.work)
    if "aligned" in (settings.start or ""):
        dictionaries = write_glosses(samples, vocabulary, folder, settings.seed, tell)
        tell("Learning shared embeddings")
        table = shared_embeddings(samples, dictionaries, vocabulary, shape.width, settings.seed)
        save_start({"embedding.weight": table}, folder)


def unsupervised_schedule(
    parts: Sequence[Part],
    folder: ModelFolder,
    settings: TrainingSettings,
    vocabulary: Vocabulary,
    network: Network,
) -> Schedule:
    tags = [vocabulary.language_tag(language) for language in settings.languages]
    counts, translator = TokenCounts.load(folder.work), BackTranslator(network)
    sides = [settings.languages.index(part.corpus.languages[0]) for part in parts]
    masked: dict[Task, float] = {}
    returned: dict[Task, float] = {}
    # The phases follow one another, so they can share each corpus's stream.
    streams = [open_stream(f"encoded{n}", 1, folder, settings) for n in range(len(parts))]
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
        starts.append(
            ("Learning from word-by-word translations", _glosses(folder, settings, vocabulary))
        )
    share = settings.pretraining or 0
    phases = [Phase(n * share / len(starts), tasks, name) for n, (name, tasks) in enumerate(starts)]
    if share < 1:
        phases.append(Phase(share, returned, "Back-translating", _BACK_TRANSLATION_PACE))
    return Schedule(phases, sum(stream.lines for stream in streams), settings.seed)


def _glosses(
    folder: ModelFolder, settings: TrainingSettings, vocabulary: Vocabulary
) -> dict[Task, float]:
    spoil, tasks = word_noise(vocabulary), []
    for n, language in enumerate(settings.languages):
        stream = open_stream(f"gloss{n}", 2, folder, settings)
        tasks.append(PredictTarget(stream, vocabulary.language_tag(language), spoil=spoil))
    return dict.fromkeys(tasks, 1.0)
