"""Who may see and change what. Every view and API route gets its objects through here."""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from evalsite.accounts.models import Membership, Project, Role

M = TypeVar("M", bound=Model)


def visible(user: Any, model: type[M]) -> QuerySet[M]:
    """The rows in the user's projects.

    A model without a `project` field names the way to one in `PROJECT_PATH`.
    """
    path = "pk" if model is Project else getattr(model, "PROJECT_PATH", "project")
    projects = Membership.objects.filter(user=user).values("project")
    return model._default_manager.filter(**{f"{path}__in": projects})


def fetch(user: Any, model: type[M], pk: int, *, edit: bool = False, related: str = "") -> M:
    """One row. Outside the user's projects it does not exist; a viewer may not edit it.

    A `related` row is read in the same query, so that the two show the same moment.
    """
    rows = visible(user, model)
    if related:
        rows = rows.select_related(related)
    row = get_object_or_404(rows, pk=pk)
    if edit and not can_edit(user, project_of(row)):
        raise PermissionDenied("You can view this project, but not change it.")
    return row


def can_edit(user: Any, project: Project) -> bool:
    return Membership.objects.filter(user=user, project=project, role=Role.EDITOR).exists()


def project_of(row: Any) -> Project:
    if not isinstance(row, Project):
        for step in getattr(row, "PROJECT_PATH", "project").split("__"):
            row = getattr(row, step)
    return row
