"""Pictures of the agreement between raters."""

from collections import Counter
from functools import partial
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from campaigns.results.sections import drawings
from campaigns.results.words import number
from mtcore.display.charts import Chart

_LARGEST_MATRIX = 12
_FEWEST_SHARED = 10


def score_coincidences(units: pd.DataFrame, edges: np.ndarray) -> Chart:
    is_short = edges[0] % 1 == 0.5  # Then each bin holds one point of the scale.
    ticks = [f"{a + 0.5:.0f}" if is_short else f"{a:.3g}–{b:.3g}" for a, b in pairwise(edges)]
    return _coincidences(units, edges, ticks)


def label_coincidences(pairs: pd.DataFrame) -> Chart:
    units = pairs.assign(unit=pairs.groupby(["segment", "a", "b"]).ngroup(), score=pairs.label)
    return _coincidences(units, np.arange(-1.5, 2), ["Worse", "Same", "Better"])


def kappa_matrix(cohen: list[dict[str, Any]]) -> list[Chart]:
    """For three or more raters who share enough for their kappa to mean something."""
    pairs = [p for p in cohen if p["n"] >= _FEWEST_SHARED and p["quadratic"] is not None]
    partners = Counter(pair[side] for pair in pairs for side in "ab")
    raters = sorted(name for name, _ in partners.most_common(_LARGEST_MATRIX))
    if len(raters) < 3:
        return []
    kappas = {(p[x], p[y]): p["quadratic"] for p in pairs for x, y in ("ab", "ba")}
    values = [[kappas.get((a, b)) for b in raters] for a in raters]
    texts = [["" if kappa is None else number(kappa) for kappa in row] for row in values]
    note = f"Quadratic kappa, for raters who share at least {_FEWEST_SHARED} outputs."
    note += f" The {len(raters)} with most partners." * (len(partners) > len(raters))
    size = (min(3 + 0.6 * len(raters), 9), 1.3 + 0.35 * len(raters))
    alt = "A matrix of kappa between each two raters. The table below has the figures."
    draw = partial(drawings.matrix, raters, values, texts)
    return [Chart("kappas", "Each two raters", alt, draw, size, note)]


def _coincidences(units: pd.DataFrame, edges: np.ndarray, ticks: list[str]) -> Chart:
    scores = units.score.clip(edges[0], edges[-1])
    following = scores.groupby(units.unit).shift(-1).dropna()
    counts = np.histogram2d(following, scores[following.index], [edges, edges])[0]
    return Chart(
        "coincidences",
        "One rater against another",
        "A grid of one rater’s verdicts against another’s. Agreement lies on the diagonal.",
        partial(drawings.coincidences, counts.astype(int).tolist(), ticks),
        size=(2.2 + 0.36 * len(ticks) + 0.6, 1.5 + 0.26 * len(ticks) + 0.3),
        note="Each rating against the next one of the same item. Agreement lies on the diagonal.",
    )
