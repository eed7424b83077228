"""Researchers and administrators, with their reset links and tokens."""

import hashlib

from django.contrib.auth.tokens import default_token_generator
from django.core.exceptions import ValidationError
from django.db import transaction
from django.urls import reverse
from django.utils.crypto import salted_hmac
from django.utils.http import urlsafe_base64_encode

from evalsite.accounts import projects
from evalsite.accounts.models import ApiToken, Project, User, new_secret
from evalsite.common.errors import InputError


def setup_key() -> str | None:
    """The secret in the first researcher's link. There is none once the site has its admin."""
    if User.objects.filter(is_superuser=True).exists():
        return None
    return salted_hmac("setup", "first researcher", algorithm="sha256").hexdigest()[:32]


@transaction.atomic
def make_administrator(user: User) -> None:
    user.is_superuser = True
    user.save()
    projects.share_demo_with_administrators()
    if Project.objects.filter(default_for__username=projects.COMMAND_LINE).exists():
        projects.command_line_project()


def researcher_named(username: str) -> User:
    if user := User.objects.filter(username=username).first():
        return user
    try:
        User(username=username).clean_fields(exclude=["password"])
    except ValidationError as error:
        raise InputError(f"“{username}”: {' '.join(error.messages)}") from error
    return User.objects.create_user(username)


def reset_path(user: User) -> str:
    """Where the user can choose a new password: once, and for a day."""
    who = urlsafe_base64_encode(str(user.pk).encode())
    return reverse("reset-password", args=[who, default_token_generator.make_token(user)])


def issue_token(user: User, token: str = "") -> str:
    token = token or new_secret()
    user.tokens.create(digest=_digest(token), prefix=token[:6])
    return token


def token_owner(token: str) -> User | None:
    tokens = ApiToken.objects.filter(digest=_digest(token), user__is_active=True)
    found = tokens.select_related("user").first()
    return found.user if found else None


def _digest(token: str) -> str:
    return hashlib.sha256(token.encode()).hexdigest()
