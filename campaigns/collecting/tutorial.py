"""Practice items: written on a draft, answered before the real work, and never counted."""

import json
import math
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import permutations
from typing import Any

from django.db import transaction
from django.db.models import F

from campaigns.models import Campaign, Participant, Practice
from campaigns.planning.drafts import new_practice
from campaigns.planning.launch import draft_row
from campaigns.planning.settings import PracticeSettings
from campaigns.protocols.own_marks import marks_in
from evalsite.common.errors import InputError

_TOLERANCE = 0.2  # Of the scale's length, and at least one point.
Observation = dict[str, Any]
"""What the protocol observes about one text, under one criterion."""


@dataclass(frozen=True)
class Feedback:
    agrees: bool
    may_go_on: bool
    expected: dict[str, Any]
    explanation: str


@transaction.atomic
def add_practice(campaign: Campaign, item: PracticeSettings) -> Practice:
    _check_draft(campaign)
    practice = new_practice(campaign, campaign.tutorial.count() + 1, item)
    practice.save()
    return practice


@transaction.atomic
def set_expected(practice: Practice, answer: Mapping[str, Any]) -> None:
    _check_draft(practice.campaign)
    practice.expected = practice.campaign.protocol.write_answers(practice.read_answer(answer))
    practice.save(update_fields=["expected"])


def set_required(campaign: Campaign, is_required: bool) -> None:
    campaign.tutorial_required = is_required
    campaign.save(update_fields=["tutorial_required"])


@transaction.atomic
def remove_practice(practice: Practice) -> None:
    _check_draft(practice.campaign)
    practice.delete()


def remaining(rater: Participant) -> list[tuple[int, Practice]]:
    return list(enumerate(rater.campaign.tutorial.all(), 1))[rater.practised :]


def attempt(rater: Participant, number: int, answer: Mapping[str, Any]) -> Feedback:
    """Check an answer. In a required tutorial, only one that agrees lets the rater continue."""
    campaign = rater.campaign
    if not 1 <= number <= min(rater.practised + 1, campaign.practice_items):
        raise Practice.DoesNotExist
    practice = campaign.tutorial.all()[number - 1]
    agrees = _agrees(campaign, _observed(practice, answer), _observed(practice, practice.expected))
    may_go_on = agrees or not campaign.tutorial_required
    at_this_item = Participant.objects.filter(pk=rater.pk, practised=number - 1)
    if not agrees:
        at_this_item.update(practice_misses=F("practice_misses") + 1)
    if may_go_on:
        at_this_item.update(practised=number)
    return Feedback(agrees, may_go_on, practice.expected, practice.explanation)


def skip(rater: Participant) -> None:
    if rater.campaign.tutorial_required:
        raise InputError("This tutorial is required.")
    Participant.objects.filter(pk=rater.pk).update(practised=rater.campaign.practice_items)


def _check_draft(campaign: Campaign) -> None:
    """The lock keeps a launch from counting the practice items before this change is stored."""
    if not draft_row(campaign.pk).select_for_update().exists():
        raise InputError("This campaign has been launched, so its tutorial is frozen.")


def _observed(practice: Practice, answer: Mapping[str, Any]) -> list[Observation]:
    campaign = practice.campaign
    answers = practice.read_answer(answer)
    return [row for each in answers for row in campaign.protocol.observe(each, campaign.settings)]


def _agrees(campaign: Campaign, given: list[Observation], expected: list[Observation]) -> bool:
    """Scores must be near and in the expected order, and each expected error must be marked."""
    if campaign.protocol.edits_text:
        return True  # Many translations are right, so the expected one is only an example.
    pairs = list(zip(given, expected, strict=True))
    furthest = max(abs(found["score"] - wanted["score"]) for found, wanted in pairs)
    if campaign.protocol.has_scale and furthest > max(1, _TOLERANCE * campaign.settings.scale.span):
        return False
    least_gap = _least_preference(campaign)
    for (found_a, wanted_a), (found_b, wanted_b) in permutations(pairs, 2):
        is_comparable = wanted_a.get("criterion") == wanted_b.get("criterion")
        should_be_higher = is_comparable and wanted_a["score"] - wanted_b["score"] > least_gap
        if should_be_higher and found_a["score"] <= found_b["score"]:
            return False
    marks = marks_in(campaign.settings.options)
    return all(_finds_errors(found, wanted, marks) for found, wanted in pairs)


def _least_preference(campaign: Campaign) -> float:
    """Texts that are each scored alone need be in order only where their scores lie far apart.

    Penalties never need to be, as they follow from severities, on which raters may differ.
    """
    protocol, settings = campaign.protocol, campaign.settings
    if not protocol.is_contrastive(settings):
        return 0
    return _TOLERANCE * settings.scale.span if protocol.has_scale else math.inf


def _finds_errors(given: Observation, expected: Observation, marks: list[str]) -> bool:
    marked = json.loads(given.get("spans") or "[]")
    errors = json.loads(expected.get("spans") or "[]")
    if not errors:
        return all(span["severity"] in ("minor", "neutral") for span in marked)
    return all(any(_overlap(span, error, marks) for span in marked) for error in errors)


def _overlap(a: dict[str, Any], b: dict[str, Any], marks: list[str]) -> bool:
    if a["category"] in marks or b["category"] in marks:
        return a["category"] == b["category"]
    if a["start"] is None or b["start"] is None:
        return a["start"] is b["start"]
    return a["side"] == b["side"] and a["start"] < b["end"] and b["start"] < a["end"]
