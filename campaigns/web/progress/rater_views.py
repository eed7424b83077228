"""The page on which one rater's link, maximum and share are managed."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns.collecting import raters, redealing
from campaigns.models import Participant
from campaigns.results.wording import abridged, count
from campaigns.web import rater_lists
from campaigns.web.progress.forms import CapForm, MoveForm, movable_screens
from campaigns.web.share_changes import on_share
from campaigns.web.stale_links import check_link_unchanged, link_fingerprint
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_as_messages, errors_on


def rater(request: HttpRequest, pk: int) -> HttpResponse:
    rater = fetch(request.user, Participant, pk, edit=True, coordinators=True)
    campaign = rater.campaign
    action = None if campaign.is_imported else request.POST.get("action")
    if action in ("revoke", "renew"):
        with errors_as_messages(request):
            messages.success(request, _change_link(rater, action, request.POST.get("seen", "")))
            return redirect(campaign)
        return redirect("rater", pk)
    cap = CapForm(request.POST if action == "cap" else None, initial={"cap": rater.cap})
    if cap.is_valid():
        messages.success(request, _set_cap(rater, cap.cleaned_data["cap"]))
        return redirect(campaign)
    move = MoveForm(request.POST if action == "move" else None, rater)
    if move.is_valid():
        with errors_on(move):
            to, screens = list(move.cleaned_data["to"]), move.cleaned_data["screens"]
            messages.success(request, _move(rater, to, screens))
            return redirect(campaign)
    context = {"rater": rater, "cap": cap, "seen": link_fingerprint(rater)}
    context["movable"] = movable_screens(rater)
    if context["movable"] or move.is_bound:
        context |= _takers(request, move)
    status = 422 if cap.errors or move.errors else 200
    return show(request, "campaigns/progress/rater.html", campaign, status, **context)


def _takers(request: HttpRequest, move: MoveForm) -> dict[str, object]:
    by_work_left = move.takers.order_by("screens_left", "pk")
    names = list(by_work_left.values_list("pk", "name"))
    found = rater_lists.searched(request, names)
    move.offer(list(by_work_left.filter(pk__in=found[: rater_lists.PAGE])))
    return {
        "move": move,
        "has_takers": bool(names),
        "has_search": len(names) > rater_lists.PAGE,
        "unlisted": len(found[rater_lists.PAGE :]),
    }


def _change_link(rater: Participant, action: str, seen: str) -> str:
    check_link_unchanged(rater, seen)
    left = rater.screens_left
    if action == "renew":
        raters.renew_link(rater)
        text = f"{rater} has a new link, and the old one does not work. Send them the new one."
        return text + on_share(rater, left)
    raters.revoke(rater)
    return f"The link of {rater} is revoked.{on_share(rater, left)}"


def _set_cap(rater: Participant, cap: int | None) -> str:
    left = rater.screens_left
    raters.set_cap(rater, cap)
    limit = "has no maximum" if cap is None else f"can answer at most {count(cap, 'screen')}"
    return f"{rater} {limit}.{on_share(rater, left)}"


def _move(rater: Participant, to: list[Participant], screens: int | None) -> str:
    planned = rater.campaign.planned
    moved = redealing.move_rest(rater, to, screens)
    cause = "Nobody gets a screen twice, more than their maximum, or half of a document."
    if not moved:
        raise InputError(f"Nothing could be moved. {cause}")
    text = f"Moved {count(moved, 'screen')} from {rater} to {abridged(to)}."
    if rater.screens_left and (screens is None or moved < screens):
        text += f" {rater} keeps {rater.screens_left:,}. {cause}"
    if (dropped := planned - rater.campaign.planned) > 0:
        text += f" The plan loses {count(dropped, 'control screen')} that could check only {rater}."
    return text
