"""Pages that say what would be lost, and ask before it is."""

from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns import deleting
from campaigns.collecting.progress import with_progress
from campaigns.models import Participant
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import show


class ConfirmForm(forms.Form):
    """With ratings at stake, a click is not enough: their number has to be typed."""

    ratings = forms.CharField()

    def __init__(self, request: HttpRequest, ratings: int) -> None:
        super().__init__(request.POST if request.method == "POST" else None)
        self.expected = ratings
        field = self.fields["ratings"]
        field.label = f"Type {ratings} to confirm"
        field.widget.attrs |= {"autocomplete": "off", "inputmode": "numeric"}
        if not ratings:
            del self.fields["ratings"]

    def clean_ratings(self) -> str:
        typed = self.cleaned_data["ratings"]
        if "".join(filter(str.isdigit, typed)) != str(self.expected):
            raise forms.ValidationError(
                f"The number is now {self.expected}. If raters are at work, pause them first."
            )
        return typed


def delete(request: HttpRequest, pk: int, model: type[deleting.Holder]) -> HttpResponse:
    holder = cast(deleting.Holder, fetch(request.user, model, pk, edit=True))
    project = holder if isinstance(holder, Project) else holder.project
    kind = model._meta.verbose_name
    campaigns = deleting.campaigns_in(holder)
    ratings = deleting.count_ratings(campaigns)
    form = ConfirmForm(request, ratings)
    obstacle = deleting.why_kept(holder)
    if form.is_valid() and not obstacle:
        deleting.delete(holder)
        messages.success(request, f"The {kind} “{holder}” is deleted.")
        return redirect("projects" if holder is project else project)
    listed = with_progress(campaigns).order_by("pk")
    context = {"holder": holder, "kind": kind, "campaigns": listed, "ratings": ratings}
    context["obstacle"] = obstacle
    return show(request, "campaigns/deleting/delete.html", project, form=form, **context)


def erase_rater(request: HttpRequest, pk: int) -> HttpResponse:
    rater = fetch(request.user, Participant, pk, edit=True)
    if request.method == "POST":
        deleting.erase_rater(rater, comments="comments" in request.POST)
        messages.success(request, f"The details are erased. The ratings stay, under “{rater}”.")
        return redirect(rater.campaign)
    return show(request, "campaigns/deleting/erase.html", rater.campaign, rater=rater)
