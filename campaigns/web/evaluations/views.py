"""An evaluation's results, their downloads, and its settings."""

from functools import partial
from typing import Any

from django.contrib import messages
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.utils.text import slugify

from campaigns.evaluations import answers, editing
from campaigns.evaluations.questions import Offer, Question, request_for_all
from campaigns.models import Evaluation
from campaigns.ratings.exports import named_for
from campaigns.results.estimates.conventions import CONVENTIONS
from campaigns.web.evaluations.forms import GroupForm, SettingsForm
from evalsite.accounts.access import fetch
from evalsite.accounts.models import Project
from evalsite.accounts.pages import action_view, acts_on, show, show_form
from evalsite.common.answer_cache import forget_answers
from evalsite.common.errors import InputError
from evalsite.common.pool import Busy
from mtcore.metrics import metrics
from mtcore.web.downloads import file_response

QUERY = ("metric", "baseline", "system", "rank_by")
_PATIENCE = 3  # Seconds, before the page says that it is being computed.


def question_in(request: HttpRequest, offer: Offer) -> Question:
    return offer.question(**{key: request.GET.get(key, "") for key in QUERY})


def ready_question(request: HttpRequest, offer: Offer) -> Question:
    """A score that is on its way would pass for a missing one, so nothing is given until then."""
    question = question_in(request, offer)
    if offer.being_scored(question):
        raise Busy
    return question


def results(request: HttpRequest, pk: int) -> HttpResponse:
    offer = Offer(fetch(request.user, Evaluation, pk))
    of_quality = [m for m in metrics().values() if not m.is_style and not m.has_own_form]
    others = [metric for metric in of_quality if metric.key not in offer.metrics]
    context: dict[str, Any] = {"offer": offer, "conventions": CONVENTIONS, "other_metrics": others}
    try:
        question = context["question"] = question_in(request, offer)
        if not (waiting := offer.being_scored(question)):
            context["page"] = answers.answer(offer, answers.page, question, patience=_PATIENCE)
        context["being_scored"] = waiting
    except Busy:
        pass
    except InputError as error:
        context["problem"] = str(error)
    status = 422 if "problem" in context else 200
    return show(
        request, "campaigns/evaluations/results.html#live", offer.evaluation, status, **context
    )


def download(request: HttpRequest, pk: int, stem: str, ending: str) -> HttpResponse:
    return evaluation_file(request, pk, f"{stem}.{ending}")


def evaluation_file(request: HttpRequest, pk: int, name: str) -> HttpResponse:
    offer = Offer(fetch(request.user, Evaluation, pk))
    question = ready_question(request, offer)
    content = answers.answer(offer, answers.file, question, name, "dark" in request.GET)
    name = f"{slugify(offer.evaluation.name) or 'evaluation'}-{name}"
    return file_response(content, named_for(name, question.metric))


@acts_on(Evaluation)
def add_metric(request: HttpRequest, evaluation: Evaluation) -> None:
    _, refusals = request_for_all(evaluation, [request.POST.get("metric", "")])
    messages.success(request, "The metric is being computed. Choose it under “Scores”.")
    for refusal in refusals:
        messages.warning(request, refusal)


def group(request: HttpRequest, pk: int) -> HttpResponse:
    project = fetch(request.user, Project, pk, edit=True)
    form = GroupForm(request.POST or None, project)
    save = partial(editing.create_evaluation, project)
    return show_form(request, "campaigns/evaluations/group.html", project, form, save)


def settings(request: HttpRequest, pk: int) -> HttpResponse:
    evaluation = fetch(request.user, Evaluation, pk, edit=True)
    form = SettingsForm(request.POST or None, evaluation)
    return show_form(request, "campaigns/evaluations/settings.html", evaluation, form, form.save)


def _delete(evaluation: Evaluation) -> None:
    evaluation.delete()
    forget_answers(evaluation.project_id)


delete = action_view(Evaluation, _delete, lambda evaluation: redirect(evaluation.project))
