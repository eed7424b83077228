"""The health check, and the administrator's page."""

from typing import Any

from django.contrib import messages
from django.contrib.auth.decorators import login_not_required
from django.db import connection
from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.template.defaultfilters import pluralize
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evalsite.accounts.access import require_administrator
from evalsite.accounts.models import User
from evalsite.accounts.projects import disable
from evalsite.accounts.users import make_administrator, reset_path
from evalsite.operations import status
from mtcore.models import Endpoint


@login_not_required
@never_cache
def health(request: HttpRequest) -> HttpResponse:
    """200 while raters can work, which takes the database but no worker and no broker."""
    answers = status.database_answers()
    body = {
        "status": "ok" if answers else "down",
        "database": {"engine": connection.vendor, "ok": answers},
        "disk": {"ok": not status.disk_is_low()},
        "workers": [{"queue": each.role, "device": each.device} for each in status.workers()],
    }
    return JsonResponse(body, status=200 if answers else 503)


def site(request: HttpRequest) -> HttpResponse:
    require_administrator(request.user)
    return _page(request)


@require_POST
@never_cache
def change_researcher(request: HttpRequest, pk: int) -> HttpResponse:
    require_administrator(request.user)
    researcher = get_object_or_404(User, pk=pk)
    action = request.POST.get("action")
    if action == "reset":
        link = request.build_absolute_uri(reset_path(researcher))
        return _page(request, reset_for=researcher, reset_link=link)
    if researcher == request.user:  # So that the site always keeps an administrator.
        messages.error(request, "Only another administrator can change your account.")
    elif action == "promote":
        make_administrator(researcher)
    elif action == "demote":
        User.objects.filter(pk=pk).update(is_superuser=False)
    elif action == "enable":
        User.objects.filter(pk=pk).update(is_active=True)
    elif action == "disable" and (left := disable(researcher)):
        messages.warning(
            request,
            f"{researcher} was the only editor of {left} project{pluralize(left)}, which nobody"
            " can change until the account is enabled again.",
        )
    return redirect("site")


def _page(request: HttpRequest, **context: Any) -> HttpResponse:
    context |= {"status": status, "researchers": User.objects.order_by("username")}
    context["endpoints"] = Endpoint.objects.prefetch_related("projects")
    return render(request, "evalsite/operations/site.html", context)
