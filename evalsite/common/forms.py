"""How every form on the site is drawn, and how a service's refusal gets onto it."""

import hashlib
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

from django import forms
from django.contrib import messages
from django.core.files.uploadedfile import UploadedFile
from django.forms.renderers import TemplatesSetting
from django.http import HttpRequest

from evalsite.common.errors import InputError


class Renderer(TemplatesSetting):
    form_template_name = "evalsite/common/forms/form.html"
    field_template_name = "evalsite/common/forms/field.html"


@contextmanager
def errors_on(form: forms.BaseForm) -> Iterator[None]:
    """Show an `InputError` beside the field that it names, or else above the form."""
    try:
        yield
    except InputError as error:
        form.add_error(error.field if error.field in form.fields else None, str(error))


@contextmanager
def errors_as_messages(request: HttpRequest) -> Iterator[None]:
    """Show an `InputError` at the top of the next page."""
    try:
        yield
    except InputError as error:
        messages.error(request, str(error))


def content_digest(upload: UploadedFile) -> str:
    digest = hashlib.sha256()
    for chunk in upload.chunks():
        digest.update(chunk)
    upload.seek(0)
    return digest.hexdigest()


class _MultipleFileInput(forms.FileInput):
    allow_multiple_selected = True


class MultipleFileField(forms.FileField):
    widget = _MultipleFileInput

    def clean(self, data: Any, initial: Any = None) -> list[Any]:
        clean_one = super().clean
        if not data:
            clean_one(None)  # Raises if the field is required.
        return [clean_one(file) for file in data or []]
