from typing import Any

from django import forms
from django.db.models import F

from campaigns.collecting.reserving import taken_from
from campaigns.models import Campaign, Participant
from campaigns.protocols.declaring import LARGEST
from campaigns.results.wording import count
from evalsite.common.stale_forms import EditForm


class CapForm(EditForm):
    cap = forms.IntegerField(
        label="Maximum screens",
        required=False,
        min_value=0,
        max_value=LARGEST,
        help_text="Leave empty for no limit. Screens beyond it go to the others at once.",
    )


class MoveForm(forms.Form):
    """It carries the share that its page showed, so that sending it twice moves nothing twice."""

    to = forms.ModelMultipleChoiceField(
        Participant.objects.none(),
        widget=forms.CheckboxSelectMultiple,
        error_messages={
            "required": "Choose the raters who take over.",
            "invalid_choice": "One of those whom you chose can no longer take work. Choose again.",
        },
    )
    screens = forms.IntegerField(
        label="Screens to move",
        required=False,
        min_value=1,
        max_value=LARGEST,
        help_text="Leave empty to move all, if they have dropped out. A document stays whole.",
    )
    share = forms.IntegerField(widget=forms.HiddenInput, required=False)

    def __init__(self, data: Any, rater: Participant) -> None:
        super().__init__(data, initial={"share": rater.share_screens})
        self._rater = rater
        others = rater.campaign.participants.filter(is_crowd=False, revoked=False, excluded=False)
        self.takers = others.exclude(pk=rater.pk).exclude(cap__lte=F("done") + F("screens_left"))
        self.fields["to"].queryset = self.takers  # type: ignore[attr-defined]

    def offer(self, raters: list[Participant]) -> None:
        """Any of the `takers` is accepted, but the page lists only these."""
        labels = [f"{rater} ({count(rater.screens_left, 'screen')} left)" for rater in raters]
        choices = zip((rater.pk for rater in raters), labels, strict=True)
        self.fields["to"].widget.choices = list(choices)

    def clean(self) -> None:
        seen, now = self.cleaned_data.get("share"), self._rater.share_screens
        if seen not in (None, now):
            data: Any = self.data.copy()  # type: ignore[attr-defined]
            data["share"] = now
            self.data = data
            raise forms.ValidationError(
                f"Nothing was moved, because this share changed from {seen:,} to"
                f" {count(now, 'screen')} after you opened the page."
            )


def movable_screens(rater: Participant) -> int:
    if rater.is_crowd or rater.campaign.state not in (Campaign.State.OPEN, Campaign.State.PAUSED):
        return 0
    return taken_from(rater).count() if rater.has_left else rater.screens_left
