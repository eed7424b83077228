"""The results of ratings that were read from files, for the command and for Python."""

from collections.abc import Sequence

from campaigns.ratings.readers.base import Reading
from campaigns.results.figures import Results
from campaigns.results.frame import read_frame
from campaigns.results.pipeline import analyze
from campaigns.results.rating_set import Design, RatingSet
from campaigns.results.segment_scores import SegmentScores
from evalsite.common.errors import InputError


def analyze_reading(
    reading: Reading,
    split: str,
    rank_by: str,
    exclude: Sequence[str],
    scores: SegmentScores | None = None,
) -> Results:
    if scores and split:
        raise InputError("Metric scores sharpen the results of all the ratings, not of one group.")
    ratings = read_frame(reading.ratings)
    reading.ratings.clear()  # The frame holds them in far less memory.
    if unknown := sorted(set(exclude) - set(ratings.rater.unique())):
        raise InputError(f"There is no rater “{unknown[0]}” to exclude.")
    design = Design(
        reading.source_lang,
        reading.target_lang,
        excluded=dict.fromkeys([*reading.excluded, *exclude], ""),
        is_standardised=reading.is_standardised,
        segment_scores=(lambda: scores) if scores else None,
    )
    results = analyze(
        RatingSet(ratings, reading.protocol, reading.settings, design), split, rank_by
    )
    results.warnings[:0] = reading.warnings
    return results
