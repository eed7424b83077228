from django import forms

from campaigns.planning.settings import GOAL
from campaigns.web.planning.fields import form_field


class ChangeGoalForm(forms.Form):
    """What can be changed about a goal after the launch."""

    budget = form_field(GOAL["budget"])
    stops = form_field(GOAL["stops"])
