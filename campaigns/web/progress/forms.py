from django import forms

from campaigns.protocols.declaring import LARGEST


class CapForm(forms.Form):
    cap = forms.IntegerField(
        label="Maximum items",
        required=False,
        min_value=0,
        max_value=LARGEST,
        help_text="Leave empty for no limit. What they leave unfinished goes to the others.",
    )
