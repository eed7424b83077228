from django.db import models

from mtcore.models.texts import Output, TestSet


class MetricResult(models.Model):
    """An output's score under one metric, against all of its test set's references."""

    output = models.ForeignKey(Output, models.CASCADE, related_name="results")
    metric = models.CharField(max_length=200)  # A built-in metric's key, or another's name.
    score = models.FloatField(null=True)
    signature = models.TextField()
    statistics = models.BinaryField()  # See `mtcore.scoring.measurements`.

    # Only for scores under a name of their own: "mean" if imported, or else "perplexity".
    aggregation = models.CharField(max_length=20, blank=True)
    higher_is_better = models.BooleanField(default=True)
    is_style = models.BooleanField(default=False)

    class Meta:
        constraints = (models.UniqueConstraint(fields=["output", "metric"], name="one_result"),)


class Tagging(models.Model):
    """The parts of speech of an output, or without one of the source."""

    testset = models.ForeignKey(TestSet, models.CASCADE, related_name="taggings")
    output = models.OneToOneField(Output, models.CASCADE, null=True, related_name="tagging")
    pipeline = models.CharField(max_length=100)
    # For each segment null, or its words, universal and language-specific tags, joined by spaces.
    rows = models.JSONField()
