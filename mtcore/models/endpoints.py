from django.db import models
from django.urls import reverse

from evalsite.accounts.models import Project, new_secret
from mtcore.models.texts import TestSet


class Endpoint(models.Model):
    """An OpenAI-compatible server. Its key is no column, so no backup or export can hold it."""

    name = models.CharField(max_length=120, unique=True)
    url = models.CharField(max_length=500)
    # Part of the name of its key's file. An id would do, but for a backup from another site.
    key_name = models.CharField(max_length=64, default=new_secret)
    has_key = models.BooleanField(default=False)
    allowed_models = models.JSONField(default=list)  # If there are none, any may be named.
    concurrency = models.PositiveSmallIntegerField(default=4)
    timeout = models.PositiveIntegerField(default=120)
    projects = models.ManyToManyField(Project, related_name="endpoints")

    class Meta:
        ordering = ("name",)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("endpoint", args=[self.pk])


class CachedReply(models.Model):
    """What an endpoint answered about a test set, kept so that no request is paid for twice."""

    testset = models.ForeignKey(TestSet, models.CASCADE, db_index=False, related_name="replies")
    request = models.CharField(max_length=64)  # A digest of the address, settings and prompt.
    reply = models.JSONField()  # The fields of `mtcore.llm.messages.Reply`.

    class Meta:
        constraints = (models.UniqueConstraint(fields=["testset", "request"], name="one_reply"),)
