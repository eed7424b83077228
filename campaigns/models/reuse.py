"""What a campaign does not have rated, because the answer is known."""

from django.db import models

from campaigns.models.campaigns import Campaign


class Reuse(models.Model):
    """A campaign takes over an earlier one's ratings of the same texts.

    They are read from there each time, so that erasing or excluding a rater reaches them.
    """

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="reuses")
    origin = models.ForeignKey(Campaign, models.RESTRICT, related_name="reused_by")
    # From the launch on: pairs of a segment's number in the origin's test set and in this one's.
    segments = models.JSONField(default=list)

    class Meta:
        ordering = ("origin__launched", "origin_id")
        constraints = (models.UniqueConstraint(fields=["campaign", "origin"], name="one_reuse"),)


class Unrated(models.Model):
    """The part of a campaign's sample that got no screen. A system that is added may need one."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="unrated")
    units = models.JSONField()  # The numbers of each stretch's segments, or of a single one.
