"""The rater's page. It is a shell: static/rater/ fills it through the rater's API."""

from typing import Any

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.templatetags.static import static
from django.urls import reverse
from django.utils.translation import gettext
from django.views.decorators.cache import never_cache

from campaigns.collecting import blinding, lookups
from campaigns.models import Campaign, Participant
from campaigns.planning.terms import has_terms
from campaigns.web.rating.languages import raters_language, render_for_rater
from campaigns.web.rating.media import admit_to_media
from evalsite.accounts.access import fetch
from evalsite.common import pool
from evalsite.common.errors import InputError


@login_not_required
@never_cache
def rate(request: HttpRequest, token: str) -> HttpResponse:
    rater = lookups.rater_with(token)
    if rater is None or rater.campaign.is_imported:
        return gone(request)
    return work_page(request, rater, token)


def work_page(
    request: HttpRequest, rater: Participant, token: str, tasks: str = ""
) -> HttpResponse:
    """`tasks` is the address of the rater's list, if they came from there."""
    campaign = rater.campaign
    config = {
        "api": reverse("rate-next").removesuffix("next/"),
        "token": token,
        "storage": blinding.storage_prefix(rater),
        "tutorial": rater.practised < campaign.practice_items and campaign.state == "open",
        "crowd": rater.is_crowd,
    }
    response = rater_page(request, campaign, config, rater=rater, tasks=tasks)
    admit_to_media(response, rater, token)
    return response


def gone(request: HttpRequest) -> HttpResponse:
    with raters_language(request):
        return render_for_rater(request, "campaigns/rating/gone.html", {}, status=404)


def preview(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk)
    if campaign.is_imported:
        return redirect(campaign)
    try:
        items = pool.run(blinding.preview_items, campaign, size=campaign.count_texts())
    except InputError:
        return redirect(campaign)  # Its page gives the reason.
    return rater_page(request, campaign, {"preview": items}, back=campaign.get_absolute_url())


def rater_page(
    request: HttpRequest, campaign: Campaign, config: dict[str, Any], **context: Any
) -> HttpResponse:
    protocol = campaign.protocol
    # The page loads the scripts and styles of these only where an item may need them.
    config = config | {
        "screen": static(f"rater/screens/{protocol.screen}.js"),
        "hasMediaOrNotes": campaign.rated_testset.segments.exclude(media="", note="").exists(),
        "hasTerms": has_terms(campaign),
    }
    with raters_language(request, campaign):
        context |= {
            "config": blinding.screen_for_rater(campaign) | config,
            "protocol": protocol,
            "shows_several": protocol.shows_several(campaign.settings),
            "question": gettext(protocol.question),
            "instructions": blinding.instructions_for_rater(campaign),
        }
        return render_for_rater(request, "campaigns/rating/page.html", context)
