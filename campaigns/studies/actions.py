"""Starting each kind of step, through the services that the site's own forms call.

This runs inside a transaction, so whatever grows with the data is left to a job.
"""

from collections.abc import Callable
from pathlib import Path
from types import SimpleNamespace
from typing import Any

from django.db.models import QuerySet

from campaigns.models import Product, Study
from campaigns.studies.inputs import existing, existing_output
from campaigns.studies.recipes.keys import Values
from campaigns.studies.recipes.recipe import Step
from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.metrics import metrics_named
from mtcore.models import Corpus, TrainedModel
from mtcore.nmt.folder import ModelFolder
from mtcore.nmt.settings import CleaningRules, Decoding, TrainingSettings, settings_from
from mtcore.scoring.metric_models import checked_models
from mtcore.scoring.scores import check_computable
from mtcore.systems.corpora import synthetic
from mtcore.systems.corpora.saving import Side, add_corpus
from mtcore.systems.training import Training, Use, add_pretrained, start_training
from mtcore.systems.translating import request_translation
from mtcore.testsets.assemble import unused_name

_ADMINISTRATOR = SimpleNamespace(is_superuser=True)  # Who may name paths was checked at the start.
_RESEARCHER = SimpleNamespace(is_superuser=False)
POS_TER = ("pos-ter-source", "pos-ter-reference")
LANGUAGE_MODELS = ("natural_lm", "translated_lm")
# The arguments of these services have the names of their steps' keys.
_DERIVING: dict[str, Callable[..., Corpus]] = {
    "split": synthetic.split_randomly,
    "select": synthetic.select_by_delta_p,
    "mix": synthetic.mix,
}


def begin(study: Study, step: Step, given: Values, fingerprint: str) -> Product:
    """`given` is the step's values, with what other steps made in place of their names."""
    project = study.project
    if row := existing(project, step, fingerprint):
        return Product(**{step.makes: row})
    if step.kind == "output" and "existing" in given:
        return Product(output=existing_output(given["testset"], step, fingerprint))
    if step.makes == "corpus":
        corpus = _corpus(project, step.kind, _unused(step.title, project.corpora.all()), given)
        return Product(job=corpus.job, corpus=corpus)
    if step.makes == "model":
        model = _model(study, step.kind, _unused(step.title, project.trained_models.all()), given)
        return Product(job=model.job, model=model)
    return _OTHERS[step.kind](project, step, given)


def _corpus(project: Project, kind: str, name: str, given: Values) -> Corpus:
    if kind == "prepare":
        named = zip(("source", "target"), given["languages"], given["files"], strict=False)
        sides = [Side(field, language, None, path) for field, language, path in named]
        rules = settings_from(CleaningRules, given)
        return add_corpus(_ADMINISTRATOR, project, name, sides, rules, given.get("encoding", ""))
    if kind == "sample":
        lines = given.get("lines", given["corpus"].lines)
        return synthetic.subset(name, given["corpus"], lines, **_pick(given, "seed", "language"))
    if kind == "back-translate":
        return synthetic.back_translate(
            name,
            given["corpus"],
            given["model"],
            settings_from(Decoding, given),
            language=given.get("source_lang", ""),
            into=given.get("target_lang", ""),
            monolingual=given.get("monolingual", False),
        )
    return _DERIVING[kind](name, **{key: value for key, value in given.items() if key != "title"})


def _model(study: Study, kind: str, name: str, given: Values) -> TrainedModel:
    project = study.project
    if kind == "train":
        return start_training(project, training_of(name, given))
    origin = given.get("folder") or given["pretrained"]
    if "folder" in given and (own := settings_in(Path(origin))):
        source_lang = own.source_lang if own.translates else ""
        model = project.trained_models.create(
            name=name, origin=origin, source_lang=source_lang, target_lang=own.target_lang
        )
        queue.make(model, f"Copy {name}", "fetch-model", {"model": model.pk})
        return model
    options = _pick(given, "source_lang", "target_lang", "prompt")
    user = _ADMINISTRATOR if "folder" in given or study.by_administrator else _RESEARCHER
    return add_pretrained(user, project, origin, name=name, **options)


def settings_in(folder: Path) -> TrainingSettings | None:
    """How the model was trained, if Evalsite trained it."""
    model = ModelFolder(folder)
    about = model.read() if model.description.exists() else {}
    return TrainingSettings(**about["settings"]) if "settings" in about else None


def training_of(name: str, given: Values) -> Training:
    uses = [Use(**use | {"span": tuple(use.get("span", (0.0, 1.0)))}) for use in given["corpora"]]
    others = _pick(given, "dev", "vocabulary", "parent")
    return Training(name, settings_from(TrainingSettings, given), uses, **others)


def _testset(project: Project, step: Step, given: Values) -> Product:
    name = _unused(step.title, project.testsets.all())
    parameters = {"name": name, "key": step.key, "values": given}
    return Product(job=queue.submit(project, f"Add {name}", "study-testset", parameters))


def _translate(project: Project, step: Step, given: Values) -> Product:
    testset = given["testset"]
    decoding = settings_from(Decoding, given)
    name = _unused(step.title, testset.outputs.all(), "system__name")
    fused = given.get("language_model")
    return Product(job=request_translation(given["model"], testset, decoding, name, fused))


def _output(project: Project, step: Step, given: Values) -> Product:
    testset = given["testset"]
    name = _unused(step.title, testset.outputs.all(), "system__name")
    parameters = {"name": name, "testset": testset.pk, "values": _pick(given, "file", "encoding")}
    return Product(job=queue.submit(project, f"Add {name}", "study-output", parameters))


def _score(project: Project, step: Step, given: Values) -> Product:
    testset = given["testset"]
    if not (reference := testset.listed_outputs().filter(is_reference=True).first()):
        raise InputError(f"{testset} has no reference any more. Add one to it.")
    chosen = metrics_named(keys := metrics_for(given))
    for metric in chosen:
        check_computable(metric, testset)
    parameters = {
        "testset": testset.pk,
        "metrics": keys,
        "models": checked_models(given.get("models", {}), keys, by_administrator=True),
        "outputs": [output.pk for output in given["systems"]],
        "language_models": [model.pk for model in _pick(given, *LANGUAGE_MODELS).values()],
    }
    title, url = f"Score {testset}: {step.title}", testset.get_absolute_url()
    kind = "study-score-with-model" if any(m.uses_device for m in chosen) else "study-score"
    job = queue.submit(project, title, kind, parameters, result_url=url)
    return Product(testset=testset, reference=reference, job=job)


def metrics_for(given: Values) -> list[str]:
    style = POS_TER if "pos-ter" in given["tables"] else ()
    return list(dict.fromkeys(["bleu", *given.get("metrics", ()), *style]))


def _campaign(project: Project, step: Step, given: Values) -> Product:
    values = step.values | {"systems": [output.pk for output in given["systems"]]}
    if "baseline" in given:
        values["baseline"] = given["baseline"].pk
    parameters = {"name": step.title, "testset": given["testset"].pk, "values": values}
    return Product(job=queue.submit(project, f"Plan {step.title}", "study-campaign", parameters))


def _pick(given: Values, *keys: str) -> dict[str, Any]:
    return {key: given[key] for key in keys if key in given}


def _unused(title: str, rows: QuerySet[Any], field: str = "name") -> str:
    """A free name. What the step made earlier is kept, since people may have rated it."""
    return unused_name(title, set(rows.values_list(field, flat=True)))


_OTHERS = {
    "testset": _testset,
    "translate": _translate,
    "output": _output,
    "score": _score,
    "campaign": _campaign,
}
