"""Adding systems to a launched campaign."""

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns.collecting.additions import add_outputs, why_no_additions
from campaigns.models import Campaign
from campaigns.results.wording import abridged, count
from evalsite.accounts.access import fetch
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on
from mtcore.web.forms import row_field


def add_systems(request: HttpRequest, pk: int) -> HttpResponse:
    campaign = fetch(request.user, Campaign, pk, edit=True)
    template = "campaigns/additions/add_systems.html"
    if obstacle := why_no_additions(campaign):
        return show(request, template, campaign, obstacle=obstacle)
    others = list(campaign.rated_testset.listed_outputs().exclude(entries__campaign=campaign))
    form = forms.Form(request.POST if request.method == "POST" else None)
    form.fields["output"] = row_field(others, many=True, label="Systems to add")
    if form.is_valid():
        with errors_on(form):
            chosen = form.cleaned_data["output"]
            seats = add_outputs(campaign, [output.pk for output in chosen])
            work = f"That takes {count(seats, 'more rating')}." if seats else "No text is new."
            messages.success(request, f"Added {abridged(chosen)}. {work}")
            return redirect(campaign)
    return show(request, template, campaign, form=form, others=others)
