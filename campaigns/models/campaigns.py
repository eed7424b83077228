from collections.abc import Mapping
from functools import cached_property
from typing import Any

from django.db import models
from django.urls import reverse

from campaigns.models.people import Person, Profiled
from campaigns.protocols import protocols
from campaigns.protocols.base import Answer, Protocol
from campaigns.protocols.screen_settings import ScreenSettings
from evalsite.accounts.models import Project, new_secret
from evalsite.common.errors import InputError
from mtcore.models import Output, TestSet

LONGEST_STRETCH = 300
"""Segments on one page. A longer document is cut into stretches."""
SHORT_STRETCH = 10
"""With shares, unless another is chosen. docs/measurements.md compares the sizes."""

ANCHOR_SHARE = 0.25
"""Old texts that are rated again, for each new one. docs/measurements.md compares the shares."""

PLANTED_SHARE = 0.1
"""A rater of 50 translations meets five planted spans, which their check needs."""

PARTLY_DELETED = "Partly deleted: "


class _KeptCampaigns(models.Manager["Campaign"]):
    def get_queryset(self) -> models.QuerySet["Campaign"]:
        return super().get_queryset().exclude(state=Campaign.State.DELETING)


class Campaign(models.Model):
    class State(models.TextChoices):
        DRAFT = "draft"
        OPEN = "open"
        PAUSED = "paused"
        CLOSED = "closed"
        DELETING = "deleting"

    class Dealing(models.TextChoices):
        SHARES = "shares"
        POOL = "pool"

    project = models.ForeignKey(Project, models.CASCADE, related_name="campaigns")
    # Only imported ratings can be without one.
    testset = models.ForeignKey(TestSet, models.RESTRICT, null=True, related_name="campaigns")
    name = models.CharField(max_length=120)
    protocol_key = models.CharField(max_length=40)
    state = models.CharField(max_length=10, choices=State, default=State.DRAFT)
    is_simulated = models.BooleanField(default=False)
    is_imported = models.BooleanField(default=False)
    settings_json = models.JSONField()

    seed = models.PositiveIntegerField(default=1)
    sample_size = models.PositiveIntegerField(null=True)
    only_original = models.BooleanField(default=True)
    balance_domains = models.BooleanField(default=False)
    skip_identical = models.BooleanField(default=False)
    identical_share = models.FloatField(default=0)  # Of the sample's segments, that it skipped.
    anchor_share = models.FloatField(default=ANCHOR_SHARE)
    dealing = models.CharField(max_length=10, choices=Dealing, default=Dealing.POOL)
    raters_per_item = models.PositiveSmallIntegerField(default=1)
    double_share = models.FloatField(default=0)  # With one rater per item: the share with two.
    cap = models.PositiveIntegerField(null=True)  # For raters who are added later, too.
    controls = models.FloatField(default=0)  # The share of a rater's items that are controls.
    prefill = models.CharField(
        max_length=18, blank=True, default=""
    )  # "judge", or a campaign's id.
    planted = models.FloatField(default=PLANTED_SHARE)  # Of pre-filled texts, with a false span.
    by_document = models.BooleanField(default=False)
    stretch = models.PositiveSmallIntegerField(null=True)  # Segments on a page, if it was chosen.
    scores_document = models.BooleanField(default=False)  # As a whole, after its segments.
    language = models.CharField(max_length=10, blank=True)  # Of the rater's page; or the browser's.

    tutorial_required = models.BooleanField(default=False)
    practice_items = models.PositiveSmallIntegerField(default=0)  # Counted at launch.

    crowd_size = models.PositiveIntegerField(default=0)  # Workers that the plan is divided among.
    crowd_limit = models.PositiveIntegerField(default=0)  # More, once dropouts are replaced.
    crowd_code = models.CharField(max_length=64, blank=True)  # If empty, each gets their own.
    crowd_token = models.CharField(max_length=64, unique=True, default=new_secret)

    workload = models.JSONField(null=True)  # Of a draft's plan. Null until it is worked out.
    # Rises with each edit of a draft and each launch. A launch writes only while it is the newest.
    draft_version = models.PositiveIntegerField(default=0)
    planned = models.PositiveIntegerField(default=0)  # The seats of all its items.
    share = models.PositiveIntegerField(default=0)  # Seats per rater, if split evenly.
    is_unsettled = models.BooleanField(default=False)  # Seats are being dealt again.
    created = models.DateTimeField(auto_now_add=True)
    launched = models.DateTimeField(null=True)

    objects = _KeptCampaigns()

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("campaign", args=[self.pk])

    @property
    def protocol(self) -> Protocol:
        return protocols()[self.protocol_key]

    @cached_property
    def settings(self) -> ScreenSettings:
        return ScreenSettings.from_json(self.settings_json)

    @property
    def rated_testset(self) -> TestSet:
        """The test set of a campaign that is rated on this site."""
        assert self.testset
        return self.testset

    @property
    def places(self) -> int:
        """The number of raters that the work is divided among."""
        return self.named_raters().count() + self.crowd_size

    @property
    def has_shares(self) -> bool:
        """Whether any of its raters do a fixed amount, as crowd workers always do."""
        return self.dealing == self.Dealing.SHARES or self.crowd_size > 0

    @property
    def longest_stretch(self) -> int:
        usual = SHORT_STRETCH if self.dealing == self.Dealing.SHARES else LONGEST_STRETCH
        return self.stretch or usual

    @property
    def is_partly_deleted(self) -> bool:
        """The first release marked a campaign in this way before it began to delete its ratings."""
        return self.state == self.State.CLOSED and self.name.startswith(PARTLY_DELETED)

    @property
    def hides_original(self) -> bool:
        return self.protocol.hides_original(self.settings.options)

    def protocol_for(self, is_whole: bool) -> tuple[Protocol, ScreenSettings]:
        """How an item is answered. A whole document gets a plain score, whatever the protocol."""
        if is_whole:
            return Protocol(), ScreenSettings(self.protocol.document_scale(self.settings))
        return self.protocol, self.settings

    def count_texts(self) -> int:
        """The translations that a plan draws on, which tells the pool how much work it is."""
        return self.rated_testset.size * self.entries.count()

    def named_raters(self) -> models.QuerySet["Participant"]:
        """Those who get work, in the order of a plan's shares. A crowd's places follow them."""
        return self.participants.filter(revoked=False, excluded=False, is_crowd=False)

    def origin_ids(self) -> list[int]:
        """Of the campaigns whose ratings it reuses."""
        return list(self.reuses.values_list("origin", flat=True))

    def check_rated_here(self) -> None:
        if self.is_imported:
            raise InputError("These ratings were imported, so nobody can rate them here.")

    def outputs(self) -> models.QuerySet[Output]:
        """Their texts, which can be large, are read on demand."""
        return Output.objects.filter(entries__campaign=self).select_related("system").defer("texts")

    def add_entries(self, outputs: set[int], **fields: Any) -> None:
        """The outputs were chosen before the caller's transaction, so they are checked again."""
        kept = Output.objects.filter(pk__in=outputs, testset__project=self.project_id)
        if kept.count() < len(outputs):
            raise InputError("One of the systems was deleted meanwhile, so nothing was saved.")
        entries = [Entry(campaign=self, output_id=pk, **fields) for pk in sorted(outputs)]
        Entry.objects.bulk_create(entries)

    def listed_memory(self) -> "Memory | None":
        """Its matches, which can be large, are read on demand."""
        return Memory.objects.filter(campaign=self).defer("matches").first()


