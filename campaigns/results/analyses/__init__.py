"""A protocol's own analysis: a file here that defines `ANALYSIS`. Others get the standard one."""

from collections.abc import Callable
from dataclasses import dataclass

from campaigns.results.base import RatingSet, Results
from evalsite.common.registry import defined_in


@dataclass(frozen=True)
class Analysis:
    key: str  # The protocol's.
    run: Callable[[RatingSet], Results]


def analyses() -> dict[str, Analysis]:
    return {analysis.key: analysis for analysis in defined_in(__name__, "ANALYSIS")}
