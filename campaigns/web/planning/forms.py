import re
from typing import Any

from django import forms

from campaigns.planning.selections import read_numbers
from campaigns.planning.settings import GOAL, SETTINGS, Draft, read_draft
from campaigns.planning.shares import MOST_RATERS
from campaigns.protocols.base import Protocol
from campaigns.protocols.declaring import Setting, declared
from campaigns.protocols.screen_settings import Scale
from campaigns.web.planning.fields import form_field, form_value
from evalsite.common.errors import InputError
from mtcore.models import TestSet

_GOAL = {f"goal_{name}": part for name, part in GOAL.items()}
_NO_GOAL = {"": "None: rate every system on every segment"}


class RatersField(forms.CharField):
    """Names, one to a line, or just how many raters there are."""

    def __init__(self, **options: Any) -> None:
        help_text = "One name per line, or a number such as 12. Each rater gets a link."
        super().__init__(widget=forms.Textarea({"rows": 4}), help_text=help_text, **options)

    def clean(self, value: Any) -> list[str]:
        text = super().clean(value)
        if re.fullmatch(r"\d{1,6}", text):
            return [f"Rater {n}" for n in range(1, min(int(text), MOST_RATERS + 1) + 1)]
        # A single line is a typed list; on several lines a comma is part of a name.
        return text.splitlines() if "\n" in text else re.split("[,;]", text)


class CampaignForm(forms.Form):
    """It has a field for each setting that applies to the protocol and the test set."""

    def __init__(
        self, data: Any, testset: TestSet, protocol: Protocol, values: dict[str, Any]
    ) -> None:
        super().__init__(data)
        self.testset, self.protocol = testset, protocol
        self.offered = {name: each for name, each in SETTINGS.items() if self._applies(each)}
        if self.offered.pop("goal", None):
            self.offered |= _GOAL
        self.offered |= declared(protocol.options)
        goal = {f"goal_{name}": value for name, value in (values["goal"] or {"kind": ""}).items()}
        values = values | values["options"] | goal
        for name, setting in self.offered.items():
            self.fields[name] = form_field(setting)
            self.initial[name] = form_value(setting, values.get(name, setting.default))
        self._adapt(self.fields)

    def _applies(self, setting: Setting) -> bool:
        if not setting.label or (setting.trait and not getattr(self.protocol, setting.trait)):
            return False
        return not setting.needs or self.testset.segments.exclude(**{setting.needs: ""}).exists()

    def _adapt(self, fields: dict[str, Any]) -> None:
        """The fields whose choices depend on the test set or the protocol."""
        outputs = list(self.testset.listed_outputs())
        fields["raters"] = RatersField(required=False)
        fields["outputs"] = forms.TypedMultipleChoiceField(
            label=SETTINGS["outputs"].label,
            choices=[(o.pk, f"{o} (reference)" if o.is_reference else o) for o in outputs],
            coerce=int,
            widget=forms.CheckboxSelectMultiple,
        )
        if "baseline" in fields:
            pairs = [(output.pk, f"Each system with {output}") for output in outputs]
            fields["baseline"] = forms.TypedChoiceField(
                label=SETTINGS["baseline"].label,
                choices=[("", "All pairs of systems"), *pairs],
                coerce=int,
                required=False,
            )
        if "against" in fields:
            labels = SETTINGS["against"].choices
            fields["against"].choices = {key: labels[key] for key in self.protocol.against}
        if "labels" in fields:
            fields["labels"].help_text += " On another scale, the default labels are left out."
        if "goal_kind" in fields:
            fields["goal_kind"].choices = _NO_GOAL | dict(GOAL["kind"].choices)
            fields["goal_kind"].required = fields["goal_budget"].required = False

    def cards(self) -> dict[str, list[forms.BoundField]]:
        cards: dict[str, list[forms.BoundField]] = {}
        for name, setting in self.offered.items():
            cards.setdefault("goal" if name in _GOAL else setting.card, []).append(self[name])
        return cards

    def draft(self) -> Draft:
        values = dict(self.cleaned_data)
        usual = self.protocol.scale
        for name, setting in self.offered.items():
            if values[name] == "" and setting.default != "":
                values[name] = {} if setting.kind is dict else None
            elif values[name] and setting.is_share:
                values[name] /= 100
        values["selection"] = read_numbers(self.cleaned_data["selection"], self.testset.size)
        if values.get("scale") and SETTINGS["labels"].read(values["labels"]) == usual.labels:
            is_usual_scale = str(Scale.parse(values["scale"])) == str(usual)
            values["labels"] = usual.labels if is_usual_scale else {}
        values["options"] = {name: values[name] for name in declared(self.protocol.options)}
        if values.get("goal_kind"):
            if values["goal_budget"] is None:
                raise InputError("A goal needs a budget.", "goal_budget")
            values["goal"] = {name: values[f"goal_{name}"] for name in GOAL}
        return read_draft(self.testset, self.protocol, values)
