"""How a replayed campaign is dealt, and what its ratings cost."""

from collections.abc import Hashable
from dataclasses import dataclass, replace

import numpy as np

from campaigns.goals.finished_campaign import Finished
from campaigns.goals.first_guess import guess_from
from campaigns.planning.prices import (
    Problem,
    number_texts,
    spread_over_documents,
    spread_over_lengths,
)
from campaigns.planning.stretches import even_stretches
from evalsite.common.errors import InputError


@dataclass(frozen=True)
class Design:
    stretch: int | None = None  # The most segments on a page. Without it, single ones are dealt.
    per_screen: int = 1
    in_words: bool = False  # The budget counts the words read, and not the screens.


@dataclass(frozen=True)
class Layout:
    """A finished campaign as the units of a problem."""

    problem: Problem
    rows: np.ndarray  # The campaign's segments, unit by unit.

    def in_order(self, order: np.ndarray) -> "Layout":
        old = self.problem
        sizes = np.diff(old.starts)[order]
        problem = replace(old, texts=old.texts[order], prices=old.prices[order])
        if old.sizes is not None:
            problem = replace(problem, sizes=sizes)
        shifts = np.repeat(old.starts[order] - problem.starts[:-1], sizes)
        return Layout(problem, self.rows[np.arange(len(self.rows)) + shifts])

    def in_goals_order(self, finished: Finished, random: np.random.Generator) -> "Layout":
        if self.problem.sizes is None:
            return self.in_order(spread_over_documents(finished.documents, random))
        return self.in_order(spread_over_lengths(self.problem.sizes.tolist(), random))

    def shuffled(self, random: np.random.Generator) -> "Layout":
        return self.in_order(random.permutation(len(self.problem.texts)))


def lay_out(finished: Finished, goal: str, share: float, design: Design) -> Layout:
    """The budget is that share of what it costs to rate everything in this design."""
    units = _units(finished, design.stretch)
    texts = number_texts([list(map(tuple, finished.texts[unit].T.tolist())) for unit in units])
    sizes = np.array([len(unit) for unit in units])
    shown = np.arange(len(finished.systems) + 1)
    screens = -(-shown // design.per_screen)
    prices = np.outer(sizes, screens)
    if design.in_words:
        if finished.words is None:
            raise InputError("A budget in words needs every segment's source. Give --source FILE.")
        # A translation counts as long as its source, so that every script costs the same.
        prices = np.outer([finished.words[unit].sum() for unit in units], screens + shown)
    guess = None if finished.metrics is None else guess_from(_means(finished.metrics))
    whole = Problem(goal, np.inf, texts, prices, sizes if design.stretch else None, guess)
    problem = replace(whole, budget=int(round(share * whole.even_cost(), 6)))
    if problem.budget < 2 * prices[:, -1].mean():
        what = "words" if design.in_words else "ratings"
        raise InputError(
            f"A budget of {problem.budget:,} {what} cannot rate every system on two "
            f"{'pages' if design.stretch else 'segments'}."
        )
    return Layout(problem, np.concatenate(units))


def _units(finished: Finished, stretch: int | None) -> list[list[int]]:
    if not stretch:
        return [[row] for row in range(len(finished.scores))]
    if not any(finished.documents):
        raise InputError("These ratings name no documents. Give them with --documents FILE.")
    documents: dict[Hashable, list[int]] = {}
    for row, name in enumerate(finished.documents):
        documents.setdefault(name or (None, row), []).append(row)
    return [
        rows[first:end]
        for rows in documents.values()
        for first, end in even_stretches(len(rows), stretch)
    ]


def _means(metrics: np.ndarray) -> np.ndarray:
    counts = np.isfinite(metrics).sum(axis=0)
    return np.where(counts, np.nansum(metrics, axis=0) / np.maximum(counts, 1), np.nan)
