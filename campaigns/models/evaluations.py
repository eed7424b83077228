"""The same systems on several test sets, which are usually one for each language pair."""

from django.db import models
from django.urls import reverse

from campaigns.models.campaigns import Campaign
from evalsite.accounts.models import Project
from mtcore.models import TestSet


class Evaluation(models.Model):
    project = models.ForeignKey(Project, models.CASCADE, related_name="evaluations")
    name = models.CharField(max_length=120)
    baseline = models.CharField(max_length=120, blank=True)  # A system's name.
    versions = models.JSONField(default=list)  # Lists of systems' names, each the oldest first.
    created = models.DateTimeField(auto_now_add=True)

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("evaluation", args=[self.pk])

    def testsets(self) -> models.QuerySet[TestSet]:
        """In the order of the table's columns."""
        return TestSet.objects.filter(inclusions__evaluation=self).order_by("inclusions__pk")

    def names_media(self) -> bool:
        return self.testsets().filter(segments__media__gt="").exists()


class Inclusion(models.Model):
    """A test set's place in an evaluation."""

    evaluation = models.ForeignKey(Evaluation, models.CASCADE, related_name="inclusions")
    testset = models.ForeignKey(TestSet, models.CASCADE, related_name="inclusions")
    # Whose ratings are shown. By default, those of the newest campaign that has any.
    campaign = models.ForeignKey(Campaign, models.SET_NULL, null=True, related_name="+")

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["evaluation", "testset"], name="one_inclusion"),
        )
