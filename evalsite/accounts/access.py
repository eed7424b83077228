"""Who may see and change what. Every view and API route gets its objects through here.

Editors read and change, and viewers read. Coordinators must learn no results and no system's name,
so they get a row only from a route that says `coordinators=True`.
"""

from typing import Any, TypeVar

from django.core.exceptions import PermissionDenied
from django.db.models import Model, QuerySet
from django.shortcuts import get_object_or_404

from evalsite.accounts.models import Membership, Project, Role

M = TypeVar("M", bound=Model)


def visible(user: Any, model: type[M], *, coordinators: bool = False) -> QuerySet[M]:
    """The rows in the user's projects.

    A model without a `project` field names the way to one in `PROJECT_PATH`.
    """
    path = "pk" if model is Project else getattr(model, "PROJECT_PATH", "project")
    memberships = Membership.objects.filter(user=user)
    if not coordinators:
        memberships = memberships.exclude(role=Role.COORDINATOR)
    return model._default_manager.filter(**{f"{path}__in": memberships.values("project")})


def fetch(
    user: Any,
    model: type[M],
    pk: int,
    *,
    edit: bool = False,
    coordinators: bool = False,
    related: str = "",
) -> M:
    """One row. Outside the user's projects it does not exist; inside, their role decides.

    With `coordinators`, they may do here what an editor may. A `related` row is read in the same
    query, so that the two show the same moment.
    """
    rows = visible(user, model, coordinators=True)
    if related:
        rows = rows.select_related(related)
    row = get_object_or_404(rows, pk=pk)
    role = role_in(user, project_of(row))
    if role == Role.COORDINATOR and not coordinators:
        raise PermissionDenied(
            "As this project’s coordinator, you look after its raters, their links and their"
            " workload. Results, systems and settings are kept from you. Ask one of its editors."
        )
    if role is None or (edit and role == Role.VIEWER):
        raise PermissionDenied("You can view this project, but not change it.")
    return row


def require_administrator(user: Any) -> None:
    if not user.is_superuser:
        raise PermissionDenied("Only the site’s administrators can see this.")


def role_in(user: Any, project: Project) -> str | None:
    memberships = Membership.objects.filter(user=user, user__is_active=True, project=project)
    return memberships.values_list("role", flat=True).first()


def rights(user: Any, project: Project) -> dict[str, bool]:
    """What a page may offer this user. Every template of a project has these names."""
    role = role_in(user, project)
    return {
        "can_edit": role == Role.EDITOR,
        "can_coordinate": role in (Role.EDITOR, Role.COORDINATOR),
        "can_see_results": role in (Role.EDITOR, Role.VIEWER),
    }


def project_of(row: Any) -> Project:
    if not isinstance(row, Project):
        for step in getattr(row, "PROJECT_PATH", "project").split("__"):
            row = getattr(row, step)
    return row
