"""Showing a page of a project, with or without a form, and answering its buttons."""

from collections.abc import Callable
from typing import Any

from django.db.models import Model
from django.forms import Form
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect, render
from django.views.decorators.http import require_POST

from evalsite.accounts.access import M, fetch, project_of, rights
from evalsite.common.forms import errors_as_messages, errors_on

View = Callable[..., HttpResponse]
Action = Callable[[HttpRequest, Any], object]
NextPage = Callable[[Any], HttpResponse]  # From the row that was acted on.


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
    context |= {"project": project, **rights(request.user, project)}
    return render(request, template, context, status=status)


def show_form(
    request: HttpRequest, template: str, row: Model, form: Form, save: Callable[..., Any]
) -> HttpResponse:
    """Passes a valid form's values to `save`, and goes to the page of the row that it returns."""
    if form.is_valid():
        with errors_on(form):
            return redirect(save(**form.cleaned_data))
    return show(request, template, row, form=form)


def acts_on(
    model: type[Model], then: NextPage = redirect, *, coordinators: bool = False
) -> Callable[[Action], View]:
    """Makes a button's view from a function of the request and the row that it changes."""

    def decorate(action: Action) -> View:
        @require_POST
        def view(request: HttpRequest, pk: int) -> HttpResponse:
            row = fetch(request.user, model, pk, edit=True, coordinators=coordinators)
            with errors_as_messages(request):
                action(request, row)
            return then(row)

        return view

    return decorate


def action_view(model: type[M], action: Callable[[M], object], then: NextPage = redirect) -> View:
    return acts_on(model, then)(lambda request, row: action(row))


def to_list(name: str) -> NextPage:
    """Leads to a project's list once a row is deleted, and back to the row if that was refused."""
    return lambda row: redirect(row) if row.pk else redirect(name, row.project_id)
