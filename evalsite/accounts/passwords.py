"""Changing a password, and choosing a new one through a link from an administrator."""

from typing import Any

from axes.utils import reset as unlock
from django.contrib.auth.forms import SetPasswordForm
from django.contrib.auth.views import PasswordChangeView, PasswordResetConfirmView
from django.contrib.messages.views import SuccessMessageMixin
from django.http import HttpResponse
from django.urls import reverse_lazy

from evalsite.accounts.forms import ChangePasswordForm, NewPasswordForm


class Change(SuccessMessageMixin, PasswordChangeView):
    form_class = ChangePasswordForm
    template_name = "evalsite/accounts/password.html"
    success_url = reverse_lazy("account")
    success_message = "Your password is changed, and your other browsers are signed out."


class Reset(SuccessMessageMixin, PasswordResetConfirmView):
    form_class = NewPasswordForm
    template_name = "evalsite/accounts/password.html"
    success_url = reverse_lazy("login")
    success_message = "Your password is changed. Sign in with it."

    def form_valid(self, form: "SetPasswordForm[Any]") -> HttpResponse:
        unlock(username=form.user.get_username())  # Whoever forgot it has probably been guessing.
        return super().form_valid(form)

    def render_to_response(self, context: dict[str, Any], **options: Any) -> HttpResponse:
        return super().render_to_response(context, status=200 if self.validlink else 404)
