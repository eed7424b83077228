"""A sheet's period and rate, as the page and the API both read them from the address."""

import re
from datetime import date
from decimal import Decimal
from typing import Any

from django import forms
from django.core.validators import MaxValueValidator, MinValueValidator

from campaigns.collecting.workload import UNITS, Rate, SheetQuery
from campaigns.models import Campaign
from campaigns.web.names import blind_names
from evalsite.accounts.models import Project
from mtcore.files.numbers import is_ambiguous

_PRICE = re.compile(r"[0-9]{1,9}|[0-9]{0,9}[.,][0-9]{1,6}")


def _day(label: str) -> forms.DateField:
    return forms.DateField(
        label=label,
        required=False,
        input_formats=["%Y-%m-%d"],
        widget=forms.DateInput({"type": "date"}),
        validators=[MinValueValidator(date(1970, 1, 1)), MaxValueValidator(date(2999, 12, 31))],
        error_messages={"invalid": "Give a day such as 2026-01-31."},
    )


class SheetForm(forms.Form):
    rate = forms.CharField(
        required=False, widget=forms.TextInput({"inputmode": "decimal", "placeholder": "Optional"})
    )
    per = forms.ChoiceField(
        choices=UNITS,
        required=False,
        error_messages={"invalid_choice": f"Choose one of {', '.join(UNITS)}."},
    )

    def __init__(self, query: Any) -> None:
        super().__init__(query)
        # `from` cannot be the name of an attribute.
        self.fields = {"from": _day("From"), "to": _day("To")} | self.fields

    def clean_rate(self) -> Decimal | None:
        typed = self.cleaned_data["rate"]
        if not typed:
            return None
        if not _PRICE.fullmatch(typed):
            raise forms.ValidationError(
                "Give a number such as 0.08 or 0,08, with up to six decimals, and without a "
                "currency or a mark for thousands."
            )
        if is_ambiguous(typed):
            whole = re.sub("[.,]", "", typed)
            raise forms.ValidationError(f"This can be read in two ways. Give {whole} or {typed}0.")
        return Decimal(typed.replace(",", "."))

    def clean(self) -> None:
        given = self.cleaned_data
        if given.get("from") and given.get("to") and given["to"] < given["from"]:
            self.add_error("to", "The period ends before it begins.")
        if given.get("rate") is not None and given.get("per") == "":
            self.add_error("per", f"Say what the rate is for: one of {', '.join(UNITS)}.")

    def query_for(self, holder: Campaign | Project, request: Any) -> SheetQuery:
        given = self.cleaned_data
        rate = None if given["rate"] is None else Rate(given["rate"], given["per"])
        return SheetQuery(holder, given["from"], given["to"], rate, blind_names(holder, request))
