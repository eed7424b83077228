"""Long writes and deletions that nobody sees half done, whenever their process is killed.

Everything is reached through a project's members, so rows in a project without any are out of
sight. New rows are written into such a hidden project in short steps, and one last step moves them
to their own. Rows to be deleted are first moved into one. Whatever stays there is deleted, by its
writer or, after a kill, by a worker.
"""

import json
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager, suppress
from typing import Any, TypeVar

from django.conf import settings
from django.db import DatabaseError, models
from django.db.models.functions import Cast

from evalsite.accounts.models import Project
from evalsite.common.errors import InputError
from evalsite.common.scratch import remove_abandoned, scratch_folder
from evalsite.common.transactions import write_step
from mtcore.models.media import MediaFile
from mtcore.models.texts import HiddenProject, System, TestSet

T = TypeVar("T")

_STEP_SECONDS = 0.01
_MOST_ROWS_IN_A_STEP = 900


@contextmanager
def staging() -> Iterator[Project]:
    """A hidden project, which is deleted after the block with whatever it still holds."""
    with scratch_folder() as folder:
        with write_step():
            stage = Project.objects.create()
            HiddenProject.objects.create(project=stage, writer=folder.name)
        try:
            yield stage
        finally:
            with suppress(DatabaseError):  # Then it is left to a worker.
                _remove(stage.pk)


@contextmanager
def publishing(stage: Project, project: Project, *testsets: TestSet | None) -> Iterator[None]:
    """The step that moves rows from the stage into a project, or into some of its test sets."""
    needed: list[tuple[object, models.QuerySet[Any]]] = [
        (project, HiddenProject.objects.filter(pk=stage.pk, writer=stage.hidden.writer)),
        (
            project,
            Project.objects.filter(pk=project.pk).exclude(pk__in=HiddenProject.objects.all()),
        ),
        *((testset, project.testsets.filter(pk=testset.pk)) for testset in testsets if testset),
    ]
    with write_step():
        for name, rows in needed:
            if not rows.select_for_update(no_key=True).first():
                raise InputError(f"{name} was deleted meanwhile, so nothing was saved.")
        yield


def remove_hidden(project: int) -> None:
    """Delete a hidden project, unless a living process is writing or deleting it."""
    mark = HiddenProject.objects.filter(pk=project)
    writer = mark.values_list("writer", flat=True).first()
    remove_abandoned(settings.HOME)
    if writer and (settings.HOME / writer).exists():
        return
    with scratch_folder() as folder:
        if mark.filter(writer=writer).update(writer=folder.name):
            _remove(project)


def in_steps(rows: Sequence[T], write: Callable[[Sequence[T]], object]) -> None:
    """Write or delete some rows in each step: as many as fit, since they differ much in size."""
    start, count = 0, 1
    while some := rows[start : start + count]:
        with write_step():
            began = time.thread_time()  # Unlike the clock, it ignores how busy the machine is.
            write(some)
            seconds = max(time.thread_time() - began, _STEP_SECONDS / 4)
        start += count
        count = min(max(round(count * _STEP_SECONDS / seconds), 1), _MOST_ROWS_IN_A_STEP)


def encoded(value: object) -> Cast:
    """The value for a JSON field, encoded now. Django would do it while it holds the lock."""
    return Cast(models.Value(json.dumps(value)), models.JSONField())


def remove_unused_media() -> None:
    """A hidden project's files may be waiting for their uses to be written."""
    unused = MediaFile.objects.filter(uses=None, project__hidden=None).values_list("pk", flat=True)
    in_steps(list(unused), lambda some: MediaFile.objects.filter(pk__in=some).delete())


def _remove(project: int) -> None:
    # The project goes last, so that a worker still finds its mark if this is cut short.
    _delete(TestSet, "project", project)
    System.objects.filter(outputs=None).delete()
    remove_unused_media()
    _delete(Project, "pk", project)


def _delete(model: type[models.Model], path: str, project: int) -> None:
    """Delete the rows that `path` leads from to the project, after those that depend on them."""
    rows = model._base_manager.filter(**{path: project})
    if model is HiddenProject or not rows.exists():  # The mark goes last, with its project.
        return
    for relation in model._meta.get_fields(include_hidden=True):
        if isinstance(relation, models.ManyToOneRel) and relation.on_delete is not models.SET_NULL:
            _delete(relation.field.model, f"{relation.field.name}__{path}", project)
    ids = list(rows.order_by().values_list("pk", flat=True))
    in_steps(ids, lambda some: model._base_manager.filter(pk__in=some).delete())
