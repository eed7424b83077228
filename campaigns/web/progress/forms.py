import re
from typing import Any

from django import forms

from campaigns.planning.shares import MOST_RATERS

LARGEST = 2**31 - 1


class RatersField(forms.CharField):
    """Names, one to a line, or just how many raters there are."""

    def __init__(self, **options: Any) -> None:
        help_text = "One name a line, or a number such as 12. Each rater gets a link."
        super().__init__(widget=forms.Textarea({"rows": 4}), help_text=help_text, **options)

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        if re.fullmatch(r"\d{1,6}", text):
            return [f"Rater {n}" for n in range(1, min(int(text), MOST_RATERS + 1) + 1)]
        # A single line is a typed list; on several lines a comma is part of a name.
        return text.splitlines() if "\n" in text else re.split("[,;]", text)


class AddRatersForm(forms.Form):
    raters = RatersField(label="New raters")


class CapForm(forms.Form):
    cap = forms.IntegerField(
        label="Most items",
        required=False,
        min_value=0,
        max_value=LARGEST,
        help_text="Leave empty for no limit. What they leave unfinished goes to the others.",
    )
