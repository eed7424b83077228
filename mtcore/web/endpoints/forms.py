"""The forms that send a test set to an endpoint. The API's keys are the same."""

from collections.abc import Mapping
from typing import Any

from django import forms

from mtcore.llm.messages import Sampling
from mtcore.llm.prompts import DEFAULT_PROMPT, LONGEST_PROMPT
from mtcore.models import TestSet
from mtcore.systems.endpoints.asking import Asking
from mtcore.systems.endpoints.judging import Judging
from mtcore.systems.endpoints.translating import Translating
from mtcore.web.previews import PreviewedForm

LARGEST_NUMBER = 2**31 - 1
HELP = {
    "temperature": "Leave it out for a reasoning model that takes none.",
    "max_completion_tokens": "For each answer, with its reasoning. By default, the server’s.",
    "seed": "Another seed asks anew, where the same one takes the cached answers.",
    "reasoning_effort": "Such as low or high, for a model that takes it.",
    "ask_again": "Such as those that were cut off or empty. Otherwise the cached ones are used.",
    "name": "By default, the model’s.",
    "prompt": "{source}, {source_lang}, {target_lang}, {document}, {glossary} and {note} are "
    "filled in. A paragraph is left out where its document, glossary or note is empty.",
    "with_document": "Each segment is still a request of its own, so this takes more tokens.",
}


def asking_from(data: Mapping[str, Any]) -> Asking:
    sampling = Sampling(
        data["model"],
        data["temperature"],
        data["max_completion_tokens"],
        data["seed"],
        data["reasoning_effort"] or None,
    )
    return Asking(data["endpoint"], sampling, data["ask_again"])


def translating_from(testset: TestSet, data: Mapping[str, Any]) -> Translating:
    return Translating(
        testset, asking_from(data), data["name"], data["prompt"], data["with_document"]
    )


def judging_from(testset: TestSet, data: Mapping[str, Any]) -> Judging:
    return Judging(testset, asking_from(data), data["outputs"])


class AskingForm(PreviewedForm):
    """It starts nothing but what its preview has counted."""

    kind: str  # Of its job.
    folded = ("temperature", "max_completion_tokens", "seed", "reasoning_effort", "ask_again")

    endpoint = forms.TypedChoiceField(coerce=int)
    model = forms.CharField(max_length=200, widget=forms.TextInput({"list": "models"}))
    temperature = forms.FloatField(required=False, initial=0, help_text=HELP["temperature"])
    max_completion_tokens = forms.IntegerField(
        label="Token limit",
        required=False,
        max_value=LARGEST_NUMBER,
        help_text=HELP["max_completion_tokens"],
    )
    seed = forms.IntegerField(
        required=False, min_value=0, max_value=LARGEST_NUMBER, help_text=HELP["seed"]
    )
    reasoning_effort = forms.SlugField(
        required=False, max_length=20, help_text=HELP["reasoning_effort"]
    )
    ask_again = forms.BooleanField(
        label="Ask again where an earlier answer was of no use",
        required=False,
        help_text=HELP["ask_again"],
    )
    max_requests = forms.IntegerField(required=False)

    def __init__(self, data: Any, testset: TestSet) -> None:
        super().__init__(data)
        self.testset = testset
        self.endpoints = list(testset.project.endpoints.all())
        choices: Any = self.fields["endpoint"]
        choices.choices = [(each.pk, each.name) for each in self.endpoints]
        self.models = list(dict.fromkeys(m for each in self.endpoints for m in each.allowed_models))
        if self.endpoints and self.endpoints[0].allowed_models:
            self.initial["model"] = self.models[0]
        if last := testset.project.jobs.filter(kind=self.kind).order_by("pk").last():
            self.take_over(last.parameters)

    def take_over(self, parameters: Mapping[str, Any]) -> None:
        """The project's last settings, so that the next system or test set is treated alike."""
        asking = parameters["asking"]
        self.initial.update(asking["sampling"], endpoint=asking["endpoint"])

    def work(self) -> Translating | Judging:
        raise NotImplementedError

    def reading_options(self) -> list[str]:
        return [repr(self[name].data) for name in self.fields if name != "max_requests"]

    def advanced(self) -> list[forms.BoundField]:
        return [self[name] for name in self.folded]

    def advanced_errors(self) -> bool:
        return any(field.errors for field in self.advanced())


class TranslatingForm(AskingForm):
    kind = "llm-translate"

    name = forms.CharField(
        label="System name", required=False, max_length=120, help_text=HELP["name"]
    )
    prompt = forms.CharField(
        max_length=LONGEST_PROMPT,
        initial=DEFAULT_PROMPT,
        widget=forms.Textarea({"rows": 15}),
        help_text=HELP["prompt"],
    )
    with_document = forms.BooleanField(
        label="Show the model each segment’s document",
        required=False,
        help_text=HELP["with_document"],
    )

    def __init__(self, data: Any, testset: TestSet) -> None:
        super().__init__(data, testset)
        if not testset.segments.exclude(document="").exists():
            field = self.fields["with_document"]
            field.disabled, field.help_text = True, "This test set has no documents."
            self.initial["with_document"] = False

    def take_over(self, parameters: Mapping[str, Any]) -> None:
        super().take_over(parameters)
        self.initial.update(with_document=parameters["with_document"])
        if parameters["testset"] == self.testset.pk:  # It may spell out the languages.
            self.initial.update(prompt=parameters["prompt"])

    def work(self) -> Translating:
        return translating_from(self.testset, self.cleaned_data)


class JudgingForm(AskingForm):
    kind = "llm-judge"

    def __init__(self, data: Any, testset: TestSet) -> None:
        super().__init__(data, testset)
        names = dict(testset.outputs.values_list("pk", "system__name"))
        self.fields["outputs"] = forms.TypedMultipleChoiceField(
            label="Translations",
            choices=list(names.items()),
            initial=list(names),
            coerce=int,
            widget=forms.CheckboxSelectMultiple,
            error_messages={"required": "Tick at least one translation."},
        )

    def work(self) -> Judging:
        return judging_from(self.testset, self.cleaned_data)
