"""What a personal link leads to."""

from django.contrib.auth.decorators import login_not_required
from django.http import HttpRequest, HttpResponse
from django.shortcuts import redirect
from django.views.decorators.cache import never_cache

from campaigns.collecting import lookups, tasks
from campaigns.models import Campaign
from campaigns.web.rating.languages import raters_language, render_for_rater
from campaigns.web.rating.views import gone, work_page


@login_not_required
@never_cache
def task_list(request: HttpRequest, token: str) -> HttpResponse:
    person = tasks.person_with(token)
    if person is None:
        return gone(request)
    places = tasks.open_places(person)
    with_language = next((each.campaign for each in places if each.campaign.language), None)
    with raters_language(request, with_language):
        context = {"name": person.name, "token": token, "tasks": tasks.tasks_for_rater(places)}
        return render_for_rater(request, "campaigns/rating/tasks.html", context)


@login_not_required
@never_cache
def task(request: HttpRequest, token: str, number: int) -> HttpResponse:
    """The rater's page, with a key that lasts only as long as the personal link."""
    person = tasks.person_with(token)
    if person is None:
        return gone(request)
    key = lookups.task_key(token, number)
    rater = lookups.rater_with(key)
    if rater is None or rater.campaign.state == Campaign.State.DRAFT:
        return redirect(person.personal_path)
    return work_page(request, rater, key, tasks=person.personal_path)
