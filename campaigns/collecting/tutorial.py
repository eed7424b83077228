"""Practice items: written on a draft, answered before the real work, and never counted."""

import json
from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations
from typing import Any

from django.db import transaction
from django.db.models import F

from campaigns.models import Campaign, Participant
from campaigns.models.campaigns import Practice
from campaigns.planning.drafts import new_practice
from campaigns.planning.launch import draft_row
from campaigns.planning.settings import PracticeSettings
from evalsite.common.errors import InputError

_TOLERANCE = 0.2  # Of the scale's length, and at least one point.
Row = dict[str, Any]
"""What the protocol observes about one text, under one criterion."""


@dataclass(frozen=True)
class Feedback:
    agrees: bool
    may_go_on: bool
    expected: dict[str, Any]
    explanation: str


@transaction.atomic
def add_practice(
    campaign: Campaign,
    source: str,
    texts: list[str],
    explanation: str,
    expected: dict[str, Any] | None = None,
) -> Practice:
    _check_draft(campaign)
    item = PracticeSettings(source, texts, expected, explanation)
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
    agrees = _agrees(campaign, _rows(practice, answer), _rows(practice, practice.expected))
    may_go_on = agrees or not campaign.tutorial_required
    here = Participant.objects.filter(pk=rater.pk, practised=number - 1)
    here.update(
        practised=number if may_go_on else number - 1,
        practice_misses=F("practice_misses") + int(not agrees),
    )
    return Feedback(agrees, may_go_on, practice.expected, practice.explanation)


def skip(rater: Participant) -> None:
    if rater.campaign.tutorial_required:
        raise InputError("This tutorial is required.")
    Participant.objects.filter(pk=rater.pk).update(practised=rater.campaign.practice_items)


def _check_draft(campaign: Campaign) -> None:
    """The lock keeps a launch from counting the practice items before this change is stored."""
    if not draft_row(campaign.pk).select_for_update().exists():
        raise InputError("This campaign has been launched, so its tutorial is frozen.")


def _rows(practice: Practice, answer: Mapping[str, Any]) -> list[Row]:
    protocol, settings = practice.campaign.protocol, practice.campaign.settings
    return [row for one in practice.read_answer(answer) for row in protocol.observe(one, settings)]


def _agrees(campaign: Campaign, given: list[Row], expected: list[Row]) -> bool:
    """Near scores, the expected preferences, and a mark on each expected error."""
    if campaign.protocol.edits_text:
        return True  # Many translations are right, so the expected one is only an example.
    pairs = list(zip(given, expected, strict=True))
    furthest = max(abs(g["score"] - e["score"]) for g, e in pairs)
    if campaign.protocol.has_scale and furthest > max(1, _TOLERANCE * campaign.settings.scale.span):
        return False
    for (given_a, a), (given_b, b) in combinations(pairs, 2):
        wanted, found = a["score"] - b["score"], given_a["score"] - given_b["score"]
        if wanted and a.get("criterion") == b.get("criterion") and wanted * found <= 0:
            return False
    return all(_finds_errors(g.get("spans") or "[]", e.get("spans") or "[]") for g, e in pairs)


def _finds_errors(given_json: str, expected_json: str) -> bool:
    given, expected = json.loads(given_json), json.loads(expected_json)
    if not expected:
        return all(span["severity"] in ("minor", "neutral") for span in given)
    return all(any(_overlap(span, wanted) for span in given) for wanted in expected)


def _overlap(a: dict[str, Any], b: dict[str, Any]) -> bool:
    if a["start"] is None or b["start"] is None:
        return a["start"] is b["start"]
    return a["side"] == b["side"] and a["start"] < b["end"] and b["start"] < a["end"]
