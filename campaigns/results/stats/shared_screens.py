"""Scores that stand alone, as ESA's and MQM's do, but were given with other texts on the screen.

Two things then move a score. A rater can be harsh on one screen or page, and a text looks better
beside worse ones. Both move all of a screen's scores alike, once the gaps between them are taken as
the rater saw them. So only differences within a screen are used, which is the intra-block analysis
of an incomplete block design (Yates 1936).
"""

import numpy as np
import pandas as pd
import scipy

from campaigns.results.stats.least_squares import Observations
from campaigns.results.stats.mixed_model import indicators

SCREEN = ["rater", "segment", "item"]


def shares_screens(ratings: pd.DataFrame) -> bool:
    """Whether some screen showed several texts, and most ratings had another system on theirs."""
    if not ratings.position.max() > 1:
        return False
    real = ratings[ratings.kind == "system"]
    named = real[real["item"] != ""]
    has_columns = (named.groupby(SCREEN).position.nunique() > 1).any()
    return bool(has_columns and 2 * stands_alone(real).sum() <= len(real))


def stands_alone(ratings: pd.DataFrame) -> pd.Series:
    """For each row, whether no other system is known to have been on its screen."""
    return ~ratings.duplicated(SCREEN, keep=False) | (ratings["item"] == "")


def screen_numbers(ratings: pd.DataFrame) -> np.ndarray:
    """From 0. A row that does not name its screen has one of its own."""
    apart = np.where(ratings["item"] == "", np.arange(len(ratings)), -1)
    return ratings.assign(apart=apart).groupby([*SCREEN, "apart"]).ngroup().to_numpy()


def within_screens(observed: Observations, screen: np.ndarray) -> Observations:
    """One score for each output, by least squares with a term for each screen.

    Outputs that screens link, directly or through others, take the place of a segment. So an output
    counts once, however many others it has met. The rater's harshness is in the screen's term.
    """
    keys = observed.segment.astype(np.int64) * (observed.system.max() + 1) + observed.system
    _, first, output = np.unique(keys, return_index=True, return_inverse=True)
    outputs, screens = indicators(output), indicators(screen)
    sizes, ratings = screens.sum(axis=0), outputs.sum(axis=0)
    met = outputs.T @ screens
    products = scipy.sparse.diags_array(ratings) - met @ scipy.sparse.diags_array(1 / sizes) @ met.T
    totals = outputs.T @ observed.score - met @ (screens.T @ observed.score / sizes)
    _, group = scipy.sparse.csgraph.connected_components(met @ met.T, directed=False)
    # Only differences within a group are determined. One output of each is held at 0 for now.
    held = np.zeros(len(group))
    held[np.unique(group, return_index=True)[1]] = 1
    score = scipy.sparse.linalg.spsolve((products + scipy.sparse.diags_array(held)).tocsc(), totals)
    gaps = outputs.T @ observed.score / ratings - score
    score = (score + (np.bincount(group, gaps) / np.bincount(group))[group]).round(9)
    has_documents = observed.document.max() < observed.segment.max()
    document = observed.document[first] if has_documents else group
    return Observations(score, observed.system[first], group, document, np.zeros_like(group))
