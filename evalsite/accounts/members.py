"""The page on which editors invite members and change their roles."""

from typing import cast

from django.contrib import messages
from django.db import transaction
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.http import require_POST

from evalsite.accounts import projects
from evalsite.accounts.access import fetch, role_in
from evalsite.accounts.forms import RoleForm
from evalsite.accounts.models import Invitation, Membership, Project, Role, User
from evalsite.accounts.pages import acts_on, show
from evalsite.common.forms import errors_as_messages


def members(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=request.method == "POST")
    form = RoleForm(request.POST or None)
    if form.is_valid():
        with transaction.atomic():
            _hold_as_editor(request, project)
            projects.invite(project, form.cleaned_data["role"], cast(User, request.user))
        return redirect("members", pk)
    invitations = projects.open_invitations().filter(project=project).select_related("made_by")
    context = {
        "form": form,
        "roles": Role.values,
        "memberships": project.memberships.select_related("user").order_by("pk"),
        "invitations": invitations.order_by("-pk"),
    }
    return show(request, "evalsite/accounts/members.html", project, **context)


@require_POST
def change_member(request: HttpRequest, pk: int) -> HttpResponse:
    membership = fetch(request.user, Membership, pk, edit=True)
    project, role = membership.project, request.POST.get("role")
    if role in Role.values or role == "none":
        with errors_as_messages(request), transaction.atomic():
            _hold_as_editor(request, project)
            ended = projects.change_role(membership, None if role == "none" else role)
            messages.success(request, _changed(membership, role, ended))
    own_role = role_in(request.user, project)
    if own_role is None:
        return redirect("projects")
    return redirect(project) if own_role == Role.COORDINATOR else redirect("members", project.pk)


@acts_on(Invitation, lambda invitation: redirect("members", invitation.project_id))
def withdraw_invitation(request: HttpRequest, invitation: Invitation) -> None:
    projects.withdraw(invitation)
    messages.success(request, "The invitation is withdrawn.")


def _hold_as_editor(request: HttpRequest, project: Project) -> None:
    """Asks again under the lock, so that an editor who is being removed leaves no way back in."""
    projects.lock_members(project.pk)
    fetch(request.user, Project, project.pk, edit=True)


def _changed(membership: Membership, role: str, ended: int) -> str:
    name = membership.user.username
    said = f"{name} is no longer a member." if role == "none" else f"{name}’s role is now {role}."
    if ended:
        said += " The open invitations that they could have copied have ended."
    return said
