import re
from typing import Any

from django import forms

from campaigns.locale import LANGUAGES
from campaigns.models import Campaign
from campaigns.models.campaigns import Selection
from campaigns.planning.controls import MOST_CONTROLS
from campaigns.planning.drafts import COPIED, Draft
from campaigns.planning.selections import read_numbers, write_numbers
from campaigns.planning.shares import MOST_RATERS
from campaigns.protocols.base import Protocol
from campaigns.protocols.settings import Scale, ScreenSettings
from campaigns.web.goals.forms import goal_fields, goal_values, read_goal
from campaigns.web.progress.forms import LARGEST, RatersField
from mtcore.models import TestSet

_AGAINST = {"source": "The source", "reference": "The reference, for monolingual raters"}
_PLAN = ("name", "outputs", "raters", "segments", "seed", "raters_per_item", "cap")
_SHARES = ("double_share", "controls")  # Typed in percent.


class CampaignForm(forms.Form):
    name = forms.CharField(max_length=120, help_text="Raters never see it.")
    outputs = forms.TypedMultipleChoiceField(
        label="Systems", coerce=int, widget=forms.CheckboxSelectMultiple
    )
    baseline = forms.TypedChoiceField(label="Compare", coerce=int, empty_value=None, required=False)
    segments = forms.IntegerField(
        label="Sample size",
        required=False,
        min_value=1,
        max_value=LARGEST,
        help_text="Segments. Leave empty for all.",
    )
    seed = forms.IntegerField(
        min_value=0, max_value=LARGEST, help_text="The same seed draws the same sample."
    )
    only_original = forms.BooleanField(
        label="Only segments first written in the source language",
        required=False,
        help_text="Sources that are themselves translations are easier, and flatter systems.",
    )
    selection = forms.CharField(
        label="Only these segments",
        required=False,
        help_text="Such as 1-50, 73. They are used whatever their original language.",
    )
    by_document = forms.BooleanField(
        label="Whole documents, in order, on one page",
        required=False,
        help_text="Documents are drawn until they hold the sample size.",
    )
    scores_document = forms.BooleanField(
        label="Also score each document as a whole", required=False
    )
    raters = RatersField(required=False)
    crowd_size = forms.IntegerField(
        label="Crowd workers",
        required=False,
        min_value=0,
        max_value=MOST_RATERS,
        help_text="So many can join by one open link.",
    )
    crowd_code = forms.CharField(
        label="Completion code",
        required=False,
        max_length=64,
        help_text="If empty, each worker gets their own.",
    )
    controls = forms.FloatField(
        label="Control items (%)",
        required=False,
        min_value=0,
        max_value=100 * MOST_CONTROLS,
        help_text="Hidden checks on each rater. 20 suits a crowd.",
    )
    language = forms.ChoiceField(
        label="Language of the page",
        required=False,
        choices=[("", "That of the rater's browser"), *LANGUAGES.items()],
    )
    raters_per_item = forms.IntegerField(min_value=1, max_value=1000)
    double_share = forms.FloatField(
        label="Or rate this share twice (%)",
        required=False,
        min_value=0,
        max_value=100,
        help_text="Measures agreement cheaply.",
    )
    cap = forms.IntegerField(
        label="Most items per rater",
        required=False,
        min_value=1,
        max_value=LARGEST,
        help_text="If empty, quick raters do more.",
    )
    against = forms.ChoiceField(label="Raters compare with", widget=forms.RadioSelect)
    scale = forms.CharField(max_length=20, help_text="Such as 0-100 or 1-5.")
    labels = forms.CharField(
        required=False,
        widget=forms.Textarea({"rows": 4}),
        help_text="One a line: a point of the scale, then its label.",
    )
    instructions = forms.CharField(
        required=False, max_length=20_000, widget=forms.Textarea({"rows": 7})
    )
    context = forms.BooleanField(label="Show the neighbouring sentences", required=False)
    highlight = forms.BooleanField(label="Highlight differences at first", required=False)

    def __init__(self, *args: Any, testset: TestSet, protocol: Protocol, **options: Any) -> None:
        super().__init__(*args, **options)
        self.testset, self.protocol = testset, protocol
        self.fields.update(protocol.option_fields() | goal_fields(protocol))
        outputs = list(testset.outputs.select_related("system").defer("texts"))
        self._offer(
            "outputs", [(o.pk, f"{o} (reference)" if o.is_reference else o) for o in outputs]
        )
        pairs = [(output.pk, f"Each system with {output}") for output in outputs]
        self._offer("baseline", [("", "All pairs of systems"), *pairs])
        self._offer("against", [(key, _AGAINST.get(key, key)) for key in protocol.against])
        for name in self._needless():
            self.fields.pop(name, None)

    def _needless(self) -> list[str]:
        protocol, segments = self.protocol, self.testset.segments
        applies = {
            ("against",): len(protocol.against) > 1,
            ("baseline",): protocol.in_pairs,
            ("highlight",): protocol.side_by_side,
            ("scale", "labels"): protocol.has_scale,
            ("controls", "scores_document"): not protocol.edits_text,
            ("only_original",): segments.exclude(origlang="").exists(),
            ("by_document", "scores_document"): segments.exclude(document="").exists(),
        }
        return [name for names, applied in applies.items() if not applied for name in names]

    def option_fields(self) -> list[forms.BoundField]:
        return [self[name] for name in self.protocol.option_fields()]

    def _offer(self, name: str, choices: list[tuple[Any, Any]]) -> None:
        field = self.fields[name]
        assert isinstance(field, forms.ChoiceField)
        field.choices = choices

    def clean_labels(self) -> dict[int, str]:
        labels = {}
        for line in filter(str.strip, self.cleaned_data["labels"].splitlines()):
            if not (found := re.fullmatch(r"\s*(-?\d{1,6})(?!\d)[\s:=.–-]*(\S.*)", line)):
                raise forms.ValidationError(f"“{line}” should read like “5 Flawless”.")
            labels[int(found[1])] = found[2].strip()
        return labels

    def draft(self) -> Draft:
        data = self.cleaned_data
        scale = (
            Scale.parse(data["scale"], data["labels"]) if "scale" in data else self.protocol.scale
        )
        settings = ScreenSettings(
            scale=scale,
            instructions=data["instructions"],
            against=data.get("against", self.protocol.against[0]),
            context=data["context"],
            highlight=data.get("highlight", False),
            baseline=data.get("baseline"),
            options=self.protocol.read_options(data),
        )
        shares: dict[str, Any] = {name: (data.get(name) or 0) / 100 for name in _SHARES}
        return Draft(
            testset=self.testset,
            protocol=self.protocol,
            settings=settings,
            only_original=data.get("only_original", True),
            selection=read_numbers(data["selection"], self.testset.size),
            by_document=data.get("by_document", False),
            scores_document=data.get("scores_document", False),
            goal=read_goal(data),
            crowd_size=data["crowd_size"] or 0,
            **shares | {name: data[name] for name in (*_PLAN, "crowd_code", "language")},
        )


