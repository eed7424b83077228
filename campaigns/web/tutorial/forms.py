from typing import Any

from django import forms

from campaigns.models import Campaign
from campaigns.planning.settings import PracticeSettings

_LONGEST = 20_000


def _text_field(label: str, **options: Any) -> forms.CharField:
    widget = forms.Textarea({"rows": 2, "dir": "auto"})
    return forms.CharField(label=label, max_length=_LONGEST, widget=widget, **options)


class PracticeForm(forms.Form):
    def __init__(self, *args: Any, campaign: Campaign, **options: Any) -> None:
        super().__init__(*args, **options)
        if (against := campaign.settings.against) != "nothing":
            self.fields["source"] = _text_field(against.capitalize())
        count = campaign.protocol.most_texts(campaign.settings)
        fewest = 2 if campaign.protocol.side_by_side else 1
        self._text_names = [f"text{index}" for index in range(count)]
        for index, name in enumerate(self._text_names):
            label = f"Translation {'ABCDE'[index]}" if count > 1 else "Translation"
            is_needed = index < fewest and not campaign.protocol.edits_text
            self.fields[name] = _text_field(label, required=is_needed)
        self.fields["explanation"] = _text_field(
            "Explanation", help_text="Raters read it after they have answered."
        )

    def practice(self) -> PracticeSettings:
        data = {name: text.replace("\r\n", "\n") for name, text in self.cleaned_data.items()}
        texts = [data[name] for name in self._text_names if data[name]]
        return PracticeSettings(data.get("source", ""), texts, explanation=data["explanation"])
