"""What the ratings so far say: each system's level, and which comparisons are decided."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from campaigns.results.stats.new_documents import between_documents
from campaigns.results.stats.pages import Pages
from campaigns.results.stats.sequences import ALPHA, Claim, look, on_this_test_set
from campaigns.results.stats.significance import strict_clusters
from mtcore.metrics.differences import document_numbers

_CELLS_AT_ONCE = 500_000


class PartialOrder:
    """Decided comparisons, and those that follow from them: all intervals hold together."""

    def __init__(self, beats: np.ndarray) -> None:
        for middle in range(len(beats)):
            beats = beats | (beats[:, [middle]] & beats[middle])
        self.beats = beats & ~beats.T

    @property
    def contenders(self) -> np.ndarray:
        """Which systems may still be the best."""
        return self.beats.sum(axis=0) == 0

    @property
    def open_pairs(self) -> np.ndarray:
        return ~(self.beats | self.beats.T | np.eye(len(self.beats), dtype=bool))

    def unsettled(self, goal: str) -> np.ndarray:
        return self.open_pairs.sum(axis=0) > 0 if goal == "ranking" else self.contenders

    def answers(self, goal: str) -> bool:
        return not self.open_pairs.any() if goal == "ranking" else int(self.contenders.sum()) == 1


@dataclass(frozen=True)
class Standing:
    """Square arrays compare the row's system with the column's, on the segments they share."""

    levels: np.ndarray  # As if every system had been rated on every segment. NaN if unrated.
    # Of one score, once its segment and its system are accounted for. It is larger where the
    # scores of a page go together, so that a mean's variance is still this over its segments.
    variance: float
    shared: np.ndarray  # The diagonal counts each system's own segments.
    difference: np.ndarray
    test_set: Claim  # The p-values are corrected for the number of pairs.
    new_documents: Claim
    detectable: np.ndarray
    out_of_reach: np.ndarray  # More ratings of these documents would hardly confirm it.
    documents: int  # 0 if every segment stands for itself.

    @property
    def order(self) -> list[int]:
        """Best first."""
        return np.argsort(-self.levels, kind="stable").tolist()

    @cached_property
    def on_this_test_set(self) -> PartialOrder:
        return PartialOrder(self.test_set.low > 0)

    @cached_property
    def confirmed(self) -> PartialOrder:
        return PartialOrder(self.new_documents.low > 0)

    @cached_property
    def final(self) -> PartialOrder:
        """The comparisons to which more ratings of this test set have nothing to add."""
        return PartialOrder(self.confirmed.beats | self.on_this_test_set.beats & self.out_of_reach)

    def is_decided(self, goal: str) -> bool:
        """Whether the goal's answer is confirmed, or holds on this test set and will hardly be."""
        here = self.on_this_test_set
        at_best = PartialOrder(self.confirmed.beats | here.beats & ~self.out_of_reach)
        return self.final.answers(goal) or (here.answers(goal) and not at_best.answers(goal))

    def with_documents_to_come(self) -> "Standing":
        """Nothing is out of reach while some of the test set's documents have not come up."""
        return replace(self, out_of_reach=np.zeros_like(self.out_of_reach))

    def with_ties(self, share: float) -> "Standing":
        """Over all segments, if this share of them has identical outputs and was not rated."""
        if not share or not self.shared.any():
            return self
        rated, middle = 1 - share, np.nanmean(self.levels)
        here, new = self.test_set, self.new_documents
        return replace(
            self,
            levels=middle + (self.levels - middle) * rated,
            difference=self.difference * rated,
            test_set=Claim(here.low * rated, here.high * rated, here.p),
            new_documents=Claim(new.low * rated, new.high * rated, new.p),
            detectable=self.detectable * rated,
        )

    def clusters(self) -> list[int]:
        """For each place in `order`."""
        return strict_clusters(self.confirmed.beats[np.ix_(self.order, self.order)])


def assess(
    scores: np.ndarray, span: float, documents: Sequence[Hashable] = (), pages: Pages | None = None
) -> Standing:
    """`documents` names each row's. A row whose name is blank stands for itself."""
    size = scores.shape[1]
    if not len(scores):
        scores, documents, pages = np.full((1, size), np.nan), (), None
    numbers = _numbers(documents)
    if pages and numbers is not None:
        numbers = numbers[pages.first_rows]
    first, second = np.triu_indices(size, 1)
    alpha, step = ALPHA / len(first), max(_CELLS_AT_ONCE // len(scores), 1)
    chunks = []
    for start in range(0, len(first), step):
        pairs = slice(start, start + step)
        looks = look(scores[:, first[pairs]] - scores[:, second[pairs]], alpha, span, pages)
        here = on_this_test_set(looks)
        new = between_documents(looks, here, numbers, alpha)
        mean = np.where(looks.count[-1] > 0, looks.mean[-1], np.nan)
        chunks.append([mean, new.detectable, new.out_of_reach, *here, *new.claim])
    mean, detectable, out_of_reach, *claims = np.hstack(chunks)

    def square(upper: np.ndarray, lower: np.ndarray) -> np.ndarray:
        values = np.zeros((size, size))
        values[first, second], values[second, first] = upper, lower
        return values

    def claim(low: np.ndarray, high: np.ndarray, p: np.ndarray) -> Claim:
        corrected = np.minimum(p * len(first), 1)
        return Claim(square(low, -high), square(high, -low), square(corrected, corrected))

    rated = (~np.isnan(scores)).astype(float)
    return Standing(
        *levels_and_variance(scores, pages),
        shared=(rated.T @ rated).astype(int),
        difference=square(mean, -mean),
        test_set=claim(*claims[:3]),
        new_documents=claim(*claims[3:]),
        detectable=square(detectable, detectable),
        out_of_reach=square(out_of_reach, out_of_reach) > 0,
        documents=0 if numbers is None else int(numbers.max()) + 1,
    )


def _numbers(documents: Sequence[Hashable]) -> np.ndarray | None:
    """`None` if no two rows share a document."""
    numbers = document_numbers(documents)
    return numbers if len(np.unique(numbers)) < len(documents) else None


def levels_and_variance(scores: np.ndarray, pages: Pages | None = None) -> tuple[np.ndarray, float]:
    """Least squares for score = segment + system.

    A segment's term takes up its difficulty and its rater's harshness, so systems are compared
    only within segments. With nothing missing, the levels are the plain means.
    """
    is_rated = ~np.isnan(scores).all(axis=1)
    scores = scores[is_rated]
    if not len(scores):
        return np.full(scores.shape[1], np.nan), 0.0
    rated = ~np.isnan(scores)
    weights = rated / rated.sum(axis=1, keepdims=True)
    row_means = np.nanmean(scores, axis=1)
    centred = np.where(rated, scores - row_means[:, None], 0)
    totals = centred.sum(axis=0)
    normal = np.diag(rated.sum(axis=0)) - weights.T @ rated
    effects = np.linalg.lstsq(normal, totals, rcond=1e-10)[0]
    residuals = np.where(rated, centred - effects + (weights @ effects)[:, None], 0)
    draws = rated
    if pages:
        pages = Pages.of(pages.numbers[is_rated].tolist(), pages.longest)
        residuals, draws = pages.totals(residuals), pages.totals(rated) > 0
    freedom = max(int(draws.sum()) - len(draws) - len(totals) + 1, 1)
    variance = float((residuals.round(9) ** 2).sum() / freedom * draws.sum() / rated.sum())
    # Rounded, so that systems with the same scores tie exactly.
    levels = (effects + (row_means - weights @ effects).mean()).round(9)
    return np.where(rated.any(axis=0), levels, np.nan), variance
