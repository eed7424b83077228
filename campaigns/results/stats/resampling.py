"""Bootstrap intervals that resample documents where there are enough of them, else segments."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
import scipy

DRAWS = 1000
FEWEST_DOCUMENTS = 5
_SEED = 1
_CELLS = 2_000_000  # Weights held at once.


def resampling_units(ratings: pd.DataFrame) -> tuple[np.ndarray, str]:
    """For each row the number of its unit, and what the units are: documents or segments."""
    segments = pd.factorize(ratings.segment, sort=True)[0]
    named = ratings.document.where(ratings.document != "").groupby(segments).transform("first")
    documents, names = pd.factorize(named, sort=True)
    if len(names) < FEWEST_DOCUMENTS:
        return segments, "segments"
    # A segment outside any document stands for itself.
    units = np.where(documents >= 0, documents, len(names) + segments)
    return np.unique(units, return_inverse=True)[1], "documents"


def resampled_totals(
    units: np.ndarray, columns: np.ndarray, width: int, *values: np.ndarray
) -> Iterator[list[np.ndarray]]:
    """Each of `values` summed by column in resamples of the units, in blocks of (draws, width)."""
    present, units = np.unique(units, return_inverse=True)
    size = len(present)
    totals = [scipy.sparse.csr_array((v, (columns, units)), shape=(width, size)) for v in values]
    random = np.random.default_rng(_SEED)
    block = min(max(_CELLS // max(size, width), 1), DRAWS)
    for start in range(0, DRAWS, block):
        draws = min(block, DRAWS - start)
        drawn = random.integers(size, size=(draws, size)) + size * np.arange(draws)[:, None]
        weights = np.bincount(drawn.ravel(), minlength=draws * size).reshape(draws, size)
        yield [(total @ weights.T).T for total in totals]


def widening(units: np.ndarray) -> np.ndarray:
    """How much too narrow a percentile interval from so many units is, by Student's t."""
    freedom = np.where(units > 1, units - 1, np.nan)
    quantile = scipy.special.stdtrit(freedom, 0.975)
    return np.sqrt(units / freedom) * quantile / scipy.special.ndtri(0.975)


def mean_intervals(means: pd.DataFrame) -> pd.DataFrame:
    """By system: the `mean` of `segment_means`' values, `low`, `high` and its `segments`."""
    systems = means.groupby("system").agg(
        mean=("value", "mean"), segments=("value", "size"), units=("unit", "nunique")
    )
    if systems.empty:
        return systems.assign(low=np.nan, high=np.nan)
    columns = systems.index.get_indexer(means.system)
    values = (means.value.to_numpy(), np.ones(len(means)))
    blocks = resampled_totals(means.unit.to_numpy(), columns, len(systems), *values)
    draws = np.vstack([sums / np.where(counts > 0, counts, np.nan) for sums, counts in blocks])
    mean = systems["mean"].to_numpy()
    reach = np.nanquantile(draws, [0.025, 0.975], axis=0) - mean
    low, high = mean + reach * widening(systems.units.to_numpy())
    return systems.assign(low=np.minimum(low, mean), high=np.maximum(high, mean))
