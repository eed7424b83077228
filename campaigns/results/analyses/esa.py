from campaigns.results.analyses import Analysis
from campaigns.results.analyses.marked_errors import add_errors
from campaigns.results.base import RatingSet, Results
from campaigns.results.standard import standard


def _analyze(study: RatingSet) -> Results:
    results = standard(study)
    add_errors(results, study)
    return results


ANALYSIS = Analysis("esa", _analyze)
