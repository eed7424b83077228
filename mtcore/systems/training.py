"""Making models: training one, adding one from elsewhere, and deleting one."""

import re
from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from pathlib import Path
from typing import Any

from django.db import transaction

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag
from mtcore.jobs import queue
from mtcore.models import Corpus, Job, TestSet, TrainedModel
from mtcore.nmt.data.request import Part, TrainingRequest
from mtcore.nmt.loading import crossed
from mtcore.nmt.settings import HUB_NAME, TrainingSettings
from mtcore.systems.corpora.saving import check_server_access
from mtcore.systems.translating import check_suits
from mtcore.testsets.saving import check_name, check_new_names

DIRECTIONS = ("forward", "backward", "both", "source", "target")
"""How a parallel corpus can be used. The last two take that side alone, as monolingual text."""


@dataclass(frozen=True)
class Use:
    """A corpus and how it is trained on."""

    corpus: Corpus
    direction: str = ""  # By default, the one that agrees with the model's.
    weight: float = 1.0
    span: tuple[float, float] = (0.0, 1.0)  # The stretch of the budget.
    tag: int | None = None  # A back-translation tag for all its lines, in place of a mix's own.

    def parts(self, settings: TrainingSettings) -> list[Part]:
        own = self.corpus.languages
        if len(own) == 1 and self.direction:
            raise InputError(f"{self.corpus} has one language, and so no direction.", "corpora")
        ways = {"forward": [own], "backward": [own[::-1]], "both": [own, own[::-1]]}
        ways |= {"source": [own[:1]], "target": [own[-1:]]}
        direction = self.direction or natural_direction(own, settings.languages)
        if direction not in ways:
            raise InputError(f"A direction is one of {', '.join(DIRECTIONS)}.", "corpora")
        found = [part for way in dict.fromkeys(ways[direction]) for part in self.corpus.parts(*way)]
        if self.tag is not None:
            found = [replace(part, tag=self.tag) for part in found]
        return [replace(part, weight=part.weight * self.weight, span=self.span) for part in found]


def natural_direction(corpus: Sequence[str], model: Sequence[str]) -> str:
    """The direction in which a corpus in these languages best fits a model in those."""
    if len(model) == 1:
        return "target" if corpus[-1] == model[0] else "source"
    agrees = corpus[0] == model[0] or corpus[-1] == model[1]
    return "forward" if agrees or set(corpus).isdisjoint(model) else "backward"


@dataclass(frozen=True)
class Training:
    name: str
    settings: TrainingSettings
    corpora: Sequence[Use]
    dev: Corpus | None = None
    testsets: Sequence[TestSet] = ()  # Translated at the end, or scored by a language model.
    vocabulary: TrainedModel | None = None
    parent: TrainedModel | None = None  # The model to start from.

    @property
    def uses(self) -> list[Use]:
        return list(dict.fromkeys(self.corpora))

    def request(self) -> TrainingRequest:
        return TrainingRequest(
            self.settings,
            [part for use in self.uses for part in use.parts(self.settings)],
            self.dev.files.sides(*self.settings.languages) if self.dev else None,
            rules=None,
            vocabulary=self.vocabulary.path if self.vocabulary else None,
            parent=self.parent.path if self.parent else None,
        )

    def parameters(self) -> dict[str, Any]:
        """What its job needs, in JSON."""
        return {
            "settings": asdict(self.settings),
            "corpora": [use.corpus.pk for use in self.uses],
            "uses": [[use.direction, use.weight, *use.span, use.tag] for use in self.uses],
            "dev": self.dev.pk if self.dev else None,
            "testsets": [testset.pk for testset in self.testsets],
            "vocabulary": self.vocabulary.pk if self.vocabulary else None,
        }

    @classmethod
    def restore(cls, model: TrainedModel, given: dict[str, Any]) -> "Training":
        """From `parameters`, without the test sets, which training itself does not need."""
        uses = []
        for pk, use in zip(given["corpora"], given["uses"], strict=True):
            direction, weight, start, end, tag = use
            uses.append(Use(Corpus.objects.get(pk=pk), direction, weight, (start, end), tag))
        dev = Corpus.objects.get(pk=given["dev"]) if given["dev"] else None
        lender = TrainedModel.objects.get(pk=given["vocabulary"]) if given["vocabulary"] else None
        settings = TrainingSettings(**given["settings"])
        return cls(model.name, settings, uses, dev, vocabulary=lender, parent=model.parent)


