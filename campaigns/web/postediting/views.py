"""A post-editing campaign's translation memory, and its texts as a reference."""

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns.models import Campaign
from campaigns.planning import translation_memory
from campaigns.ratings.postedits import save_as_reference
from campaigns.web.postediting.forms import ReferenceForm
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import acts_on, show
from evalsite.common.errors import InputError
from evalsite.common.forms import errors_on
from mtcore.testsets.saving import input_file


@acts_on(Campaign)
def change_memory(request: HttpRequest, campaign: Campaign) -> None:
    if request.POST.get("action") == "remove":
        translation_memory.remove_memory(campaign)
    elif uploads := request.FILES.getlist("file"):
        translation_memory.attach_memory(campaign, input_file(uploads[0]))
    else:
        raise InputError("Choose the memory’s file.")


def new_reference(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=True)
    if campaign.is_imported or not campaign.protocol.edits_text:
        return redirect(campaign)
    form = ReferenceForm(request.POST or None, campaign=campaign)
    if form.is_valid():
        with errors_on(form):
            saved = save_as_reference(campaign, **form.cleaned_data)
            covered = f"{saved.coverage:,} of the {saved.testset.size:,} segments"
            messages.success(request, f"The reference {saved} covers {covered}.")
            return redirect(saved.testset)
    return show(request, "campaigns/postediting/new_reference.html", campaign, form=form)
