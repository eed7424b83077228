"""A project's studies: the recipe, the steps and the report."""

from typing import Any

from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify

from campaigns.models import Study
from campaigns.studies import running
from campaigns.studies.recipes.keys import Mistakes
from campaigns.studies.report import as_html, cached_results
from campaigns.studies.shipped import shipped_recipes
from campaigns.web.studies.forms import RecipeForm
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import action_view, show, to_list
from evalsite.common import pool
from mtcore.display.sections import parts_of, render_part
from mtcore.web.downloads import file_response


def project_studies(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk)
    rows = [_standing(study) for study in project.studies.all()]
    return show(request, "campaigns/studies/list.html", project, rows=rows)


def new_study(request: HttpRequest, pk: int) -> HttpResponse:
    return _recipe_form(request, Study(project=fetch(request.user, Project, pk, edit=True)))


def edit_study(request: HttpRequest, pk: int) -> HttpResponse:
    return _recipe_form(request, fetch(request.user, Study, pk, edit=True))


def _recipe_form(request: HttpRequest, study: Study) -> HttpResponse:
    start = request.GET.get("recipe", "")
    form = RecipeForm(study, request.POST or None, request.FILES or None, start)
    context: dict[str, Any] = {"form": form, "shipped": {} if study.pk else shipped_recipes()}
    if form.is_valid():
        study.recipe, study.changes = form.cleaned_data["recipe"], form.cleaned_data["changes"]
        may_name_paths = getattr(request.user, "is_superuser", False)
        try:
            if "check" not in request.POST:
                return redirect(running.start(study, may_name_paths))
            context["plan"] = running.checked_recipe(study, may_name_paths).steps.values()
        except Mistakes as error:
            context["mistakes"] = error.lines
    status = 422 if "mistakes" in context else 200
    return show(request, "campaigns/studies/recipe.html", study, status, **context)


def study(request: HttpRequest, pk: int) -> HttpResponse:
    found = fetch(request.user, Study, pk)
    return show(request, "campaigns/studies/steps.html#standing", found, **_standing(found))


def _standing(study: Study) -> dict[str, Any]:
    steps = study.listed_steps()
    return {
        "study": study,
        "steps": steps,
        "state": study.state_of(steps),
        "finished": sum(step.is_finished for step in steps),
        "current": next((step for step in steps if not step.is_finished), None),
    }


def report(request: HttpRequest, pk: int) -> HttpResponse:
    found = fetch(request.user, Study, pk)
    context = _standing(found) | {"results": cached_results(found), "files": request.path}
    return show(request, "campaigns/studies/report.html", found, **context)


def report_file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    found = fetch(request.user, Study, pk)
    results = cached_results(found)
    if name != "report.html":
        return file_response(render_part(parts_of(results.sections), name), name)
    content = pool.run(as_html, found, results, size=0)
    return file_response(content.encode(), f"{slugify(found.name) or 'study'}-report.html")


delete_study = action_view(Study, running.delete, to_list("studies"))
