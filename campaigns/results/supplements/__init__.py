"""What other parts of the site add to a campaign's results: a file that defines `SUPPLEMENT`.

The web process imports these files to ask for stamps, so they import pandas inside functions.
"""

from functools import cache

from campaigns.models import Campaign
from campaigns.results.base import RatingSet, Results
from evalsite.common.registry import defined_in


class Supplement:
    order = 50

    def stamp(self, campaign: Campaign) -> object:
        """A cheap value whose `repr` changes with whatever this reads, apart from the ratings."""
        return None

    def prepare(self, campaign: Campaign, study: RatingSet) -> RatingSet:
        """Change the study before it is analysed: give it an `estimator`, for example."""
        return study

    def extend(self, campaign: Campaign, study: RatingSet, results: Results) -> None:
        """Add to the results, or change them. Not called while there are no ratings."""


@cache
def supplements() -> list[Supplement]:
    return sorted(defined_in(__name__, "SUPPLEMENT"), key=lambda supplement: supplement.order)
