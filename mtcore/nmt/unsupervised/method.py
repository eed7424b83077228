"""Unsupervised training as a schedule of tasks, and what has to be on disk before it starts."""

from collections.abc import Sequence

from mtcore.nmt.data.request import Part
from mtcore.nmt.data.schedule import Phase, Schedule, Setup, word_noise
from mtcore.nmt.data.tasks import Mass, PredictTarget, Task
from mtcore.nmt.networks.architectures import save_tensors
from mtcore.nmt.networks.network import Network
from mtcore.nmt.progress import Tell
from mtcore.nmt.unsupervised.aligned_start import Samples, align_languages
from mtcore.nmt.unsupervised.back_translation import BackTranslation, BackTranslator
from mtcore.nmt.unsupervised.symptoms import TokenCounts

_BACK_TRANSLATION_PACE = 0.5


def prepare_unsupervised(samples: Samples, setup: Setup, width: int, tell: Tell) -> None:
    TokenCounts.of(list(samples.values()), setup.vocabulary).save(setup.folder.work)
    if "aligned" in (setup.settings.start or ""):
        embeddings = align_languages(samples, setup, width, tell)
        save_tensors(setup.folder.start, {"embedding.weight": embeddings}, {})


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
        starts.append(("Learning from word-by-word translations", _glosses(setup, tags)))
    share = settings.pretraining or 0
    phases = [Phase(n * share / len(starts), tasks, name) for n, (name, tasks) in enumerate(starts)]
    if share < 1:
        phases.append(Phase(share, returned, "Back-translating", _BACK_TRANSLATION_PACE))
    return Schedule(phases, sum(stream.lines for stream in streams), settings.seed)


def _glosses(setup: Setup, tags: list[int]) -> dict[Task, float]:
    spoil = word_noise(setup.vocabulary)
    streams = [setup.stream(f"gloss{n}", 2) for n in range(len(tags))]
    return {PredictTarget(s, tag, spoil=spoil): 1.0 for s, tag in zip(streams, tags, strict=True)}
