"""The open work that a personal link lists. Like all that raters get, it names no campaign."""

from dataclasses import dataclass
from datetime import datetime
from typing import Any

from django.db import transaction
from django.utils.translation import get_language, gettext

from campaigns.collecting import answers
from campaigns.collecting.blinding import languages_for_rater, storage_prefix
from campaigns.models import Campaign, Participant, Person
from evalsite.common.languages import language_name

OPEN_PLACES: dict[str, Any] = {
    "campaign__state__in": (Campaign.State.OPEN, Campaign.State.PAUSED),
    "revoked": False,
    "excluded": False,
}
"""The filter for the raters whose campaign is under their personal link."""


@dataclass(frozen=True)
class Amount:
    screens: int
    words: int


@dataclass(frozen=True)
class Task:
    number: int  # The campaign's id, by which a rater and a researcher can speak of it.
    question: str
    languages: list[str]
    launched: datetime | None
    state: str  # Open, paused or finished.
    done: Amount
    left: Amount | None  # Known only of a fixed share.
    storage: str


def person_with(token: str) -> Person | None:
    return Person.objects.filter(token=token, revoked=False).first()


def open_places(person: Person) -> list[Participant]:
    places = person.participants.filter(**OPEN_PLACES).select_related("campaign__testset")
    return list(places.order_by("campaign"))


def tasks_for_rater(places: list[Participant]) -> list[Task]:
    """Those that can be worked on come first, and the finished ones last."""
    return sorted(
        map(_task, places), key=lambda task: ("open", "paused", "finished").index(task.state)
    )


def _task(rater: Participant) -> Task:
    campaign = rater.campaign
    tags = languages_for_rater(campaign).values()
    return Task(
        number=campaign.pk,
        question=gettext(campaign.protocol.question),
        languages=[language_name(tag, get_language() or "en") for tag in tags],
        launched=campaign.launched,
        state=campaign.state if _has_work(rater) else "finished",
        done=Amount(rater.done, rater.words),
        left=Amount(rater.screens_left, rater.words_left) if rater.has_share else None,
        storage=storage_prefix(rater),
    )


def _has_work(rater: Participant) -> bool:
    if rater.has_share:
        return rater.screens_left > 0
    # Only the dealing knows what a pool still has for this rater. Looking must take no seat.
    with transaction.atomic():
        try:
            has_work = answers.next_item(rater) is not None
        except (answers.NotOpen, answers.NeedsPractice):
            has_work = not rater.at_cap
        transaction.set_rollback(True)
    return has_work