def new_values(testset: TestSet, protocol: Protocol) -> dict[str, Any]:
    return _settings_values(protocol, protocol.default_settings()) | {
        "name": f"{testset.name[:80]}: {protocol.name.lower()}",
        "outputs": list(testset.outputs.filter(is_reference=False).values_list("pk", flat=True)),
        "seed": 1,
        "only_original": True,
        "raters_per_item": 1,
    }


def saved_values(campaign: Campaign) -> dict[str, Any]:
    selection = Selection.objects.filter(campaign=campaign).first()
    return {
        **_settings_values(campaign.protocol, campaign.settings),
        **goal_values(campaign),
        **{name: getattr(campaign, name) for name in COPIED},
        **{name: round(getattr(campaign, name) * 100, 6) or None for name in _SHARES},
        "outputs": list(campaign.entries.values_list("output", flat=True)),
        "raters": "\n".join(campaign.participants.values_list("name", flat=True)),
        "segments": campaign.sample_size,
        "selection": write_numbers(selection.numbers) if selection else "",
        "crowd_size": campaign.crowd_size or None,
    }


def _settings_values(protocol: Protocol, settings: ScreenSettings) -> dict[str, Any]:
    scale = settings.scale
    labels = "\n".join(f"{point} {label}" for point, label in sorted(scale.labels.items()))
    typed = {"scale": f"{scale.low}-{scale.high}", "labels": labels}
    return settings.to_json() | typed | protocol.write_options(settings.options)
