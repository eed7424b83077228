from dataclasses import dataclass, replace
from typing import Any

from django import forms

from campaigns.planning.earlier import reusable
from campaigns.planning.prefill_origins import origins_for
from campaigns.planning.selections import read_numbers
from campaigns.planning.settings import GOAL, SETTINGS, Draft, read_draft
from campaigns.protocols.base import Protocol
from campaigns.protocols.declaring import Setting, declared
from campaigns.protocols.screen_settings import Scale
from campaigns.web.people.fields import PeopleField, RatersField
from campaigns.web.planning import suggestions
from campaigns.web.planning.fields import form_field, form_value
from evalsite.common.stale_forms import EditForm, as_sent
from mtcore.models import TestSet

_GOAL = {f"goal_{name}": part for name, part in GOAL.items()}
_NO_GOAL = {"": "None: rate every system on every segment"}
_ASKED = ("outputs", "segments", "people", "raters", "reuse")  # All other fields are folded away.
_NOTES = {  # What the form does that the API does not.
    "labels": "The default labels move with the scale.",
    "dealing": "Choosing a goal switches to it.",
    "double_share": "Unless you change it, it grows for a small sample, and is left out where "
    "there is one rater or several per screen.",
}


@dataclass(frozen=True)
class Fold:
    fields: list[forms.BoundField]
    is_open: bool


