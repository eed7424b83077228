"""Showing a page of a project, with or without a form."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render

from evalsite.accounts.access import can_edit, project_of
from evalsite.common.forms import errors_on


def show(
    request: HttpRequest, template: str, row: Model, status: int = 200, /, **context: Any
) -> HttpResponse:
    """The page about a row, which the template knows by its model's name, such as `campaign`.

    With a template such as `job.html#live`, htmx gets that part, and a browser the whole page.
    """
    if "HX-Request" not in request.headers:
        template = template.partition("#")[0]
    if context.get("form") and context["form"].errors:
        status = 422
    project = project_of(row)
    context[str(row._meta.model_name)] = row
    context |= {"project": project, "can_edit": can_edit(request.user, project)}
    return render(request, template, context, status=status)


def show_form(
    request: HttpRequest, template: str, row: Model, form: Form, save: Callable[..., Any]
) -> HttpResponse:
    """Passes a valid form's values to `save`, and goes to the page of the row that it returns."""
    if form.is_valid():
        with errors_on(form):
            return redirect(save(**form.cleaned_data))
    return show(request, template, row, form=form)
