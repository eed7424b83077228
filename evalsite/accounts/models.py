import secrets

from django.contrib.auth.models import AbstractUser
from django.db import models
from django.urls import reverse


def new_secret() -> str:
    return secrets.token_hex(16)


class User(AbstractUser):
    """A researcher. Raters have no account: their link is their sign-in."""


class Project(models.Model):
    name = models.CharField(max_length=120)
    is_demo = models.BooleanField(default=False)
    # The project that the API uses when this researcher names none.
    default_for = models.OneToOneField(User, models.SET_NULL, null=True, related_name="+")
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("project", args=[self.pk])


class Demo(models.Model):
    """Says that this site has had its demo project, even after that is deleted."""

    # Of the rater's link that `serve --demo` prints, and that terminals and logs then keep.
    printed_token = models.CharField(max_length=64, blank=True)


class Role(models.TextChoices):
    EDITOR = "editor"
    VIEWER = "viewer"
    COORDINATOR = "coordinator"


class Membership(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="memberships")
    user = models.ForeignKey(User, models.CASCADE, related_name="memberships")
    role = models.CharField(max_length=20, choices=Role)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["project", "user"], name="one_membership"),)


class Invitation(models.Model):
    """A link that lets one person join a project."""

    project = models.ForeignKey(Project, models.CASCADE, related_name="invitations")
    role = models.CharField(max_length=20, choices=Role)
    key = models.CharField(max_length=64, unique=True, default=new_secret)
    expires = models.DateTimeField()
    # Unknown for those of the first releases.
    made_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")
    # A used or withdrawn one is kept, so that whoever still has it can be told what became of it.
    is_ended = models.BooleanField(default=False)
    accepted_by = models.ForeignKey(User, models.SET_NULL, null=True, related_name="+")

    def get_absolute_url(self) -> str:
        return reverse("join", args=[self.key])


class ApiToken(models.Model):
    """Only a digest is stored, so a copy of the database gives nobody a token."""

    user = models.ForeignKey(User, models.CASCADE, related_name="tokens")
    digest = models.CharField(max_length=64, unique=True)
    prefix = models.CharField(max_length=6)
    created = models.DateTimeField(auto_now_add=True)
