"""Forms that add a pretrained model, or put a model to work."""

from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from django import forms

from evalsite.common.errors import InputError
from mtcore.models import Job, TestSet, TrainedModel
from mtcore.nmt.settings import Decoding, settings_from
from mtcore.systems import translating
from mtcore.systems.translating import direction_name, request_translation
from mtcore.web.forms import SettingsForm, language_field, row_field, setting_field


class PretrainedForm(forms.Form):
    origin = forms.CharField(
        label="Hugging Face name",
        max_length=500,
        help_text="A Marian, M2M-100, NLLB or T5 model, such as google-t5/t5-small.",
    )
    source_lang = language_field("Source language", "en or English")
    target_lang = language_field("Target language", "de or pt-BR")
    name = forms.CharField(required=False, max_length=120, help_text="By default, its own.")
    prompt = forms.CharField(
        required=False,
        max_length=500,
        help_text="Goes before each sentence. T5 gets “translate English to German:” by default.",
    )


class PerplexityForm(forms.Form):
    def __init__(self, data: Any, testset: TestSet, chosen: str | None) -> None:
        super().__init__(data)
        models = translating.models_for(testset, translating=False)
        self.fields["model"] = row_field(models, label="Language model", initial=chosen)


class TranslateForm(SettingsForm):
    settings = Decoding
    placed = ("beam", "fusion")

    name = forms.CharField(
        label="System name",
        required=False,
        max_length=120,
        help_text="By default, the model’s, or what you renamed its system to.",
    )

    def __init__(self, data: Any, testset: TestSet, chosen: str | None) -> None:
        super().__init__(data)
        models = translating.models_for(testset, translating=True)
        self.fields["model"] = row_field(models, initial=chosen)
        _offer_fusion(self, models)


def translate_posted(model: TrainedModel, testset: TestSet, name: str, **data: Any) -> Job:
    """From the form or from the API, whose fields have the same names."""
    decoding = settings_from(Decoding, data)
    return request_translation(model, testset, decoding, name, data.get("language_model"))


class TrialForm(forms.Form):
    text = forms.CharField(required=False, strip=False)
    fusion = setting_field(next(each for each in fields(Decoding) if each.name == "fusion"))

    def __init__(self, data: Any, model: TrainedModel) -> None:
        super().__init__(data)
        self._ways = {" ".join(way): way for way in translating.directions_of(model)}
        if len(self._ways) > 1:
            choices = [(key, direction_name(way, " → ")) for key, way in self._ways.items()]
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
    if fitting := [each for model in models for each in translating.fusable(model)]:
        effect = "Its log-probabilities are added at each decoding step."
        form.fields["language_model"] = row_field(fitting, "none", required=False, help_text=effect)
        form.fields["fusion"].label = "Fusion weight"
        form.fields["fusion"].help_text = ""
    else:
        del form.fields["fusion"]
