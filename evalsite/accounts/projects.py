"""Projects, their members and invitations."""

from datetime import timedelta

from django.db import transaction
from django.db.models import QuerySet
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


def invite(project: Project, role: str, made_by: User | None = None) -> Invitation:
    expires = timezone.now() + INVITATION_LIFETIME
    return project.invitations.create(role=role, made_by=made_by, expires=expires)


def open_invitations() -> QuerySet[Invitation]:
    return Invitation.objects.filter(is_ended=False, expires__gt=timezone.now())


def lock_members(project_id: int) -> None:
    """Until the transaction ends, nobody else changes this project's members or invitations."""
    Project.objects.select_for_update(no_key=True).filter(pk=project_id).first()


@transaction.atomic
def accept(invitation: Invitation, user: User) -> None:
    """A member takes the invitation's role, unless they are an editor."""
    lock_members(invitation.project_id)
    if invitation.project.memberships.filter(user=user, role=Role.EDITOR).exists():
        raise InputError(
            "You are an editor of this project. The invitation stays open for another."
        )
    if not open_invitations().filter(pk=invitation.pk).update(is_ended=True, accepted_by=user):
        raise InputError("This invitation has been used or withdrawn. Ask for a new one.")
    membership, _ = invitation.project.memberships.get_or_create(
        user=user, defaults={"role": invitation.role}
    )
    change_role(membership, invitation.role)


def withdraw(invitation: Invitation) -> None:
    if not Invitation.objects.filter(pk=invitation.pk, accepted_by=None).update(is_ended=True):
        invitation.refresh_from_db()
        raise InputError(
            f"{invitation.accepted_by} has accepted this invitation meanwhile. If they should not"
            " be a member, remove them."
        )


@transaction.atomic
def change_role(membership: Membership, role: str | None) -> int:
    """Give a member another role, or remove them with `None`. Counts the invitations that end."""
    lock_members(membership.project_id)
    member = Membership.objects.filter(pk=membership.pk).first()
    if member is None or member.role == role:
        return 0
    if member.role == Role.EDITOR:
        if _is_only_editor(member):
            raise InputError("A project needs an editor. Make someone else one first.")
        Project.objects.filter(pk=member.project_id, default_for=member.user).update(
            default_for=None
        )
    ended = 0 if role == Role.EDITOR else _end_invitations(member)
    if role is None:
        member.delete()
    else:
        member.role = role
        member.save()
    return ended


@transaction.atomic
def disable(user: User) -> int:
    """Ends their sessions, tokens and invitations. Counts the projects that only they edit.

    Those do not prevent it, as an account that was broken into has to be shut at once.
    """
    for project_id in user.memberships.order_by("project").values_list("project", flat=True):
        lock_members(project_id)
    User.objects.filter(pk=user.pk).update(is_active=False)
    for member in user.memberships.all():
        _end_invitations(member)
    return sum(map(_is_only_editor, user.memberships.filter(role=Role.EDITOR)))


def _is_only_editor(member: Membership) -> bool:
    editors = member.project.memberships.filter(role=Role.EDITOR, user__is_active=True)
    return not editors.exclude(pk=member.pk).exists()


def _end_invitations(member: Membership) -> int:
    """Those that this member could use to come back.

    An editor sees every open link. Anyone else may have been an editor before makers were stored.
    """
    invitations = open_invitations().filter(project=member.project_id)
    if member.role != Role.EDITOR:
        invitations = invitations.filter(made_by=None)
    return invitations.update(is_ended=True)
