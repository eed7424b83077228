from statistics import fmean

from django import forms
from django.http import QueryDict

from campaigns.results.marked_outputs import Error, MarkedOutput

_ORDERS = [("", "By segment"), ("worst", "Worst first"), ("disagreement", "Raters differ most")]


def menus_for(outputs: list[MarkedOutput]) -> dict[str, set[str]]:
    """The values that occur, by the name of the filter's field."""
    errors = [e for output in outputs for own in output.annotations.values() for e in own.errors]
    menus = {
        "system": {output.system for output in outputs},
        "rater": {name for output in outputs for name in output.annotations},
        "severity": {error.severity for error in errors},
    }
    if categories := {error.category for error in errors if error.category}:
        menus["category"] = categories | {name.split("/")[0] for name in categories}
    return menus


class ErrorFilter(forms.Form):
    segment = forms.CharField(required=False, max_length=200)
    order = forms.ChoiceField(required=False, choices=_ORDERS)

    def __init__(self, data: QueryDict, menus: dict[str, set[str]]) -> None:
        super().__init__(data)
        for name, values in menus.items():
            choices = [(value, value) for value in sorted(values, key=str.casefold)]
            self.fields[name] = forms.ChoiceField(required=False, choices=[("", "All"), *choices])
        self.order_fields(["system", "rater", "category", "severity"])

    def chosen(self, outputs: list[MarkedOutput], *, higher_is_better: bool) -> list[MarkedOutput]:
        if not self.is_valid():
            return []
        outputs = list(filter(self._fits, outputs))
        if self.cleaned_data["order"] == "worst":
            outputs.sort(key=lambda output: fmean(_scores(output)), reverse=not higher_is_better)
        elif self.cleaned_data["order"] == "disagreement":
            outputs.sort(key=lambda output: min(_scores(output)) - max(_scores(output)))
        return outputs

    def _fits(self, output: MarkedOutput) -> bool:
        """An output needs a fitting error. A chosen segment also shows its outputs without any."""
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
        wanted = self.cleaned_data
        names = ("", error.category, error.category.split("/")[0])
        return wanted["severity"] in ("", error.severity) and wanted.get("category", "") in names


def _scores(output: MarkedOutput) -> list[float]:
    return [own.score for own in output.annotations.values() if own.score is not None] or [0]
