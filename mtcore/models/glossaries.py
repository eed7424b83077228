from django.db import models

from mtcore.models.texts import TestSet


class StoredGlossary(models.Model):
    """A test set's terms. A new glossary is a new row, so that a job can tell it from the last."""

    testset = models.OneToOneField(TestSet, models.CASCADE, related_name="glossary")
    file_name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    # Each has its source, targets, forbidden and note, and the number of segments that have it.
    terms = models.JSONField()
    segments = models.PositiveIntegerField()  # That have any of them.
    created = models.DateTimeField(auto_now_add=True)
