"""Showing a page of a project, with or without a form."""

from collections.abc import Callable
from typing import Any

from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.accounts.access import project_context
from evalsite.accounts.models import Project
from evalsite.common.forms import errors_on
from mtcore.nmt import missing_extra


def show(
    request: HttpRequest, template: str, project: Project, part: str = "", **context: Any
) -> HttpResponse:
    """A request by htmx gets only the template's `part`, such as `#live`."""
    context |= project_context(request, project) | {"missing": missing_extra()}
    status = 422 if context.get("form") and context["form"].errors else 200
    part = part if request.headers.get("HX-Request") else ""
    return render(request, f"mtcore/{template}.html{part}", context, status=status)


def show_form(
    request: HttpRequest,
    template: str,
    project: Project,
    form: Form,
    save: Callable[..., Any],
    **context: Any,
) -> HttpResponse:
    """Passes a valid form's values to `save`, and goes to the page of the row that it returns."""
    if form.is_valid():
        with errors_on(form):
            return redirect(save(**form.cleaned_data))
    return show(request, template, project, form=form, **context)
