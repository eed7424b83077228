from typing import cast

from django.contrib.auth import login
from django.contrib.auth.decorators import login_not_required
from django.db import transaction
from django.db.models import Count
from django.http import Http404, HttpRequest, HttpResponse
from django.shortcuts import get_object_or_404, redirect, render
from django.utils.crypto import constant_time_compare
from django.views.decorators.cache import never_cache
from django.views.decorators.http import require_POST

from evalsite.accounts import projects, users
from evalsite.accounts.access import visible
from evalsite.accounts.forms import ProjectForm, SignUpForm
from evalsite.accounts.models import ApiToken, Project, User
from evalsite.common.forms import errors_on
from evalsite.common.once import secret_for

_BACKEND = "django.contrib.auth.backends.ModelBackend"


@login_not_required
def setup(request: HttpRequest, key: str) -> HttpResponse:
    expected = users.setup_key()
    if not expected or not constant_time_compare(key, expected):
        raise Http404
    known = User.objects.filter(username=request.POST.get("username", "")).first()
    form = SignUpForm(request.POST or None, instance=known)
    if form.is_valid():
        user = form.save()
        users.make_administrator(user)
        login(request, user, _BACKEND)
        return redirect("projects")
    return render(request, "evalsite/accounts/setup.html", {"form": form})


@login_not_required
def join(request: HttpRequest, key: str) -> HttpResponse:
    invitation = get_object_or_404(projects.open_invitations(), key=key)
    form = SignUpForm(request.POST if request.method == "POST" else None)
    signed_in = request.user.is_authenticated
    if request.method == "POST" and (signed_in or form.is_valid()):
        with errors_on(form), transaction.atomic():
            user = cast(User, request.user) if signed_in else form.save()
            projects.accept(invitation, user)
            login(request, user, _BACKEND)
            return redirect(invitation.project)
    return render(request, "evalsite/accounts/join.html", {"form": form, "invitation": invitation})


def project_list(request: HttpRequest) -> HttpResponse:
    form = ProjectForm(request.POST or None)
    if form.is_valid():
        return redirect(projects.create_project(cast(User, request.user), **form.cleaned_data))
    listed = visible(request.user, Project, coordinators=True).annotate(
        testset_count=Count("testsets", distinct=True),
        campaign_count=Count("campaigns", distinct=True),
    )
    context = {"form": form, "projects": listed.order_by("-pk")}
    return render(request, "evalsite/accounts/projects.html", context)


@never_cache
def account(request: HttpRequest) -> HttpResponse:
    user = cast(User, request.user)
    token = None
    if request.method == "POST":
        secret = secret_for(request)
        if secret.is_new:
            users.issue_token(user, secret.text)
        token = secret.text if users.token_owner(secret.text) else None  # It may be revoked by now.
    context = {"new_token": token, "tokens": user.tokens.order_by("-pk")}
    return render(request, "evalsite/accounts/account.html", context)


@require_POST
def revoke_token(request: HttpRequest, pk: int) -> HttpResponse:
    get_object_or_404(ApiToken, pk=pk, user=request.user).delete()
    return redirect("account")
