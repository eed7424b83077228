"""Checking a new item of a campaign's tutorial."""

from collections.abc import Mapping
from typing import Any

from campaigns.models import Campaign
from campaigns.models.campaigns import Practice
from campaigns.planning.orders import most_texts
from evalsite.common.errors import InputError

MOST_ITEMS = 50


def new_practice(
    campaign: Campaign,
    number: int,
    source: str,
    texts: list[str],
    explanation: str,
    expected: Mapping[str, Any] | None,
) -> Practice:
    """It is not saved, and the campaign need not be."""
    protocol = campaign.protocol
    if number > MOST_ITEMS:
        raise InputError(f"A tutorial has at most {MOST_ITEMS} items.", "tutorial")
    if protocol.edits_text:
        texts = texts or [""]
    fewest, most = 2 if protocol.side_by_side else 1, most_texts(protocol)
    if not fewest <= len(texts) <= most:
        wanted = f"{fewest} to {most}" if fewest < most else most
        raise InputError(f"A practice item here has {wanted} translation(s).", "texts")
    if not source and campaign.settings.against != "nothing":
        raise InputError(f"A practice item needs its {campaign.settings.against}.", "source")
    practice = Practice(campaign=campaign, source=source, texts=texts, explanation=explanation)
    if expected is not None:
        practice.expected = protocol.write_answers(practice.read_answer(expected))
    return practice
