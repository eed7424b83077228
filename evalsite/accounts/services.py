import hashlib
from datetime import timedelta

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils import timezone
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from evalsite.accounts.models import (
    ApiToken,
    Invitation,
    Membership,
    Project,
    Role,
    User,
    new_secret,
)
from evalsite.common.errors import InputError

INVITATION_LIFETIME = timedelta(days=14)
_COMMAND_LINE = "command line"  # Nobody can take this name: a user's has no space.


def setup_key() -> str | None:
    """The secret in the first researcher's link. There is none once the site has its admin."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("setup", "first researcher", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def make_administrator(user: User) -> None:
    user.is_superuser = True
    user.save()
    share_demo_with_administrators()
    if Project.objects.filter(default_for__username=_COMMAND_LINE).exists():
        command_line_project()


def share_demo_with_administrators() -> None:
    for project in Project.objects.filter(is_demo=True):
        for user in User.objects.filter(is_superuser=True):
            project.memberships.get_or_create(user=user, defaults={"role": Role.EDITOR})


def researcher_named(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    try:
        User(username=username).clean_fields(exclude=["password"])
    except ValidationError as error:
        raise InputError(f"“{username}”: {' '.join(error.messages)}") from error
    return User.objects.create_user(username)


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
    nobody, _ = User.objects.get_or_create(username=_COMMAND_LINE, defaults={"is_active": False})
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


def reset_path(user: User) -> str:
    """Where the user can choose a new password: once, and for a day."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[who, default_token_generator.make_token(user)])


def issue_token(user: User) -> str:
    token = new_secret()
    user.tokens.create(digest=_digest(token), prefix=token[:6])
    return token


def token_owner(token: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(token), user__is_active=True)
    found = tokens.select_related("user").first()
    return found.user if found else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
