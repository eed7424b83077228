"""Which task each update draws. A method of training is a list of phases, each a mix of tasks."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from mtcore.nmt.data.encoded import Stream
from mtcore.nmt.data.request import Part
from mtcore.nmt.data.tasks import PredictTarget, Task
from mtcore.nmt.data.vocabulary import Vocabulary, back_translation_tag
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import TrainingSettings


@dataclass(frozen=True)
class Phase:
    start: float  # As a share of the budget.
    weights: dict[Task, float]
    name: str = "Training"
    pace: float = 1.0  # Multiplies the learning rate.


class Schedule:
    def __init__(self, phases: Sequence[Phase], lines: int, seed: int) -> None:
        """`lines` make an epoch."""
        self.phases, self.lines, self._seed = phases, lines, seed
        self.tasks = list(dict.fromkeys(task for phase in phases for task in phase.weights))

    def phase_at(self, share: float) -> Phase:
        return next(phase for phase in reversed(self.phases) if phase.start <= share)

    def task_at(self, step: int, share: float) -> Task:
        tasks = self.phase_at(share).weights
        weights, random = np.array(list(tasks.values())), np.random.default_rng([self._seed, step])
        return list(tasks)[random.choice(len(weights), p=weights / weights.sum())]


@dataclass(frozen=True)
class Setup:
    """What preparation settles for a run."""

    folder: ModelFolder
    settings: TrainingSettings
    vocabulary: Vocabulary

    def stream(self, name: str, sides: int) -> Stream:
        tokens = self.settings.batch_tokens or 0
        return Stream(self.folder.work / name, sides, tokens, self.settings.seed)


def schedule_of_parts(parts: Sequence[Part], setup: Setup) -> Schedule:
    """Supervised training and language modelling: a task for each part, in the part's own phase."""
    settings, vocabulary = setup.settings, setup.vocabulary
    tags_source, resplit = setup.folder.read()["tags_source"], settings.subword_sampling
    halves = vocabulary.halves() if resplit else None
    tasks: list[tuple[Part, Task]] = []
    for n, part in enumerate(parts):
        stream = setup.stream(f"encoded{n}", len(part.corpus.languages))
        tag = vocabulary.language_tag(part.corpus.languages[-1])
        tags = [tag] if tags_source else []
        if part.tag is not None:
            tags.append(back_translation_tag(part.tag))
        starts = vocabulary.starts_word() if settings.translates and not part.is_parallel else None
        tasks.append((part, PredictTarget(stream, tag, tags, starts, halves, resplit)))
    phases = []
    for start, end in pairwise(sorted({edge for part in parts for edge in part.span})):
        now = {task: part for part, task in tasks if part.span[0] <= start and end <= part.span[1]}
        shares = mix([(part, task.stream.lines) for task, part in now.items()], settings)
        phases.append(Phase(start, dict(zip(now, shares, strict=True))))
    return Schedule(phases, sum(task.stream.lines for _, task in tasks), settings.seed)


def mix(parts: Sequence[tuple[Part, int]], settings: TrainingSettings) -> list[float]:
    """Each part's share of the updates, from its number of lines.

    Directions are drawn by their size to the power 1/temperature (Arivazhagan et al., 2019), and
    the parts of one direction by their size.
    """
    sizes: Counter[tuple[str, ...]] = Counter()
    for part, lines in parts:
        sizes[part.corpus.languages] += lines
    power = 1 / settings.corpus_temperature - 1
    drawn = np.array([n * p.weight * sizes[p.corpus.languages] ** power for p, n in parts])
    parallel = np.array([part.is_parallel for part, _ in parts])
    if parallel.any() and not parallel.all():
        drawn[parallel] *= (1 - settings.denoising) / drawn[parallel].sum()
        drawn[~parallel] *= settings.denoising / drawn[~parallel].sum()
    return (drawn / drawn.sum()).tolist()