class CampaignForm(EditForm):
    """It has a field for each setting that applies to the protocol and the test set.

    `values` are those of the draft to be edited, or of a copy that is not stored yet.
    Without them it is the form for a new campaign.
    """

    def __init__(
        self,
        data: Any,
        testset: TestSet,
        protocol: Protocol,
        values: dict[str, Any] | None,
        *,
        is_stored: bool = True,
    ) -> None:
        super().__init__(data)
        self.testset, self.protocol = testset, protocol
        self.offered = {name: each for name, each in SETTINGS.items() if self._applies(each)}
        if self.offered.pop("goal", None):
            self.offered |= _GOAL
        self.offered |= declared(protocol.options)
        self.origins = reusable(testset, protocol)
        if not self.origins:
            self.offered.pop("reuse", None)
        prefills = self._prefills() if protocol.marks_errors else {}
        if values and values["prefill"] and values["prefill"] not in prefills:
            prefills[values["prefill"]] = "An origin that is gone"
        if prefills:
            choices = {"": "None: raters start from unmarked texts"} | prefills
            self.offered["prefill"] = replace(SETTINGS["prefill"], choices=choices)
        else:
            self.offered.pop("prefill", None)
            self.offered.pop("planted", None)
        for name, setting in self.offered.items():
            self.fields[name] = form_field(setting)
        self._add_rows(self.fields, values["raters"] if values else [], is_stored)
        self._adapt(self.fields)
        starting = suggestions.starting_values(testset, protocol)
        self.initial = self._shown(values or starting)
        suggested = suggestions.suggested(testset, protocol, values or starting)
        self._usual = self._shown(starting | suggested if values else starting)
        # A stored value that differs from the suggestion was somebody's choice.
        self._following = [
            name for name in suggested if not values or values.get(name) == suggested[name]
        ]
        self.default_name = self.fields["name"].widget.attrs["placeholder"] = self.initial["name"]
        self.fields["name"].required = False
        if not (values and is_stored):
            # Left empty, the form is the same when Back loads it again with the next free name.
            self.initial["name"] = ""
            del self.fields["seen"]  # Nothing that changes meanwhile could be overwritten.

    def _prefills(self) -> dict[str, str]:
        return origins_for(self.testset)

    def _shown(self, values: dict[str, Any]) -> dict[str, Any]:
        goal = {f"goal_{name}": value for name, value in (values["goal"] or {"kind": ""}).items()}
        values = values | values["options"] | goal
        return {
            name: form_value(setting, values.get(name, setting.default))
            for name, setting in self.offered.items()
        }

    def _applies(self, setting: Setting) -> bool:
        return self.applies_to(self.testset, setting)

    def applies_to(self, testset: TestSet, setting: Setting) -> bool:
        if not setting.label or (setting.trait and not getattr(self.protocol, setting.trait)):
            return False
        return not setting.needs or testset.segments.exclude(**{setting.needs: ""}).exists()

    def _add_rows(self, fields: dict[str, Any], raters: list[str], is_stored: bool) -> None:
        """The fields whose choices are the test set's or the project's."""
        outputs = list(self.testset.listed_outputs())
        fields["raters"] = RatersField(
            self.testset.project_id, kept=raters, is_stored=is_stored, label="Raters"
        )
        fields["people"] = PeopleField(self.testset)
        fields["outputs"] = forms.TypedMultipleChoiceField(
            label=SETTINGS["outputs"].label,
            choices=[(o.pk, f"{o} (reference)" if o.is_reference else o) for o in outputs],
            coerce=int,
            widget=forms.CheckboxSelectMultiple,
        )
        if "reuse" in fields:
            fields["reuse"] = forms.TypedMultipleChoiceField(
                label=SETTINGS["reuse"].label,
                help_text=SETTINGS["reuse"].help,
                choices=[(origin.pk, origin.name) for origin in self.origins],
                coerce=int,
                required=False,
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

    def _adapt(self, fields: dict[str, Any]) -> None:
        if "against" in fields:
            labels = SETTINGS["against"].choices
            fields["against"].choices = {key: labels[key] for key in self.protocol.against}
        for name in _NOTES.keys() & fields.keys():
            fields[name].help_text += f" {_NOTES[name]}"
        if "goal_kind" in fields:
            fields["goal_kind"].choices = _NO_GOAL | dict(GOAL["kind"].choices)
            fields["goal_kind"].required = False

    def folds(self) -> dict[str, Fold]:
        """By card. A fold is open if it holds an error, or a value that it did not start with."""
        cards: dict[str, list[forms.BoundField]] = {}
        for name, setting in self.offered.items():
            card = "goal" if name in _GOAL else "name" if name == "name" else setting.card
            if name not in _ASKED:
                cards.setdefault(card, []).append(self[name])
        return {card: Fold(each, any(map(self._stands_out, each))) for card, each in cards.items()}

    def _stands_out(self, field: forms.BoundField) -> bool:
        if field.name == "name":  # Its fold's heading shows the stored name.
            return self.is_bound and bool(field.errors or field.name in self.changed_data)
        usual = as_sent(field, self._usual[field.name])
        return bool(field.errors) or as_sent(field, field.value()) != usual

    def draft(self) -> Draft:
        selection = read_numbers(self.cleaned_data["selection"], self.testset.size)
        name = self.cleaned_data["name"] or self.default_name
        return self.draft_on(self.testset, {"name": name, "selection": selection})

    def draft_on(self, testset: TestSet, own: dict[str, Any]) -> Draft:
        """`own` are values that take the place of the fields'."""
        values = dict(self.cleaned_data)
        for name, setting in self.offered.items():
            if values[name] == "" and setting.default != "":
                values[name] = {} if setting.kind is dict else None
            elif values[name] and setting.is_share:
                values[name] /= 100
        values |= own
        if self.protocol.has_scale:
            scale = Scale.parse(values["scale"]) if values["scale"] else self.protocol.scale
            labels = SETTINGS["labels"].read(values["labels"])
            values["labels"] = suggestions.labels_for(scale, labels, self.protocol)
        values["options"] = {name: values[name] for name in declared(self.protocol.options)}
        if values.get("goal_kind"):
            values["goal"] = {name: values[f"goal_{name}"] for name in GOAL}
        suggested = suggestions.suggested(testset, self.protocol, values)
        for name in self._following:
            if name not in self.changed_data:
                values[name] = suggested[name]
        return read_draft(testset, self.protocol, values)
