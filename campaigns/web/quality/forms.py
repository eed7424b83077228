from typing import Any

from django import forms

from campaigns.collecting.raters import LONGEST_REASON


def _yes_or_no(label: str, **options: Any) -> forms.NullBooleanField:
    choices = [(None, "Not known"), (True, "Yes"), (False, "No")]
    widget = forms.Select(choices=choices)
    return forms.NullBooleanField(label=label, widget=widget, required=False, **options)


class ProfileForm(forms.Form):
    professional = _yes_or_no("Professional translator")
    bilingual = _yes_or_no("Bilingual", help_text="Reads the source language fluently.")
    native_language = forms.CharField(
        max_length=35, required=False, help_text="A name or a code, such as German or de."
    )


class ExclusionForm(forms.Form):
    reason = forms.CharField(max_length=LONGEST_REASON, help_text="It appears in the report.")
