"""Simulated systems under a metric, on documents of given sizes."""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
import scipy

from mtcore.metrics import metrics
from mtcore.metrics.external import external_metric, mean_statistics
from mtcore.metrics.measuring import Measurement
from mtcore.metrics.pairs import compare_pairs
from mtcore.metrics.verdict import holm, is_significant

MEAN = external_metric("mean", True, False, 100)


def means(**scores):
    return {
        k: Measurement(MEAN, "", mean_statistics(np.array(v, float))) for k, v in scores.items()
    }


def skewed_sizes(random):
    """2 to 60 documents, most of them short."""
    count = round(np.exp(random.uniform(np.log(2), np.log(60))))
    return np.ceil(random.lognormal(2, 1.1, count)).clip(max=300).astype(int)


def as_mean(quality, lengths, random):
    return Measurement(MEAN, "", mean_statistics(quality))


def as_bleu(quality, lengths, random):
    """Each order's matches are drawn from the last one's, and lengths straddle the penalty."""
    length = random.binomial(2 * lengths, 0.5).clip(1)
    ngrams = (length[:, None] - np.arange(4)).clip(0)
    chance = scipy.special.expit((quality - 60) / 25)
    matches = [random.binomial(length, chance)]
    for _ in range(3):
        matches.append(random.binomial((matches[-1] - 1).clip(0), chance))
    statistics = np.column_stack([length, lengths, *matches, ngrams]).astype(float)
    return Measurement(metrics()["bleu"], "", statistics)


class Design(NamedTuple):
    sizes: list[int] | Callable
    # The standard deviation of a system's luck on a document, of 100 points, or one for each.
    luck: float | list[float] = 0
    metric: Callable = as_mean
    gap: float = 0  # By which the first system is better.
    systems: int = 2
    missing: float = 0  # The share of each system's segments that has no score.


def draw(design, random):
    """The systems' measurements, and each segment's document."""
    sizes = design.sizes(random) if callable(design.sizes) else design.sizes
    documents = np.repeat(np.arange(len(sizes)), sizes)

    def by_document(spread):
        return random.normal(0, spread, len(sizes))[documents]

    def by_segment(spread):
        return random.normal(0, spread, len(documents))

    ease = 70 + by_document(6) + by_segment(10)
    lengths = np.exp(3 + by_document(0.3) + by_segment(0.5)).astype(int).clip(1)
    measured = {}
    for number, luck in enumerate(np.broadcast_to(design.luck, design.systems)):
        quality = ease + by_document(luck) + by_segment(12) + design.gap * (number == 0)
        measured[f"s{number}"] = own = design.metric(quality, lengths, random)
        own.statistics[random.random(len(documents)) < design.missing] = np.nan
    return measured, documents


class Rates(NamedTuple):
    """Shares of the runs with any such claim. With a gap, of the first pair alone."""

    confirmed: float
    on_this_test_set: float
    paired_test: float  # The verdict when no documents are known.


def rates(design, runs, seed=0):
    random = np.random.default_rng(seed)
    claims = []
    for _ in range(runs):
        measured, documents = draw(design, random)
        pairs = compare_pairs(measured, documents=documents)
        plain = holm([pair.p for pair in pairs])
        made = [
            (a.confirmed, a.on_this_test_set, is_significant(p))
            for a, p in zip(pairs, plain, strict=True)
        ]
        claims.append(made[0] if design.gap else np.any(made, axis=0))
    return Rates(*np.mean(claims, axis=0))