class Entry(models.Model):
    """An output that takes part in a campaign, and so cannot be deleted."""

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="entries")
    output = models.ForeignKey(Output, models.RESTRICT, related_name="entries")
    # Of one that was added after the launch: where its round begins, and if that is all written.
    first_batch = models.PositiveIntegerField(default=0)
    is_planned = models.BooleanField(default=True)


# The next three stand apart from the campaign's row, which every request of a rater reads.


class Selection(models.Model):
    """The only segments that a campaign may rate."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="selection")
    numbers = models.JSONField()


class Memory(models.Model):
    """What a translation memory offers for a campaign's test set."""

    campaign = models.OneToOneField(Campaign, models.CASCADE, related_name="memory")
    name = models.CharField(max_length=255)
    size = models.PositiveIntegerField()
    matches = models.JSONField()  # For each segment {"source", "target", "percent"}, or null.

    def count_offers(self, settings: ScreenSettings) -> int:
        """The number of segments whose match is close enough to be offered."""
        lowest = settings.options["lowest_match"]
        return sum(1 for match in self.matches if match and match["percent"] >= lowest)


class Practice(models.Model):
    """An item of a campaign's tutorial. Answers to it are checked, and never stored."""

    PROJECT_PATH = "campaign__project"

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="tutorial")
    source = models.TextField(blank=True)  # Or the reference, where raters compare with that.
    texts = models.JSONField()
    expected = models.JSONField(null=True)  # As a rater would send it.
    explanation = models.TextField()

    class Meta:
        ordering = ("pk",)

    def read_answer(self, answer: Mapping[str, Any]) -> list[Answer]:
        settings = self.campaign.settings
        source = self.source if settings.against == "source" else ""
        return self.campaign.protocol.read_answers(answer, self.texts, settings, source)


