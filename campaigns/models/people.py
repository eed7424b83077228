from django.db import models
from django.urls import reverse

from evalsite.accounts.models import Project, new_secret

PROFILE = ("is_professional", "is_bilingual", "native_language")


class Profiled(models.Model):
    """What the results can be split by. Null and empty are unknown."""

    is_professional = models.BooleanField(null=True)
    is_bilingual = models.BooleanField(null=True)
    native_language = models.CharField(max_length=35, blank=True)

    class Meta:
        abstract = True


class Person(Profiled):
    """A rater of a project, who is a `Participant` in each campaign that they are chosen for.

    Two can have the same name, so nothing ever finds a person by it.
    """

    project = models.ForeignKey(Project, models.CASCADE, related_name="people")
    name = models.CharField(max_length=120)
    languages = models.JSONField(default=list)  # BCP 47 tags.
    retired = models.BooleanField(default=False)  # No longer offered for campaigns.
    # Of the personal link. Kept as it is, so that a researcher can copy the link again.
    token = models.CharField(max_length=64, unique=True, default=new_secret)
    revoked = models.BooleanField(default=False)

    class Meta:
        ordering = ("pk",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        """The researcher's page about them."""
        return reverse("person", args=[self.pk])

    @property
    def personal_path(self) -> str:
        return reverse("tasks", args=[self.token])
