from collections.abc import Iterable
from statistics import fmean
from typing import Any

from django import forms

from campaigns.results.marked_outputs import Error, MarkedOutput

_ORDERS = [("", "By segment"), ("worst", "Worst first"), ("disagreement", "Raters differ most")]


class ErrorFilter(forms.Form):
    segment = forms.CharField(required=False, max_length=200)
    order = forms.ChoiceField(required=False, choices=_ORDERS)

    def __init__(self, data: Any, outputs: list[MarkedOutput]) -> None:
        super().__init__(data)
        self._outputs = outputs
        annotations = (own for output in outputs for own in output.annotations.values())
        kinds = {(error.severity, error.category) for own in annotations for error in own.errors}
        categories = {category for _, category in kinds if category}
        self._offer("system", {output.system for output in outputs})
        self._offer("rater", {name for output in outputs for name in output.annotations})
        self._offer("severity", {severity for severity, _ in kinds})
        if categories:
            self._offer("category", categories | {name.split("/")[0] for name in categories})
        self.order_fields(["system", "rater", "category", "severity"])

    def _offer(self, name: str, values: Iterable[str]) -> None:
        choices = [("", "All"), *((value, value) for value in sorted(values, key=str.casefold))]
        self.fields[name] = forms.ChoiceField(required=False, choices=choices)

    def chosen(self, *, higher_is_better: bool) -> list[MarkedOutput]:
        if not self.is_valid():
            return []
        outputs = list(filter(self._fits, self._outputs))
        if self.cleaned_data["order"] == "worst":
            outputs.sort(key=lambda output: fmean(_scores(output)), reverse=not higher_is_better)
        elif self.cleaned_data["order"] == "disagreement":
            outputs.sort(key=lambda output: min(_scores(output)) - max(_scores(output)))
        return outputs

    def _fits(self, output: MarkedOutput) -> bool:
        """An output needs a fitting error, but one segment can be read with its flawless ones."""
        wanted = self.cleaned_data
        if wanted["system"] not in ("", output.system):
            return False
        if wanted["segment"] not in ("", str(output.segment)):
            return False
        chosen = [own for name, own in output.annotations.items() if wanted["rater"] in ("", name)]
        if wanted["segment"] and not (wanted["severity"] or wanted.get("category")):
            return bool(chosen)
        return any(self._is_wanted(error) for own in chosen for error in own.errors)

    def _is_wanted(self, error: Error) -> bool:
        severity, category = self.cleaned_data["severity"], self.cleaned_data.get("category", "")
        names = ("", error.category, error.category.split("/")[0])
        return severity in ("", error.severity) and category in names


def _scores(output: MarkedOutput) -> list[float]:
    return [own.score for own in output.annotations.values() if own.score is not None] or [0]