class Participant(Profiled):
    """A rater in one campaign. Its results go by the name and profile here, not the person's."""

    PROJECT_PATH = "campaign__project"
    is_authenticated = True  # The API treats a rater as the request's user.

    campaign = models.ForeignKey(Campaign, models.CASCADE, related_name="participants")
    person = models.ForeignKey(Person, models.SET_NULL, null=True, related_name="participants")
    name = models.CharField(max_length=120)
    # Kept as it is, not as a digest, so that a researcher can copy the link again.
    token = models.CharField(max_length=64, unique=True, default=new_secret)
    revoked = models.BooleanField(default=False)
    cap = models.PositiveIntegerField(null=True)
    is_crowd = models.BooleanField(default=False)  # Came by the crowd link, named by worker id.
    # Of a crowd worker under a goal, who has no fixed share: they take work until this is done.
    quota = models.PositiveIntegerField(null=True)
    code = models.CharField(max_length=64, blank=True)  # The completion code, once it is earned.
    practised = models.PositiveSmallIntegerField(default=0)  # Practice items behind them.
    practice_misses = models.PositiveIntegerField(default=0)

    excluded = models.BooleanField(default=False)  # From the results. The ratings stay.
    exclusion_reason = models.TextField(blank=True)
    is_replaced = models.BooleanField(default=False)  # The seats that they filled were dealt again.

    # Running totals, so that no request has to count rows.
    done = models.PositiveIntegerField(default=0)
    words = models.PositiveIntegerField(default=0)  # Of the sources of those screens.
    flagged = models.PositiveIntegerField(default=0)  # Those that they last called broken.
    screens_left = models.PositiveIntegerField(default=0)  # Only of a fixed share.
    words_left = models.PositiveIntegerField(default=0)
    seconds = models.FloatField(default=0)
    last_seen = models.DateTimeField(null=True)
    next_batch = models.PositiveIntegerField(default=0)  # Where their search of the pool goes on.
    batches_taken = models.PositiveIntegerField(default=0)
    columns = models.JSONField(null=True)  # How often they were shown each output in each column.

    class Meta:
        ordering = ("pk",)
        constraints = (
            models.UniqueConstraint(fields=["campaign", "name"], name="one_rater"),
            models.UniqueConstraint(fields=["campaign", "person"], name="one_place"),
        )

    def __str__(self) -> str:
        return self.name

    def get_absolute_url(self) -> str:
        return reverse("rate", args=[self.token])

    @property
    def at_cap(self) -> bool:
        return self.cap is not None and self.done >= self.cap

    @property
    def has_left(self) -> bool:
        return self.revoked or self.excluded

    @property
    def can_work(self) -> bool:
        return not (self.has_left or self.at_cap)

    @property
    def has_share(self) -> bool:
        """Whether they do a fixed amount, and take nothing from a pool."""
        if self.quota is not None:
            return False
        return self.is_crowd or self.campaign.dealing == Campaign.Dealing.SHARES

    @property
    def share_screens(self) -> int:
        return self.done + self.screens_left

    @property
    def share_words(self) -> int:
        return self.words + self.words_left
