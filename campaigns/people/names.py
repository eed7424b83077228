"""Raters' names. They differ within a campaign, because its results and exports go by them."""

import re
import unicodedata
from collections.abc import Collection
from itertools import count

from django.db import transaction

from campaigns.models import Campaign, Participant
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError

LONGEST_NAME = 120
_NUMBERED = re.compile(r"(?:erased )?rater (\d{1,9})")


def checked_name(name: str, field: str | None = "name") -> str:
    name = " ".join(name.split())
    if not 0 < len(name) <= LONGEST_NAME:
        raise InputError(f"A rater's name has 1 to {LONGEST_NAME} characters.", field)
    return name


def name_key(name: str) -> str:
    """Equal for names that a reader would take for the same."""
    return unicodedata.normalize("NFKC", " ".join(name.split())).casefold()


def numbered(how_many: int, existing: Collection[str]) -> list[str]:
    """Names such as “Rater 4” that go on from the existing raters."""
    matches = (_NUMBERED.fullmatch(name_key(name)) for name in existing)
    numbers = [int(match[1]) for match in matches if match]
    # An erased rater's number is not known any more, and should not go to someone else.
    last = max(len(numbers), *numbers) if numbers else len(existing)
    return [f"Rater {last + number}" for number in range(1, how_many + 1)]


def told_apart(name: str, taken: Collection[str]) -> str:
    """The name, with a number after it if its key is taken."""
    endings = (f" ({number})" if number > 1 else "" for number in count(1))
    names = (name[: LONGEST_NAME - len(ending)] + ending for ending in endings)
    return next(each for each in names if name_key(each) not in taken)


def is_taken(name: str, rater: Participant) -> bool:
    """Whether another rater of the campaign has this name."""
    others = rater.campaign.participants.exclude(pk=rater.pk).values_list("name", flat=True)
    return name_key(name) in map(name_key, others)


def rename(rater: Participant, name: str) -> None:
    """In this campaign alone. Ratings refer to the rater by id, so they follow."""
    name = checked_name(name)
    if name == rater.name:
        return
    if rater.is_crowd:
        raise InputError("A crowd worker keeps their id, since it is how they get back in.", "name")
    with transaction.atomic():
        Campaign.objects.select_for_update(no_key=True).filter(pk=rater.campaign_id).first()
        if is_taken(name, rater):
            raise InputError(f"Another rater of this campaign is named {name}.", "name")
        rater.name = name
        rater.save(update_fields=["name"])
    # Pages show the last results while new ones are computed, and match them to raters by name.
    forget_answers(rater.campaign.project_id)
