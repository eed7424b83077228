"""Starting a study, and moving it on.

A study has no process of its own. Its rows say how far it is, and whoever calls `advance` starts
its next step: a worker every few seconds, or `evalsite study`. So a kill loses nothing that the
step's own job has saved. Starting a step only queues that job, so `advance` is brief.
"""

import hashlib
import json
import logging
from pathlib import Path

from django.db import Error, transaction
from django.utils import timezone

from campaigns.models import Product, Study, StudyStep
from campaigns.studies.actions import begin
from campaigns.studies.checks import check_recipe
from campaigns.studies.inputs import fingerprints
from campaigns.studies.recipes.keys import mistake
from campaigns.studies.recipes.kinds import PATHS, PRODUCTS
from campaigns.studies.recipes.recipe import Recipe, Step, read_recipe
from campaigns.studies.shipped import recipes_folder
from evalsite.common import pool
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from mtcore.jobs import queue
from mtcore.models import Job, Output
from mtcore.systems.translating import made_as

_DIGEST_VERSION = 1
_OPEN = [state for state in Job.State if state != Job.State.DONE]
_log = logging.getLogger(__name__)


def checked_recipe(draft: Study, may_name_paths: bool) -> Recipe:
    """`draft` need not be saved. Raises `Mistakes`."""
    folder = Path(draft.folder) if draft.folder else recipes_folder()
    recipe = pool.run(read_recipe, draft.recipe, draft.changes, folder, size=0)
    _check_name(draft, recipe.name)
    plans = any(step.kind == "campaign" for step in recipe.steps.values())
    pool.run(check_recipe, recipe, draft.project, may_name_paths, size=pool.LARGE if plans else 0)
    return recipe


def _check_name(study: Study, name: str) -> None:
    if study.project.studies.filter(name=name).exclude(pk=study.pk).exists():
        raise mistake("name", "There is a study of this name. Edit that, or choose another name.")


def start(study: Study, may_name_paths: bool) -> Study:
    """Saves a new study, or one whose recipe may have changed, and starts what is not done yet."""
    recipe = checked_recipe(study, may_name_paths)
    by_step = pool.run(fingerprints, study.project, recipe, size=0)
    steps = [
        StudyStep(study=study, **vars(step), fingerprint=by_step[name])
        for name, step in recipe.steps.items()
    ]
    with transaction.atomic():
        _check_name(study, recipe.name)  # The other half of a double click may have taken it.
        study.name, study.about, study.is_active = recipe.name, recipe.about, True
        study.by_administrator = may_name_paths
        study.save()
        earlier = list(Product.objects.filter(steps__study=study, finished=None))
        study.steps.all().delete()
        StudyStep.objects.bulk_create(steps)
        advance(study)
        for product in earlier:
            if product.job and not product.steps.exists():
                queue.cancel(product.job)
    return study


@transaction.atomic
def resume(study: Study) -> None:
    """Continues with the steps as they are. It reads no recipe, so it needs no right to paths."""
    Study.objects.filter(pk=study.pk).update(is_active=True)
    study.steps.filter(product__finished=None).update(product=None, refusal="")
    advance(study)


@transaction.atomic
def stop(study: Study) -> None:
    Study.objects.filter(pk=study.pk).update(is_active=False)
    for step in study.listed_steps():
        if step.job:
            queue.cancel(step.job)


@transaction.atomic
def delete(study: Study) -> None:
    """What it made stays in the project."""
    stop(study)
    study.delete()
    forget_answers(study.project_id)


def advance_all() -> None:
    busy = Study.objects.filter(steps__product__finished=None, steps__product__job__state__in=_OPEN)
    for study in Study.objects.filter(is_active=True).exclude(pk__in=busy):
        advance(study)


@transaction.atomic
def advance(study: Study) -> StudyStep | None:
    """Returns the step that it now waits for or is stuck at, if there is one.

    Steps run one at a time, so that none takes the machine from another's budget in minutes.
    """
    if not Study.objects.select_for_update().filter(pk=study.pk, is_active=True).first():
        return None
    steps = study.steps_by_name()
    current = None
    for step in steps.values():
        _settle(step)
        is_ready = all(steps[name].is_finished for name in _planned(step).inputs)
        if is_ready and not (step.product or step.refusal):
            _take_up(step, steps, may_begin=not current)
        if not (current or step.is_finished):
            current = step
    if not current or current.refusal:
        Study.objects.filter(pk=study.pk).update(is_active=False)
    return current


def _planned(step: StudyStep) -> Step:
    return Step(step.kind, step.name, step.values)


def _settle(step: StudyStep) -> None:
    """Notes that a step's job has ended well, or forgets work whose job is gone."""
    if not (product := step.product) or product.finished:
        return
    job = product.job
    if job and step.kind == "translate":
        # The output may be there although a kill kept the job from ending.
        outputs = Output.objects.filter(testset=job.parameters["testset"]).defer("texts")
        model = step.study.project.trained_models.filter(pk=job.parameters["model"]).first()
        own = outputs.filter(provenance__model_key=str(model.key) if model else "")
        product.output = own.filter(made_as(job.parameters["name"])).first()
    if job and (product.output or job.state == Job.State.DONE):
        product.finished = job.finished or timezone.now()
        product.save()
    if not job or (product.finished and not product.row):
        Product.objects.filter(pk=product.pk).delete()
        step.product = None


def _take_up(step: StudyStep, steps: dict[str, StudyStep], may_begin: bool) -> None:
    """Reuses finished work with the step's digest, or else resumes or begins that work."""
    digest = _digest(step, steps)
    step.product = Product.objects.filter(project=step.study.project, digest=digest).first()
    if step.product and step.kind == "score" and not step.product.reference_id:
        step.product.delete()  # Its reference was deleted, and so were its scores.
        step.product = None
    _settle(step)
    step.is_reused = step.is_finished
    if not (may_begin or step.is_finished):
        step.product = None
        return
    if step.product and step.job and not step.product.row and not step.job.is_active:
        step.product.delete()  # It has nothing to resume, and its name may have been taken since.
        step.product = None
    if step.job:
        queue.retry(step.job)
        step.job.refresh_from_db()
    elif not step.product:
        _begin(step, steps, digest)
    step.save()


def _begin(step: StudyStep, steps: dict[str, StudyStep], digest: str) -> None:
    planned = _planned(step)
    given = planned.mapped(lambda role, value, at: steps[value].made if role in PRODUCTS else value)
    try:
        with transaction.atomic():
            product = begin(step.study, planned, given, step.fingerprint)
            product.project, product.digest = step.study.project, digest
            product.finished = None if product.job else timezone.now()
            product.save()
        step.product = product
    except InputError as error:
        step.refusal = str(error)
    except Error:
        raise
    except Exception as error:  # Otherwise a worker would retry it every few seconds, unseen.
        _log.exception("%s of the study %s could not start.", step.key, step.study_id)
        step.refusal = f"{type(error).__name__}: {error}"


def _digest(step: StudyStep, steps: dict[str, StudyStep]) -> str:
    """An input counts by what it made: a model that was trained anew is another model."""

    def identity(role: str, value: str, at: str) -> object:
        if role in PRODUCTS:
            return steps[value].product_id
        return None if role in PATHS else value

    values = _planned(step).essence.mapped(identity)
    essence = [_DIGEST_VERSION, step.kind, values, step.fingerprint]
    return hashlib.sha256(json.dumps(essence, sort_keys=True).encode()).hexdigest()
