"""Putting a model to work: on a test set, or on a sentence that someone types."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from dataclasses import asdict
from datetime import timedelta

from django.db.models import Q, QuerySet
from django.utils import timezone

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name, same_language
from mtcore.jobs import queue
from mtcore.models import Job, Output, TestSet, TrainedModel
from mtcore.nmt.loading import check_fusion, directions
from mtcore.nmt.settings import Decoding
from mtcore.testsets.assemble import unused_name
from mtcore.testsets.saving import check_new_names

Languages = tuple[str, ...]
LONGEST_TRIAL = 1000  # Characters.
_TRIALS_KEPT = timedelta(hours=1)


def request_translation(
    model: TrainedModel,
    testset: TestSet,
    decoding: Decoding,
    name: str = "",
    language_model: TrainedModel | None = None,
) -> Job:
    """In the test set's direction. A language model is fused into the search."""
    _check_usable(model)
    direction = check_suits(model, testset)
    check_translates(model, decoding)
    name = name or system_name(model, testset)
    check_new_names([name], testset, "name")
    parameters = {"model": model.pk, "testset": testset.pk, "name": name}
    fused = _fused(model, direction[-1], language_model)
    parameters |= {"decoding": asdict(decoding), "language_model": fused}
    title = f"Translate {testset} with {model}"
    url = testset.get_absolute_url()
    return queue.submit(model.project, title, "translate", parameters, result_url=url)


def request_perplexity(model: TrainedModel, testset: TestSet) -> Job:
    _check_usable(model)
    check_suits(model, testset)
    if model.translates:
        raise InputError(f"{model} is not a language model.", "model")
    parameters = {"model": model.pk, "testset": testset.pk}
    title = f"Measure perplexity on {testset} with {model}"
    url = testset.get_absolute_url()
    return queue.submit(model.project, title, "perplexity", parameters, result_url=url)


def request_trial(
    model: TrainedModel,
    text: str,
    direction: Languages = (),
    language_model: TrainedModel | None = None,
    fusion: float = Decoding.fusion,
) -> Job:
    """A job, because the web process never loads a model."""
    _check_usable(model)
    if not text.strip() or len(text) > LONGEST_TRIAL or "\0" in text:
        raise InputError(f"Type a sentence of up to {LONGEST_TRIAL:,} characters.", "text")
    direction = direction or model.languages
    if direction not in directions_of(model):
        raise InputError(f"{model} does not translate {direction_name(direction)}.", "direction")
    parameters = {
        "model": model.pk,
        "text": text,
        "direction": direction,
        "language_model": _fused(model, direction[-1], language_model),
        "fusion": Decoding(fusion=fusion).fusion,
    }
    model.project.jobs.filter(kind="trial", finished__lt=timezone.now() - _TRIALS_KEPT).delete()
    return queue.submit(model.project, f"Try {model}", "trial", parameters)


def coming_jobs(testset: TestSet) -> list[Job]:
    """The active jobs that will translate it, measure it with a model or find it in corpora."""
    kinds = ("train", "translate", "llm-translate", "llm-judge", "perplexity", "find-overlaps")
    jobs = testset.project.jobs.filter(kind__in=kinds, state__in=Job.ACTIVE).order_by("pk")
    return [job for job in jobs if testset.pk in job.testset_ids]


def directions_of(model: TrainedModel) -> list[Languages]:
    """What it can be asked for, its default first. A language model has its one language."""
    trained_here = model.translates and model.folder.weights.exists()
    return list(dict.fromkeys([model.languages, *(directions(model.path) if trained_here else [])]))


def matching(known: Iterable[Languages], testset: TestSet) -> Languages | None:
    """The direction that suits a test set. An exact tag, such as pt-BR, wins over a near one."""
    wanted = (testset.source_lang, testset.target_lang)

    def pairs(direction: Languages) -> Iterable[tuple[str, str]]:
        # From the target backwards, since a language model has only that.
        return zip(direction[::-1], wanted[::-1], strict=False)

    near = [d for d in known if all(same_language(a, b) for a, b in pairs(d))]
    return max(near, key=lambda direction: [a == b for a, b in pairs(direction)], default=None)


def suits(model: TrainedModel, testset: TestSet) -> bool:
    return matching(directions_of(model), testset) is not None


def models_for(testset: TestSet, *, translating: bool) -> list[TrainedModel]:
    models = testset.project.trained_models.all()
    return [m for m in models if m.translates == translating and m.can_run and suits(m, testset)]


def _fused(model: TrainedModel, target_lang: str, other: TrainedModel | None) -> int | None:
    if not other:
        return None
    if other.project_id != model.project_id or other.translates or not other.can_run:
        raise InputError(f"{other} is not a ready language model here.", "language_model")
    check_fusion(model.path, target_lang, other.path)
    return other.pk


def fusable(model: TrainedModel) -> list[TrainedModel]:
    """The language models that fit at least one of its directions."""
    found = []
    targets = {direction[-1] for direction in directions_of(model)}
    for other in model.project.trained_models.filter(source_lang=""):
        for target in targets:
            with suppress(InputError):
                _fused(model, target, other)
                found.append(other)
    return list(dict.fromkeys(found))


def outputs_of(model: TrainedModel) -> QuerySet[Output]:
    outputs = Output.objects.filter(testset__project=model.project)
    return outputs.filter(provenance__model_key=str(model.key))


def made_as(name: str) -> Q:
    """Outputs that a model made under this name, whatever their system is called by now."""
    return Q(system__name=name) | Q(provenance__made_as=name)


def system_name(model: TrainedModel, testset: TestSet) -> str:
    """The model's name or, if its system was renamed, the new one, where that is free."""
    latest = outputs_of(model).filter(made_as(model.name)).values_list("system__name", flat=True)
    name = latest.last() or model.name
    return model.name if testset.outputs.filter(system__name=name).exists() else name


def free_name(name: str, testset: TestSet) -> str:
    return unused_name(name, set(testset.outputs.values_list("system__name", flat=True)))


def check_suits(
    model: TrainedModel, testset: TestSet, field: str = "model", planned: Sequence[Languages] = ()
) -> Languages:
    """Returns the direction that suits. `planned` are those of a model not trained yet."""
    if testset.project_id != model.project_id:
        raise InputError(f"{testset} and {model} are in different projects.", field)
    known = list(dict.fromkeys([*directions_of(model), *planned]))
    if found := matching(known, testset):
        return found
    names = ", ".join(map(direction_name, known))
    raise InputError(f"{model} is for {names}, but {testset} is not.", field)


def direction_name(direction: Languages, between: str = " to ") -> str:
    return between.join(map(language_name, direction))


def check_translates(model: TrainedModel, decoding: Decoding, field: str = "model") -> None:
    if not model.translates:
        raise InputError(f"{model} is a language model, which cannot translate.", field)
    if decoding.temperature and not model.folder.weights.exists():
        raise InputError("Only models trained by Evalsite can be sampled.", "temperature")


def _check_usable(model: TrainedModel) -> None:
    if not model.can_run:
        raise InputError(f"{model} is not ready yet.", "model")
