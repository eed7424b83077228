from typing import cast

from django import forms
from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect

from campaigns import renaming
from evalsite.accounts.access import fetch, project_of
from evalsite.accounts.models import User
from evalsite.accounts.pages import show
from evalsite.common.forms import errors_on
from evalsite.common.stale_forms import EditForm
from mtcore.models import Output


class RenameForm(EditForm):
    name = forms.CharField(max_length=120, widget=forms.TextInput({"autofocus": True}))

    def __init__(self, request: HttpRequest, row: renaming.Named) -> None:
        super().__init__(request.POST or None, initial={"name": str(row), "everywhere": True})
        if isinstance(row, Output) and (count := renaming.outputs_of_system(row).count()) > 1:
            self.fields["everywhere"] = forms.BooleanField(
                label=f"In all {count:,} test sets that have this system",
                help_text=f"Otherwise only in {row.testset}.",
                required=False,
            )


def rename(request: HttpRequest, pk: int, model: type[renaming.Named]) -> HttpResponse:
    row = cast(renaming.Named, fetch(request.user, model, pk, edit=True))
    back = row.testset if isinstance(row, Output) else row
    kind = "system" if isinstance(row, Output) else model._meta.verbose_name
    form = RenameForm(request, row)
    if form.is_valid():
        with errors_on(form):
            renaming.rename(cast(User, request.user), row, **form.cleaned_data)
            messages.success(request, f"The {kind} is now named “{row}”.")
            return redirect(back)
    context = {"form": form, "row": row, "kind": kind, "back": back}
    return show(request, "campaigns/renaming/rename.html", project_of(row), **context)
