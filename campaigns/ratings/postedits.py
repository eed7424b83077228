"""Saving translators' final texts as a new reference."""

from campaigns.models import Campaign
from campaigns.ratings.judgements import ratings_of
from campaigns.ratings.reuse import excluded_raters
from evalsite.common import pool
from evalsite.common.errors import InputError
from mtcore.models import Output
from mtcore.testsets.formats.base import Column, Texts
from mtcore.testsets.saving import add_outputs


def save_as_reference(
    campaign: Campaign, name: str, condition: str = "", translator: str = ""
) -> Output:
    """Each segment gets its newest translation. Those without one stay uncovered."""
    campaign.check_rated_here()
    size = campaign.planned + campaign.rated_testset.size
    return pool.run(_save, campaign, name, condition, translator, size=size)


def _save(campaign: Campaign, name: str, condition: str, translator: str) -> Output:
    testset = campaign.rated_testset
    excluded = excluded_raters(campaign)
    texts: Column = [None] * testset.size
    for rating in ratings_of(campaign):
        is_wanted = condition in ("", rating.system) and translator in ("", rating.rater)
        if rating.edited and is_wanted and rating.rater not in excluded:
            texts[int(rating.segment) - 1] = rating.edited
    if not any(texts):
        raise InputError("There is no finished translation of this kind yet.")
    provenance = {"post_edited_in": campaign.name, "condition": condition or "any"}
    return add_outputs(testset, Texts([], references={name: texts}), provenance)[0]


def condition_names(campaign: Campaign) -> list[str]:
    item = campaign.items.first()
    own = [offer["condition"] for offer in item.candidates if "condition" in offer] if item else []
    return [*own, *campaign.outputs().values_list("system__name", flat=True)]
