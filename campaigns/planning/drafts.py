"""Creating and changing a campaign before its launch."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from django.db import transaction

from campaigns.models import Campaign, Entry
from campaigns.models.campaigns import Selection
from campaigns.planning.budget import save_goal
from campaigns.planning.controls import MOST_CONTROLS
from campaigns.planning.planner import Planner
from campaigns.planning.selections import checked_numbers
from campaigns.planning.shares import add_raters
from campaigns.protocols.base import Protocol
from campaigns.protocols.settings import ScreenSettings
from evalsite.common.errors import InputError
from mtcore.models import Output, TestSet

COPIED = (
    *("name", "only_original", "seed", "raters_per_item", "double_share", "cap", "controls"),
    *("by_document", "scores_document", "language", "crowd_size", "crowd_code"),
)
"""The fields that a draft and a campaign have in common."""


@dataclass(frozen=True)
class Draft:
    name: str
    testset: TestSet
    protocol: Protocol
    outputs: list[int]
    raters: list[str]
    settings: ScreenSettings
    segments: int | None = None
    only_original: bool = True
    seed: int = 1
    raters_per_item: int = 1
    double_share: float = 0
    cap: int | None = None
    selection: list[int] | None = None  # Segment numbers. The sample is drawn from these alone.
    controls: float = 0
    by_document: bool = False
    scores_document: bool = False
    language: str = ""
    crowd_size: int = 0
    crowd_code: str = ""
    goal: Mapping[str, Any] | None = None


@transaction.atomic
def save_draft(draft: Draft, campaign: Campaign | None = None) -> Campaign:
    """Create a campaign, or replace a draft's settings. A plan that cannot be met is refused."""
    outputs = _chosen_outputs(draft)
    _check_settings(draft)
    _check_plan(draft)
    campaign = _emptied(campaign) if campaign else Campaign()
    campaign.project, campaign.testset = draft.testset.project, draft.testset
    campaign.protocol_key, campaign.settings_json = draft.protocol.key, draft.settings.to_json()
    campaign.sample_size, campaign.crowd_limit = draft.segments, draft.crowd_size
    for name in COPIED:
        setattr(campaign, name, getattr(draft, name))
    campaign.save()
    Entry.objects.bulk_create(Entry(campaign=campaign, output=output) for output in outputs)
    if draft.selection:
        numbers = sorted(set(checked_numbers(draft.selection, draft.testset.size)))
        Selection.objects.create(campaign=campaign, numbers=numbers)
    if any(name.strip() for name in draft.raters) or not draft.crowd_size:
        add_raters(campaign, draft.raters)
    save_goal(campaign, draft.goal)
    Planner(campaign).check()
    return campaign


def delete_draft(campaign: Campaign) -> None:
    if not Campaign.objects.filter(pk=campaign.pk, state=Campaign.State.DRAFT).delete()[0]:
        raise InputError("This campaign has been launched. Close it instead.")


def _emptied(campaign: Campaign) -> Campaign:
    campaign = Campaign.objects.select_for_update().get(pk=campaign.pk)
    if campaign.state != Campaign.State.DRAFT:
        raise InputError("This campaign has been launched, so its settings are frozen.")
    campaign.entries.all().delete()
    campaign.participants.all().delete()
    Selection.objects.filter(campaign=campaign).delete()
    return campaign


def _chosen_outputs(draft: Draft) -> list[Output]:
    available = draft.testset.outputs.defer("texts").in_bulk()
    if unknown := [pk for pk in draft.outputs if pk not in available]:
        raise InputError(f"Output {unknown[0]} does not belong to {draft.testset}.", "outputs")
    outputs = [available[pk] for pk in sorted(set(draft.outputs))]
    draft.protocol.check_systems(len(outputs), draft.settings.options)
    return outputs


def _check_settings(draft: Draft) -> None:
    if draft.settings.against not in draft.protocol.against:
        choices = " or ".join(draft.protocol.against)
        raise InputError(f"{draft.protocol.name} is rated against {choices}.", "against")
    if draft.settings.baseline not in (None, *draft.outputs):
        raise InputError("The baseline must be one of the chosen systems.", "baseline")


def _check_plan(draft: Draft) -> None:
    if not 0 <= draft.controls <= MOST_CONTROLS:
        raise InputError(f"Controls are a share from 0 to {MOST_CONTROLS}.", "controls")
    if draft.scores_document and not draft.by_document:
        raise InputError("Only whole documents can be scored as a whole.", "scores_document")
    if draft.protocol.edits_text and draft.controls:
        raise InputError("A translator never sees a segment twice, so no controls.", "controls")
    if draft.protocol.edits_text and draft.scores_document:
        raise InputError("Post-editing gives no scores.", "scores_document")
    if draft.double_share and draft.raters_per_item > 1:
        raise InputError(
            "Choose either several raters for each item, or a share to be rated twice.",
            "double_share",
        )
