from django.db import models

from campaigns.models.campaigns import Campaign


class Prefill(models.Model):
    """What a campaign's spans were pre-filled from, as it was at the launch.

    Each item holds its own spans. A goal plans further items later, and takes theirs from here.
    """

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="prefilled")
    origin = models.TextField()  # As in the ratings table's `prefilled_by`.
    spans = models.JSONField()  # By `planning.prefill_origins.key_of` a source and its translation.
