"""A rater's link, cap, profile and exclusion. No rating is ever changed by them."""

from collections.abc import Collection
from typing import Any

from campaigns.collecting.redealing import settle
from campaigns.models import Campaign, Participant
from campaigns.planning.shares import add_raters, update_share
from evalsite.accounts.models import new_secret
from evalsite.common.errors import InputError
from evalsite.common.languages import language_tag

LONGEST_REASON = 500


def add(campaign: Campaign, names: list[str], people: Collection[int] = ()) -> list[Participant]:
    """With shares, they get the seats that nobody else could take."""
    added = add_raters(campaign, names, people)
    settle(campaign)
    return added


def exclude(rater: Participant, reason: str) -> None:
    reason = " ".join(reason.split())
    if not 0 < len(reason) <= LONGEST_REASON:
        raise InputError(f"Give a reason of up to {LONGEST_REASON} characters.", "reason")
    rater.excluded, rater.exclusion_reason = True, reason
    rater.save(update_fields=["excluded", "exclusion_reason"])
    _deal_again(rater.campaign)


def include(rater: Participant) -> None:
    rater.excluded, rater.exclusion_reason = False, ""
    rater.save(update_fields=["excluded", "exclusion_reason"])
    _deal_again(rater.campaign)


def exclude_failed(campaign: Campaign, ids: list[int]) -> int:
    """Takes the ids that the researcher was shown, since later ratings may change who fails."""
    raters = campaign.participants.filter(pk__in=ids, excluded=False)
    count = raters.update(excluded=True, exclusion_reason="Failed the control test")
    _deal_again(campaign)
    return count


def profile_of(rater: Participant) -> dict[str, Any]:
    return {
        "professional": rater.is_professional,
        "bilingual": rater.is_bilingual,
        "native_language": rater.native_language,
    }


def set_profile(
    rater: Participant, professional: bool | None, bilingual: bool | None, native_language: str
) -> None:
    native = language_tag(native_language, "native_language") if native_language.strip() else ""
    rater.is_professional, rater.is_bilingual = professional, bilingual
    rater.native_language = native
    rater.save(update_fields=["is_professional", "is_bilingual", "native_language"])


def revoke(rater: Participant) -> None:
    """Stop the link from working. The ratings stay, and unfinished items go to others."""
    rater.revoked = True
    rater.save(update_fields=["revoked"])
    _deal_again(rater.campaign)


def renew_link(rater: Participant) -> None:
    rater.campaign.check_rated_here()
    rater.revoked, rater.token = False, new_secret()
    rater.save(update_fields=["revoked", "token"])
    _deal_again(rater.campaign)


def set_cap(rater: Participant, cap: int | None) -> None:
    rater.cap = cap
    rater.save(update_fields=["cap"])
    _deal_again(rater.campaign)


def _deal_again(campaign: Campaign) -> None:
    if not campaign.is_imported:
        update_share(campaign)
        settle(campaign)
