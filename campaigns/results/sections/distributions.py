"""How each system's scores are spread: as a histogram, and over the three adequacy bins."""

from functools import partial

import numpy as np
import pandas as pd

from campaigns.results.figures import Results
from campaigns.results.rating_set import RatingSet
from campaigns.results.sections import drawings
from campaigns.results.stats.bins import BINS, Bins, adequacy_bins, bin_counts, bin_edges
from mtcore.display.charts import Chart
from mtcore.display.sections import Section
from mtcore.display.tables import Column, Table

_MOST_BARS = 21


def add_distributions(results: Results, rating_set: RatingSet) -> None:
    ratings, protocol = rating_set.counted, rating_set.protocol
    if protocol.gives_ranks:
        return
    edges = score_edges(ratings.score, rating_set, _MOST_BARS)
    scores = ratings.score.clip(edges[0], edges[-1]).groupby(ratings.system)
    heights = {name: (np.histogram(own, edges)[0] / len(own)).tolist() for name, own in scores}
    rows = [(name, heights[name]) for name in results.figures.order]
    note = "The share of each system’s ratings at each score."
    if ratings.score.max() > edges[-1]:
        note += " The last bar holds all higher ones."
    title, alt = "Score distributions", "A histogram of the scores of each system."
    draw = partial(drawings.distributions, rows, edges.tolist(), protocol.score_name.capitalize())
    size = (8, 0.8 + (0.7 if len(rows) < 5 else 0.4) * len(rows))
    chart = Chart("distributions", title, alt, draw, size, note)
    results.sections.append(Section("distributions", title, parts=[chart]))


def score_edges(scores: pd.Series, rating_set: RatingSet, most: int) -> np.ndarray:
    """A bin for each point of a short scale, and up to `most` equal bins on a long one."""
    low, high = rating_set.settings.scale.low, rating_set.settings.scale.high
    if not rating_set.protocol.is_bounded:
        low = int(np.floor(scores.min()))
        high = max(int(np.ceil(scores.quantile(0.99))), low + 1)
    if high - low < most:
        return np.arange(low, high + 2) - 0.5
    return np.linspace(low, high, most)


def add_bins(results: Results, rating_set: RatingSet) -> None:
    protocol = rating_set.protocol
    worst, best = rating_set.worst_and_best
    if protocol.gives_ranks or not protocol.is_bounded or len(results.figures.systems) < 2:
        return
    pairs = bin_counts(adequacy_bins(rating_set.counted, worst, best), results.figures.order)
    results.figures.bins = bins = Bins(bin_edges(worst, best), pairs)
    first = next((pair for pair in pairs if pair.n), None)
    if first and (table := bins_table(bins, first.a, first.b)):
        title = f"Low, medium and high {'scores' if protocol.higher_is_better else 'quality'}"
        results.sections.append(Section("bins", title, parts=[table]))


def bins_table(bins: Bins, a: str, b: str) -> Table | None:
    """Built from the figures, so a page can ask for any pair. `None` without shared segments."""
    pair = next((p for p in bins.pairs if {p.a, p.b} == {a, b} and p.n), None)
    if pair is None:
        return None
    counts = {pair.a: pair.first, pair.b: pair.second}
    lines = [(a, counts[a]), (b, counts[b]), ("Both", pair.both)]
    medium, high = bins.edges
    rule = f"A mean score is medium from {medium:.3g} and high from {high:.3g}."
    if high < medium:
        rule = f"Quality is medium up to a mean of {medium:.3g}, and high up to {high:.3g}."
    return Table(
        "bins",
        "Share of segments in each bin",
        [Column("System"), *(Column(name.title(), "percent") for name in BINS)],
        [[name, *(size / pair.n for size in sizes)] for name, sizes in lines],
        f"On {pair.n:,} shared segments. {rule} “Both” counts the segments where the two systems "
        "fall in the same bin.",
        rules=[2],
    )
