"""Pictures of the agreement between raters."""

from collections import Counter
from functools import partial
from itertools import pairwise

import numpy as np
import pandas as pd

from campaigns.results.sections import drawings
from campaigns.results.stats.agreement import Cohen
from campaigns.results.wording import number
from mtcore.display.charts import Chart

_LARGEST_MATRIX = 12
FEWEST_SHARED = 10


def score_coincidences(units: pd.DataFrame, edges: np.ndarray) -> Chart:
    is_short = edges[0] % 1 == 0.5  # Then each bin holds one point of the scale.
    ticks = [f"{a + 0.5:.0f}" if is_short else f"{a:.3g}–{b:.3g}" for a, b in pairwise(edges)]
    return _coincidences(units, edges, ticks)


def label_coincidences(pairs: pd.DataFrame) -> Chart:
    units = pairs.assign(unit=pairs.groupby(["segment", "a", "b"]).ngroup(), score=pairs.label)
    return _coincidences(units, np.arange(-1.5, 2), ["Worse", "Same", "Better"])


def kappa_matrix(cohen: list[Cohen]) -> list[Chart]:
    """For three or more raters who share enough for their kappa to mean something."""
    kappas = {}
    for pair in cohen:
        if pair.n >= FEWEST_SHARED and pair.quadratic is not None:
            kappas[pair.a, pair.b] = kappas[pair.b, pair.a] = pair.quadratic
    partners = Counter(rater for rater, _ in kappas)
    raters = sorted(name for name, _ in partners.most_common(_LARGEST_MATRIX))
    if len(raters) < 3:
        return []
    note = f"Quadratic kappa, for raters who share at least {FEWEST_SHARED} outputs."
    if len(partners) > len(raters):
        note += f" The {len(raters)} with most partners."
    size = (min(3 + 0.6 * len(raters), 9), 1.3 + 0.35 * len(raters))
    alt = "A matrix of kappa for each pair of raters. The table below has the figures."
    draw = partial(drawings.matrix, raters, kappas, {cell: number(k) for cell, k in kappas.items()})
    return [Chart("kappas", "Each pair of raters", alt, draw, size, note)]


def _coincidences(units: pd.DataFrame, edges: np.ndarray, ticks: list[str]) -> Chart:
    scores = units.score.clip(edges[0], edges[-1])
    following = scores.groupby(units.unit).shift(-1).dropna()
    counts = np.histogram2d(following, scores[following.index], [edges, edges])[0]
    return Chart(
        "coincidences",
        "One rater against another",
        "A grid of one rater’s ratings against another’s. Agreement lies on the diagonal.",
        partial(drawings.coincidences, counts.astype(int).tolist(), ticks),
        size=(2.2 + 0.36 * len(ticks) + 0.6, 1.5 + 0.26 * len(ticks) + 0.3),
        note="Each rating against the next one of the same output. Agreement lies on the diagonal.",
    )
