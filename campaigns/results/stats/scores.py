"""From ratings to a score for each system and segment, as WMT's direct assessment does it."""

import pandas as pd


def z_scores(ratings: pd.DataFrame) -> pd.Series:
    """Standardise over all of a rater's rows, controls included. NaN for one who never varies."""
    own = ratings.groupby(["rater", "criterion"]).score
    varies = own.transform("max") > own.transform("min")
    return (ratings.score - own.transform("mean")) / own.transform("std").where(varies)


def segment_means(ratings: pd.DataFrame, column: str) -> pd.DataFrame:
    """A row for each `system` and `segment` that has a `value`, and the `unit` it is resampled in.

    Segments become numbers from 0.
    """
    ratings = ratings.assign(segment=pd.factorize(ratings.segment, sort=True)[0])
    means = ratings.groupby(["system", "segment"], as_index=False).agg(
        value=(column, "mean"), unit=("unit", "first")
    )
    # Equal means must tie in a rank test, whatever the order in which they were summed.
    return means.dropna(subset="value").round({"value": 12})
