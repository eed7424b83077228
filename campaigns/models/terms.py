from django.db import models

from campaigns.models.campaigns import Campaign


class LaunchGlossary(models.Model):
    """The test set's glossary as it was at a campaign's launch."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="+")
    terms = models.JSONField()  # Each has its source, targets, forbidden and note.
