"""Forms for corpora and models. Settings' fields come from `mtcore.nmt.settings`."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from django import forms

from evalsite.common.errors import InputError
from evalsite.common.languages import language_name
from mtcore.models.training import TrainedModel
from mtcore.nmt.settings import CleaningRules, Decoding
from mtcore.systems import translating


class SettingsForm(forms.Form):
    settings: Any
    placed: tuple[str, ...] = ()  # The settings that the template places itself.

    def __init__(self, *arguments: Any, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._added = [f.name for f in fields(self.settings) if f.metadata and f.name != "method"]
        for setting in fields(self.settings):
            if setting.name in self._added:
                self.fields[setting.name] = _field(setting)

    def advanced(self) -> list[forms.BoundField]:
        """The settings that apply, less those that the template places itself."""
        return [self[n] for n in self._added if n in self.fields and n not in self.placed]

    def advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced())


def _field(setting: Any) -> forms.Field:
    about = setting.metadata
    shared = {"required": False, "help_text": about["help"], "initial": setting.default}
    if about["choices"]:
        choices = [(choice, choice) for choice in about["choices"]]
        automatic = [("", "automatic")] * (setting.default is None)
        return forms.ChoiceField(choices=automatic + choices, **shared)
    field = (forms.IntegerField if about["kind"] is int else forms.FloatField)(**shared)
    if setting.default is None and setting.name not in ("minutes", "steps", "top_k"):
        field.widget.attrs["placeholder"] = "automatic"
    return field


def _rows(rows: Sequence[Any], none: str = "", **options: Any) -> forms.Field:
    """A choice among rows that are already at hand. With `widget`, of any number of them."""
    by_key = {str(row.pk): row for row in rows}
    choices = [("", none)] * bool(none) + [(key, str(row)) for key, row in by_key.items()]
    if "widget" in options:
        return forms.TypedMultipleChoiceField(choices=choices, coerce=by_key.get, **options)
    return forms.TypedChoiceField(choices=choices, coerce=by_key.get, empty_value=None, **options)


def _language(label: str, example: str, required: bool = True) -> forms.CharField:
    return forms.CharField(
        label=label, required=required, max_length=35, help_text=f"Such as {example}."
    )


class CorpusForm(SettingsForm):
    settings = CleaningRules

    name = forms.CharField(max_length=120)
    source_lang = _language("Source language", "en or English", required=False)
    target_lang = _language("Target language", "de or pt-BR", required=False)
    source = forms.FileField(label="Source file", required=False)
    target = forms.FileField(label="Target file", required=False)
    source_path = forms.CharField(label="Or its path on the server", required=False)
    target_path = forms.CharField(label="Or its path on the server", required=False)
    encoding = forms.CharField(
        required=False, max_length=30, help_text="Only if it is not Unicode: for example cp1252."
    )


class PretrainedForm(forms.Form):
    origin = forms.CharField(
        label="Hugging Face name",
        max_length=500,
        help_text="A Marian, M2M-100, NLLB or T5 model, such as google-t5/t5-small.",
    )
    source_lang = _language("Source language", "en or English")
    target_lang = _language("Target language", "de or pt-BR")
    name = forms.CharField(required=False, max_length=120, help_text="By default, its own.")
    prompt = forms.CharField(
        required=False,
        max_length=500,
        help_text="Goes before each segment. T5 gets “translate English to German:” by default.",
    )


class TranslateForm(SettingsForm):
    settings = Decoding
    placed = ("beam", "fusion")

    name = forms.CharField(
        label="System name", required=False, max_length=120, help_text="By default, the model’s."
    )

    def __init__(self, data: Any, models: Sequence[TrainedModel], chosen: str | None) -> None:
        super().__init__(data)
        self.fields["model"] = _rows(models, initial=chosen)
        _offer_fusion(self, models)


class TrialForm(forms.Form):
    text = forms.CharField(required=False, strip=False)
    fusion = _field(next(each for each in fields(Decoding) if each.name == "fusion"))

    def __init__(self, data: Any, model: TrainedModel) -> None:
        super().__init__(data)
        self._ways = {" ".join(way): way for way in translating.directions_of(model)}
        if len(self._ways) > 1:
            choices = [(key, arrowed(way)) for key, way in self._ways.items()]
            self.fields["direction"] = forms.ChoiceField(choices=choices, required=False)
        _offer_fusion(self, [model])

    def trial(self) -> dict[str, Any]:
        """The arguments of `request_trial`."""
        if not self.is_valid():
            name, errors = next(iter(self.errors.items()))
            raise InputError(f"{self[name].label}: {errors[0]}", name)
        given = {name: v for name, v in self.cleaned_data.items() if v is not None}
        return given | {"direction": self._ways.get(given.get("direction", ""), ())}


def _offer_fusion(form: forms.Form, models: Sequence[TrainedModel]) -> None:
    if fitting := dict.fromkeys(each for model in models for each in translating.fusable(model)):
        form.fields["language_model"] = _rows(
            list(fitting), "none", required=False, help_text="It gets a say in each next token."
        )
        form.fields["fusion"].label = "Its weight"
        form.fields["fusion"].help_text = ""
    else:
        del form.fields["fusion"]


def arrowed(languages: Sequence[str]) -> str:
    return " → ".join(map(language_name, languages))


class PerplexityForm(forms.Form):
    def __init__(self, data: Any, models: Sequence[TrainedModel], chosen: str | None) -> None:
        super().__init__(data)
        self.fields["model"] = _rows(models, label="Language model", initial=chosen)
