"""A campaign with a goal is analysed in a way that holds under its plan."""

from campaigns.models import Campaign
from campaigns.planning.budget import goal_of
from campaigns.results.base import RatingSet, Results
from campaigns.results.supplements import Supplement


class GoalEstimates(Supplement):
    order = 10

    def stamp(self, campaign: Campaign) -> object:
        goal = goal_of(campaign)
        return goal and (goal.budget, goal.is_stopped)

    def prepare(self, campaign: Campaign, study: RatingSet) -> RatingSet:
        if not goal_of(campaign):
            return study
        from campaigns.results.estimates.sequential import under_goal

        systems = list(campaign.outputs().order_by("pk").values_list("system__name", flat=True))
        return under_goal(study, systems)

    def extend(self, campaign: Campaign, study: RatingSet, results: Results) -> None:
        if not (goal := goal_of(campaign)):
            return
        ending = ", and rating stopped once the question was decided" * goal.is_stopped
        results.methods.append(f"The budget was {goal.budget:,} screens{ending}.")


SUPPLEMENT = GoalEstimates()
