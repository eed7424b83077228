from campaigns.planning.settings import GOAL
from campaigns.web.planning.fields import form_field
from evalsite.common.stale_forms import EditForm


class ChangeGoalForm(EditForm):
    """What can be changed about a goal after the launch."""

    budget = form_field(GOAL["budget"])
    hours = form_field(GOAL["hours"])
    stops = form_field(GOAL["stops"])
