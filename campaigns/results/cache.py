"""The latest results of each campaign, in files that can be deleted at any time."""

import hashlib
import shutil
from dataclasses import dataclass
from functools import cache
from pathlib import Path
from typing import Any

from django.conf import settings
from django.core.cache.backends.filebased import FileBasedCache
from django.db.models import Count, Max
from django.db.models.signals import post_delete
from django.dispatch import receiver

import campaigns
import mtcore
from campaigns.models import Campaign, Judgement
from campaigns.results.base import Results
from campaigns.results.supplements import supplements

_PROFILE = ("is_professional", "is_bilingual", "native_language")


@dataclass(frozen=True)
class ResultsQuery:
    """Which results of a campaign are wanted."""

    campaign: int
    split: str = ""  # One group of the ratings, like `domain=news`.
    toggled: int | None = None  # A rater's id: as if they were excluded, or no longer excluded.


@dataclass
class Snapshot:
    stamp: str
    started: float  # No rating from before this time is missing.
    results: Results
    drawings: dict[tuple[str, bool], bytes] | None = None  # By file name, and whether it is dark.


def stamp(campaign: Campaign) -> str:
    """Changes with anything that the results depend on."""
    # Judgements are only ever added, and imported ratings never change.
    judgements = Judgement.objects.filter(assignment__campaign=campaign)
    raters = campaign.participants.values_list("name", "excluded", "exclusion_reason", *_PROFILE)
    state = (
        (campaign.created, campaign.state, campaign.settings_json),
        judgements.aggregate(Count("pk"), Max("pk")),
        list(raters),
        [supplement.stamp(campaign) for supplement in supplements()],
    )
    return hashlib.sha256(repr(state).encode()).hexdigest()


def load(campaign: Campaign, question: ResultsQuery) -> Snapshot | None:
    return _files(campaign.pk).get(_key(campaign, question))


def store(campaign: Campaign, question: ResultsQuery, snapshot: Snapshot) -> None:
    _files(campaign.pk).set(_key(campaign, question), snapshot)


def forget(campaign: Campaign) -> None:
    shutil.rmtree(_folder(campaign.pk), ignore_errors=True)


@receiver(post_delete, sender=Campaign)
def _forget_deleted(instance: Campaign, **_: Any) -> None:
    forget(instance)


def _folder(campaign: int) -> Path:
    return settings.HOME / "cache" / "results" / str(campaign)


def _files(campaign: int) -> FileBasedCache:
    return FileBasedCache(str(_folder(campaign)), {"TIMEOUT": None, "OPTIONS": {"MAX_ENTRIES": 60}})


def _key(campaign: Campaign, question: ResultsQuery) -> str:
    # An id can come back for another campaign after a restore; its time of creation cannot.
    return hashlib.sha256(repr((_code(), campaign.created, question)).encode()).hexdigest()


@cache
def _code() -> int:
    """Changes with every upgrade, so that results of other code are never read."""
    folders = (Path(package.__path__[0]) for package in (campaigns, mtcore))
    return sum(path.stat().st_mtime_ns for folder in folders for path in folder.rglob("*.py"))
