"""A campaign's goal, and the log of what its planner decided."""

from django.db import models
from django.utils import timezone

from campaigns.models.campaigns import Campaign


class Goal(models.Model):
    """A question and a budget, in place of a fixed plan."""

    class Kind(models.TextChoices):
        BEST = "best", "Find the best system"
        RANKING = "ranking", "Rank all systems"
        PAIR = "pair", "Is B better than A?"

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="goal")
    kind = models.CharField(max_length=10, choices=Kind)
    # It has one of these two.
    budget = models.PositiveIntegerField(null=True)  # Screens rated, not counting controls.
    hours = models.FloatField(null=True)  # Of all raters' active time.
    stops = models.BooleanField(default=True)  # Once the question is decided.
    longest_page = models.PositiveSmallIntegerField(null=True)  # Segments, if it deals documents.

    # What the planner found when it last looked.
    seen = models.CharField(max_length=200, blank=True)  # Tells whether any rating is news.
    looked = models.DateTimeField(null=True)
    standing = models.JSONField(default=dict)  # See `standing_figures.describe`.
    next_round = models.FloatField(null=True)  # It plans anew once this many ratings are in.
    unwritten = models.PositiveIntegerField(default=0)  # Planned, but not yet as assignments.
    is_stopped = models.BooleanField(default=False)

    @property
    def budget_in_words(self) -> str:
        if self.budget is not None:
            return f"{self.budget:,} ratings"
        return f"{self.hours:,g} hour{'' if self.hours == 1 else 's'}"


class Decision(models.Model):
    """One step of the planner. Rows are only ever added."""

    class Kind(models.TextChoices):
        PLAN = "plan"
        VERDICT = "verdict"
        STOP = "stop"
        CHANGE = "change"

    goal = models.ForeignKey(Goal, models.CASCADE, related_name="decisions")
    kind = models.CharField(max_length=10, choices=Kind)
    created = models.DateTimeField(default=timezone.now)
    spent = models.PositiveIntegerField()  # Ratings, counting screens that raters hold.
    summary = models.TextField()
    evidence = models.JSONField()  # What the planner knew. It has a `version`.

    class Meta:
        ordering = ("pk",)
