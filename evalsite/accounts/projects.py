"""Projects, their members and invitations."""

from datetime import timedelta

from django.db import transaction
from django.utils import timezone

from evalsite.accounts.models import Invitation, Membership, Project, Role, User
from evalsite.common.errors import InputError

INVITATION_LIFETIME = timedelta(days=14)
COMMAND_LINE = "command line"  # Nobody can take this name: a user's has no space.


def share_demo_with_administrators() -> None:
    for project in Project.objects.filter(is_demo=True):
        for user in User.objects.filter(is_superuser=True):
            project.memberships.get_or_create(user=user, defaults={"role": Role.EDITOR})


@transaction.atomic
def create_project(user: User, name: str) -> Project:
    project = Project.objects.create(name=name)
    project.memberships.create(user=user, role=Role.EDITOR)
    return project


@transaction.atomic
def own_project(user: User) -> Project:
    project, created = Project.objects.get_or_create(
        default_for=user, defaults={"name": f"{user.username[:100]}’s project"}
    )
    if created:
        project.memberships.create(user=user, role=Role.EDITOR)
    return project


@transaction.atomic
def command_line_project() -> Project:
    """Where a command keeps its work unless told otherwise. The administrators are its editors."""
    nobody, _ = User.objects.get_or_create(username=COMMAND_LINE, defaults={"is_active": False})
    project, _ = Project.objects.get_or_create(
        default_for=nobody, defaults={"name": "Command line"}
    )
    for user in User.objects.filter(is_superuser=True):
        project.memberships.get_or_create(user=user, defaults={"role": Role.EDITOR})
    return project


def invite(project: Project, role: str) -> Invitation:
    return project.invitations.create(role=role, expires=timezone.now() + INVITATION_LIFETIME)


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    if not Invitation.objects.filter(pk=invitation.pk).delete()[0]:
        raise InputError("This invitation has been used. Ask for a new one.")
    membership, _ = invitation.project.memberships.get_or_create(
        user=user, defaults={"role": invitation.role}
    )
    if invitation.role == Role.EDITOR:
        change_role(membership, Role.EDITOR)


@transaction.atomic
def change_role(membership: Membership, role: str | None) -> None:
    """Give a member another role, or remove them with `None`."""
    project = membership.project
    other_editors = project.memberships.filter(role=Role.EDITOR).exclude(pk=membership.pk)
    if role != Role.EDITOR and not other_editors.exists():
        raise InputError("A project needs an editor. Make someone else one first.")
    if role != Role.EDITOR:
        Project.objects.filter(pk=project.pk, default_for=membership.user).update(default_for=None)
    if role is None:
        membership.delete()
    else:
        membership.role = role
        membership.save()
