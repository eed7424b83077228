"""From choosing a protocol to the launch."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.urls import reverse
from django.views.decorators.http import require_POST

from campaigns import deleting
from campaigns.models import Campaign
from campaigns.planning import drafts, launch
from campaigns.planning.selections import read_numbers, write_numbers
from campaigns.planning.settings import stored_values
from campaigns.protocols import protocols
from campaigns.web.planning.forms import CampaignForm
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import action_view, acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_as_messages, errors_on
from mtcore.models import TestSet


def new_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    testset = fetch(request.user, TestSet, pk, edit=True)
    protocol = protocols().get(request.GET.get("protocol", ""))
    if protocol is None:
        offered = protocols().values()
        return show(request, "campaigns/planning/choose_protocol.html", testset, protocols=offered)
    form = CampaignForm(request.POST or None, testset, protocol, None)
    if "selected" in request.GET:
        form.initial.update(request.session.get(f"selection-{pk}", {}))
    return _save(request, form, None)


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


def edit_campaign(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=True)
    if campaign.state != Campaign.State.DRAFT:
        messages.error(request, "This campaign has been launched, so its settings are frozen.")
        return redirect(campaign)
    values = stored_values(campaign)
    form = CampaignForm(request.POST or None, campaign.rated_testset, campaign.protocol, values)
    return _save(request, form, campaign)


@acts_on(Campaign)
def launch_campaign(request: HttpRequest, campaign: Campaign) -> None:
    launch.launch(campaign)
    messages.success(request, "The campaign is open. Send each rater their link.")


delete_draft = action_view(Campaign, deleting.delete_draft, lambda draft: redirect(draft.project))


def _save(request: HttpRequest, form: CampaignForm, campaign: Campaign | None) -> HttpResponse:
    if form.is_valid():
        with errors_on(form):
            return redirect(drafts.save_draft(form.draft(), campaign))
    return show(request, "campaigns/planning/form.html", form.testset, form=form)
