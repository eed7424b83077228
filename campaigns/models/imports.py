"""Ratings that were collected elsewhere."""

from django.db import models

from campaigns.models.campaigns import Campaign


class RatingImport(models.Model):
    # None only where the first release was killed during an import. A worker deletes those.
    campaign = models.OneToOneField(Campaign, models.CASCADE, null=True, related_name="imported")
    version = models.PositiveSmallIntegerField(default=1)  # Of the blocks' format.
    files = models.JSONField()  # [name, format] for each.
    warnings = models.JSONField()
    source_lang = models.CharField(max_length=35, blank=True)  # If the files say.
    target_lang = models.CharField(max_length=35, blank=True)
    is_standardised = models.BooleanField(default=False)  # The scores are z-scores.
    raters = models.JSONField(default=list)  # Participants' ids. A row names its rater by index.
    renamed = models.JSONField(default=dict)  # Systems' present names, by those in the blocks.
    created = models.DateTimeField(auto_now_add=True)


class RatingBlock(models.Model):
    """Up to a thousand rows of the ratings table, in order.

    They are only read whole. A block is written in milliseconds, so a large
    import never holds the database while raters wait.
    """

    rating_import = models.ForeignKey(RatingImport, models.CASCADE, related_name="blocks")
    content = models.TextField()  # JSON: {"columns": names of `Rating` fields, "rows": lists}.