@transaction.atomic
def start_training(project: Project, training: Training) -> TrainedModel:
    settings = training.settings
    source_lang = settings.source_lang if settings.translates else ""
    model = _new_model(project, training.name, source_lang, settings.target_lang)
    _check_rows(training, model)
    request = training.request()
    request.check()
    for testset in training.testsets:
        check_suits(model, testset, "testsets", crossed(request.directions))
        if model.translates:
            check_new_names([model.name], testset, "name")
    model.corpora.set(use.corpus for use in training.uses)
    model.parent = training.parent
    queue.make(model, f"Train {model}", "train", {"model": model.pk} | training.parameters())
    return model


def _check_rows(training: Training, model: TrainedModel) -> None:
    corpora = [use.corpus for use in training.uses]
    dev = training.dev
    if not corpora:
        raise InputError("Choose a corpus.", "corpora")
    for corpus in filter(None, [*corpora, dev]):
        if corpus.project_id != model.project_id or not corpus.is_ready:
            field = "corpora" if corpus in corpora else "dev"
            raise InputError(f"{corpus} is not a cleaned corpus of this project.", field)
    if dev and not set(model.languages).issubset(dev.languages):
        raise InputError(f"{dev} is not in {' and '.join(model.language_names)}.", "dev")
    if dev in corpora:
        raise InputError(f"{dev} cannot be both trained and validated on.", "dev")
    if training.vocabulary and training.vocabulary not in vocabularies(model.project):
        raise InputError(f"{training.vocabulary} has no vocabulary to share.", "vocabulary")
    if training.parent and training.parent not in parents(model.project):
        message = f"{training.parent} has no weights that Evalsite trained, in this project."
        raise InputError(message, "parent")


def parents(project: Project) -> list[TrainedModel]:
    return [model for model in project.trained_models.all() if model.folder.weights.exists()]


def vocabularies(project: Project) -> list[TrainedModel]:
    return [model for model in project.trained_models.all() if model.folder.vocabulary.exists()]


@transaction.atomic
def add_pretrained(
    user: Any, project: Project, origin: str, source_lang: str, target_lang: str,
    name: str = "", prompt: str = "",
) -> TrainedModel:  # fmt: skip
    """`origin` is a Hugging Face name. An administrator may also name a folder, or pickles."""
    origin = origin.removeprefix("https://huggingface.co/").rstrip("/")
    if Path(origin).is_absolute():
        check_server_access(user, "origin")
        if not Path(origin).is_dir():
            raise InputError(f"{origin} is not a folder on the server.", "origin")
    elif not re.fullmatch(HUB_NAME, origin):
        raise InputError("Give the owner and the name, as in google-t5/t5-small.", "origin")
    languages = language_tag(source_lang, "source_lang"), language_tag(target_lang, "target_lang")
    name = name or Path(origin).name[:120]
    failed = project.trained_models.filter(is_ready=False, job__state=Job.State.FAILED)
    if earlier := failed.filter(name=name, origin=origin).first():  # This is the corrected try.
        delete_model(earlier)
    model = _new_model(project, name, *languages)
    model.origin, model.prompt = origin, prompt
    parameters = {"model": model.pk, "may_unpickle": user.is_superuser}
    queue.make(model, f"Fetch {origin}", "fetch-model", parameters)
    return model


def _new_model(project: Project, name: str, source: str, target: str) -> TrainedModel:
    check_name(name, "name")
    if project.trained_models.filter(name=name).exists():
        raise InputError(f"There is a model named {name} already.", "name")
    return project.trained_models.create(name=name, source_lang=source, target_lang=target)


@transaction.atomic
def delete_model(model: TrainedModel) -> None:
    """Its outputs stay, with their record of it. Its jobs go, as none could run again."""
    for other in model.project.trained_models.filter(is_ready=False).select_related("job"):
        if other.job and model.pk in (other.parent_id, other.job.parameters.get("vocabulary")):
            raise InputError(f"{other} is not finished, and needs {model}. Delete {other} first.")
    if corpus := model.project.corpora.filter(is_ready=False, derivation__model=model.pk).first():
        raise InputError(f"{corpus} is not finished, and needs {model}. Delete {corpus} first.")
    kinds = ("train", "fetch-model", "translate", "perplexity", "trial")
    model.project.jobs.filter(kind__in=kinds, parameters__model=model.pk).delete()
    model.delete()
