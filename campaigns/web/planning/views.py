"""From choosing a test set and a protocol to the launch."""

from collections.abc import Callable
from contextlib import suppress
from functools import partial
from typing import Any

from django.contrib import messages
from django.http import Http404, HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_GET, require_POST

from campaigns import deleting
from campaigns.models import Campaign
from campaigns.planning import copying, drafts, launch
from campaigns.planning.selections import read_numbers, write_numbers
from campaigns.planning.settings import SETTINGS, Draft, stored_values
from campaigns.protocols import protocols
from campaigns.protocols.screen_settings import Scale
from campaigns.results.wording import listed
from campaigns.web.planning import review, suggestions
from campaigns.web.planning.fields import form_value
from campaigns.web.planning.forms import CampaignForm
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import action_view, acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_as_messages, errors_on
from mtcore.models import TestSet

_FORM = "campaigns/planning/form.html"
_KEPT = "What you typed is below, and you can save it as a new draft."


def choose_testset(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    testsets = list(project.testsets.order_by("-pk"))
    if len(testsets) == 1:
        return redirect("new-campaign", testsets[0].pk)
    return show(request, "campaigns/planning/choose_testset.html", project, testsets=testsets)


def new_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    protocol = protocols().get(request.GET.get("protocol", ""))
    if protocol is None:
        offered = protocols().values()
        return show(request, "campaigns/planning/choose_protocol.html", testset, protocols=offered)
    form = CampaignForm(request.POST or None, testset, protocol, None)
    if "selected" in request.GET:
        form.initial.update(request.session.get(f"selection-{pk}", {}))
    return _saved(form, drafts.save_draft) or show(request, _FORM, testset, form=form)


@require_POST
def from_selection(request: HttpRequest, pk: int) -> HttpResponse:
    """Start a campaign on chosen segments. The list can be too long for an address."""
    testset = fetch(request.user, TestSet, pk, edit=True)
    with errors_as_messages(request):
        numbers = read_numbers(request.POST.get("segments", ""), testset.size)
        if not numbers:
            raise InputError("No segment is selected.")
        outputs = request.POST.getlist("outputs")
        chosen = {"outputs": outputs} if outputs else {}
        request.session[f"selection-{pk}"] = {"selection": write_numbers(numbers), **chosen}
        return redirect(reverse("new-campaign", args=[pk], query={"selected": 1}))
    return redirect(testset)


@require_GET
def moved_labels(request: HttpRequest) -> HttpResponse:
    """For the form's script: the labels that the form would store with this scale."""
    labels = request.GET.get("labels", "")
    if protocol := protocols().get(request.GET.get("protocol", "")):
        with suppress(InputError):  # The form says what is wrong once it is sent.
            typed = SETTINGS["labels"].read(labels)
            moved = suggestions.labels_for(
                Scale.parse(request.GET.get("scale", "")), typed, protocol
            )
            labels = labels if moved == typed else form_value(SETTINGS["labels"], moved)
    return JsonResponse({"labels": labels})


def copy_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    """The campaign form, filled in from another campaign."""
    source = fetch(request.user, Campaign, pk, edit=True)
    testsets = copying.testsets_for(source)
    chosen = request.GET.get("testset")
    if not (testset := next((t for t in testsets if chosen in (None, str(t.pk))), None)):
        raise Http404("The project has no such test set with any of these systems.")
    proposal = copying.propose(source, testset)
    values = suggestions.carried_over(source, testset, proposal.values)
    form = CampaignForm(request.POST or None, testset, source.protocol, values, is_stored=False)
    context = {"form": form, "source": source, "testsets": testsets, "proposal": proposal}
    saved = _saved(form, partial(copying.save_copy, source))
    return saved or show(request, _FORM, testset, **context)


def edit_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    try:
        campaign = fetch(request.user, Campaign, pk, edit=True)
    except Http404:
        return _after_discarding(request)
    if campaign.state == Campaign.State.DRAFT:
        testset, values = campaign.rated_testset, stored_values(campaign)
        form = CampaignForm(request.POST or None, testset, campaign.protocol, values)
        save = partial(drafts.save_draft, campaign=campaign, version=campaign.draft_version)
        if saved := _saved(form, save):
            return saved
        if launch.draft_row(pk).exists():
            return show(request, _FORM, testset, form=form)
    if request.method == "POST" and not campaign.is_imported:
        return _after_launching(request, campaign)
    messages.error(request, "This campaign has been launched, so its settings are frozen.")
    return redirect(campaign)


def _after_launching(request: HttpRequest, campaign: Campaign) -> HttpResponse:
    testset = campaign.rated_testset
    typed: Any = request.POST.copy()
    typed["name"] = copying.free_name(campaign.project, typed.get("name", ""))
    values = copying.propose(campaign, testset).values
    form = CampaignForm(typed, testset, campaign.protocol, values, is_stored=False)
    frozen = "was launched after you opened this form, so its settings are frozen"
    form.add_error(None, f"“{campaign}” {frozen}, and your changes were not saved. {_KEPT}")
    action = reverse("copy-campaign", args=[campaign.pk])
    return show(request, _FORM, testset, form=form, action=action)


def _after_discarding(request: HttpRequest) -> HttpResponse:
    pk, protocol = (
        request.POST.get("testset", ""),
        protocols().get(request.POST.get("protocol", "")),
    )
    if not (protocol and pk.isdecimal()):
        raise Http404("There is no such campaign.")
    testset = fetch(request.user, TestSet, int(pk[:18]), edit=True)
    form = CampaignForm(request.POST, testset, protocol, None)
    form.add_error(None, f"This draft was discarded after you opened this form. {_KEPT}")
    action = reverse("new-campaign", args=[testset.pk], query={"protocol": protocol.key})
    return show(request, _FORM, testset, form=form, action=action)


@acts_on(Campaign)
def launch_campaign(request: HttpRequest, campaign: Campaign) -> None:
    campaign.check_rated_here()
    changes = listed(
        [f"“{c}”" for c in review.changes_since(request.POST.get("seen", ""), campaign)]
    )
    if campaign.state != Campaign.State.DRAFT:
        since = f" Since you opened the plan, these have changed: {changes}." if changes else ""
        messages.warning(request, f"It was launched already, and is {campaign.state}.{since}")
    elif changes:
        changed = f"The plan changed after you opened it, in {changes}"
        raise InputError(f"{changed}, so nothing was launched. Check it, and launch it again.")
    else:
        launch.launch(campaign, campaign.draft_version)
        messages.success(request, f"The campaign is open. {_whom_to_tell(campaign)}")


def _whom_to_tell(campaign: Campaign) -> str:
    if not campaign.participants.exclude(person=None).exists():
        return "Send each rater their link."
    has_others = campaign.participants.filter(person=None).exists()
    others = " Send each of the others their link." if has_others else ""
    return f"The project’s raters find it under their personal links.{others}"


delete_draft = action_view(Campaign, deleting.delete_draft, lambda draft: redirect(draft.project))


def _saved(form: CampaignForm, save: Callable[[Draft], Campaign]) -> HttpResponse | None:
    """The way to the draft's page, or else the form has errors or was not sent."""
    if form.is_valid():
        with errors_on(form):
            return redirect(save(form.draft()))
    return None
