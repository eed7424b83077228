"""A test set's page Glossary."""

from django import forms
from django.contrib import messages
from django.core.paginator import Paginator
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from evalsite.accounts.access import fetch
from evalsite.accounts.pages import action_view, show
from evalsite.common.forms import errors_on
from mtcore.models import TestSet
from mtcore.scoring.glossary_changes import remove_glossary, set_glossary
from mtcore.testsets.glossaries.listing import TERMS_ON_A_PAGE, listing_of
from mtcore.testsets.saving import input_file


class GlossaryForm(forms.Form):
    file = forms.FileField(
        help_text="TBX, or a table (CSV, TSV or XLSX) with a column for each language."
    )
    encoding = forms.CharField(
        required=False, max_length=30, help_text="Only if the file is not Unicode."
    )


def glossary(request: HttpRequest, pk: int) -> HttpResponse:
    is_sent = request.method == "POST"
    testset = fetch(request.user, TestSet, pk, edit=is_sent)
    form = GlossaryForm(request.POST, request.FILES) if is_sent else GlossaryForm()
    if form.is_valid():
        with errors_on(form):
            file = input_file(form.cleaned_data["file"], form.cleaned_data["encoding"])
            warnings = set_glossary(testset, file)
            messages.success(request, "The glossary is saved.")
            for warning in warnings:
                messages.warning(request, warning)
            return redirect("glossary", testset.pk)
    listing = listing_of(testset, request.GET.get("search", ""), request.GET.get("page"))
    page = listing and Paginator(range(listing.matching), TERMS_ON_A_PAGE).page(listing.page)
    template = "mtcore/glossaries/glossary.html"
    return show(request, template, testset, form=form, listing=listing, page=page)


remove = action_view(TestSet, remove_glossary, lambda testset: redirect("glossary", testset.pk))
