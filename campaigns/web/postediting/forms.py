from typing import Any

from django import forms

from campaigns.models import Campaign
from campaigns.ratings.postedits import condition_names


class ReferenceForm(forms.Form):
    name = forms.CharField(label="Name of the reference", max_length=120, initial="Post-edited")

    def __init__(self, *args: Any, campaign: Campaign, **options: Any) -> None:
        super().__init__(*args, **options)
        raters = campaign.participants.filter(excluded=False, done__gt=0)
        self.fields["condition"] = forms.ChoiceField(
            required=False,
            choices=[("", "Any"), *((name, name) for name in condition_names(campaign))],
            help_text="A system’s post-edits stay close to it, so metrics will favour that system.",
        )
        self.fields["translator"] = forms.ChoiceField(
            required=False, choices=[("", "Any"), *raters.values_list("name", "name")]
        )
