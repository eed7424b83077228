from typing import Any

from django import forms
from django.contrib.auth.forms import PasswordChangeForm, SetPasswordForm, UserCreationForm

from evalsite.accounts.models import Role, User

_PASSWORD_RULE = "At least 8 characters, and not a common one."


class SignUpForm(UserCreationForm):
    usable_password = None

    class Meta:
        model = User
        fields = ("username",)
        help_texts = {"username": ""}  # noqa: RUF012

    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["password1"].help_text = _PASSWORD_RULE
        self.fields["password2"].help_text = ""

    def clean_username(self) -> str:
        # The first researcher may have made this name with `evalsite token` already.
        username = self.cleaned_data["username"]
        return username if username == self.instance.username else super().clean_username()


class NewPasswordForm(SetPasswordForm):
    def __init__(self, *args: Any, **options: Any) -> None:
        super().__init__(*args, **options)
        self.fields["new_password1"].help_text = _PASSWORD_RULE
        self.fields["new_password2"].help_text = ""


class ChangePasswordForm(PasswordChangeForm, NewPasswordForm):
    pass


class ProjectForm(forms.Form):
    name = forms.CharField(label="Project name", max_length=120)


class RoleForm(forms.Form):
    role = forms.ChoiceField(
        choices=[
            (Role.EDITOR, "Editor: uploads and runs campaigns"),
            (Role.VIEWER, "Viewer: reads, also the results"),
            (Role.COORDINATOR, "Coordinator: manages raters, sees no results"),
        ]
    )
