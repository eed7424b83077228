"""The power planner's questions. It sits inside the campaign form and saves nothing."""

import re
from collections import Counter
from dataclasses import replace
from typing import Any

from django import forms
from django.http import QueryDict

from campaigns.models import Campaign
from campaigns.models.campaigns import LONGEST_STRETCH
from campaigns.planning.selections import read_numbers
from campaigns.planning.settings import SETTINGS
from campaigns.protocols.base import Protocol
from campaigns.protocols.declaring import declared
from campaigns.protocols.screen_settings import Scale
from campaigns.results.stats.power import MOST_SEGMENTS
from campaigns.web.people.fields import RatersField
from campaigns.web.planning.fields import form_field
from evalsite.common.errors import InputError
from mtcore.models import TestSet

PLAN_SETTINGS = (
    *("scale", "against", "baseline", "selection", "only_original", "by_document", "stretch"),
    *("dealing", "raters_per_item", "double_share", "controls"),
)
_USUAL_PENALTY = 0.5  # The difference to detect where errors are weighed.


def _number(label: str, low: float, help_text: str = "", *, required: bool = False) -> forms.Field:
    return forms.FloatField(
        label=label, min_value=low, max_value=1e6, required=required, help_text=help_text
    )


class PowerForm(forms.Form):
    prefix = "power"
    use_required_attribute = False

    difference = _number("Difference to detect", 0.001, "In points of the scale.")
    chance = forms.TypedChoiceField(
        label="Power",
        choices=[(str(share), f"{share:.0%}") for share in (0.8, 0.9, 0.95)],
        coerce=float,
    )
    rate = _number("Pay per hour", 0, "In any currency.")
    basis = forms.ModelChoiceField(
        Campaign.objects.none(),
        label="Estimate from campaign",
        required=False,
        empty_label="The defaults",
        help_text="A pilot or an earlier campaign with this protocol.",
    )
    spread = _number(
        "Or this standard deviation", 0.001, "Of two systems’ difference on one segment."
    )
    luck = _number("Or this luck", 0, "The standard deviation of a system’s luck on a document.")
    seconds = _number("Or these seconds per rating", 0.1)

    def __init__(self, *args: Any, testset: TestSet, protocol: Protocol, **options: Any) -> None:
        super().__init__(*args, **options)
        basis = self.fields["basis"]
        assert isinstance(basis, forms.ModelChoiceField)
        alike = testset.project.campaigns.filter(protocol_key=protocol.key)
        basis.queryset = alike.exclude(state=Campaign.State.DRAFT).order_by("-pk")
        self.fields["difference"].widget.attrs["placeholder"] = (
            "A twentieth of the scale" if protocol.has_scale else f"{_USUAL_PENALTY:g}"
        )
        # They belong to no form, so they neither submit the campaign nor keep it from being sent.
        for field in self.fields.values():
            field.widget.attrs["form"] = "none"

    def difference_on(self, campaign: Campaign) -> float:
        """Left empty, it follows the campaign's scale."""
        scale, difference = campaign.settings.scale, self.cleaned_data["difference"]
        if not campaign.protocol.has_scale:
            return difference or _USUAL_PENALTY
        if difference and difference > scale.span:
            raise InputError(f"No difference is so large on a scale of {scale}.", "difference")
        return difference or scale.span / 20


class PlanForm(forms.Form):
    """The fields of the campaign's form that the answer depends on."""

    def __init__(self, data: QueryDict, testset: TestSet, protocol: Protocol) -> None:
        super().__init__(data)
        self.testset, self.protocol = testset, protocol
        for name in PLAN_SETTINGS:
            self.fields[name] = form_field(SETTINGS[name])
        if per_screen := declared(protocol.options).get("per_screen"):
            self.fields["per_screen"] = form_field(per_screen)
        self._raters = _count_raters(data, testset)
        self.outputs = [int(pk) for pk in data.getlist("outputs") if re.fullmatch(r"\d{1,18}", pk)]

    def selection(self) -> list[int] | None:
        return read_numbers(self.cleaned_data["selection"], self.testset.size) or None

    def campaign(self) -> Campaign:
        """It is not stored."""
        data, usual = self.cleaned_data, self.protocol.default_settings()
        options = {"per_screen": data["per_screen"]} if "per_screen" in data else {}
        settings = replace(
            usual,
            scale=Scale.parse(data["scale"]) if data["scale"] else usual.scale,
            against=data["against"] or usual.against,
            baseline=data["baseline"],
            options=self.protocol.read_options(options),
        )
        seats = data["raters_per_item"] or 1
        can_double = seats == 1 and self._raters != 1
        return Campaign(
            testset=self.testset,
            protocol_key=self.protocol.key,
            settings_json=settings.to_json(),
            raters_per_item=seats,
            double_share=(data["double_share"] or 0) / 100 if can_double else 0,
            controls=(data["controls"] or 0) / 100,
            **{name: data[name] for name in ("only_original", "by_document", "stretch", "dealing")},
        )


def _count_raters(data: QueryDict, testset: TestSet) -> int | None:
    """`None` where the campaign's form would refuse them."""
    try:
        typed = RatersField(testset.project_id).clean(data.get("raters"))
        crowd = form_field(SETTINGS["crowd_size"]).clean(data.get("crowd_size") or 0)
    except forms.ValidationError:
        return None
    return len(typed) + len(data.getlist("people")) + crowd


class CurveForm(forms.Form):
    """What the power curve's address holds."""

    difference = _number("", 0.001, required=True)
    spread = _number("", 1e-6, required=True)
    luck = _number("", 0, required=True)
    by_document = forms.BooleanField(required=False)
    stretch = forms.IntegerField(min_value=1, max_value=LONGEST_STRETCH)
    sizes = forms.RegexField(r"^([1-9]\d{0,6}x[1-9]\d{0,6}(-|$))*$", required=False)
    chance = forms.FloatField(min_value=0.5, max_value=0.99)
    systems = forms.IntegerField(min_value=2, max_value=10_000)

    def clean_sizes(self) -> tuple[int, ...]:
        found = re.findall(r"(\d+)x(\d+)", self.cleaned_data["sizes"])
        counts = [(int(count), int(size)) for count, size in found]
        if sum(count * size for count, size in counts) > MOST_SEGMENTS:
            raise forms.ValidationError("These are too many segments.")
        return tuple(size for count, size in counts for _ in range(count))


def written_sizes(sizes: tuple[int, ...]) -> str:
    """Short enough for an address: 111x1-3x10 is 111 documents of one segment and three of ten."""
    return "-".join(f"{count}x{size}" for size, count in Counter(sizes).items())
