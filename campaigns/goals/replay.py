"""Runs the planner over a finished campaign, showing it only the ratings that it asks for."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from statistics import fmean

import numpy as np

from campaigns.goals import rivals
from campaigns.goals.allocation import plan
from campaigns.goals.finished_campaign import Finished
from campaigns.goals.replay_design import Design, Layout, lay_out
from campaigns.planning.prices import Problem
from campaigns.results.stats.control_variates import corrections
from campaigns.results.stats.pages import Pages
from campaigns.results.stats.standing import Standing, assess
from mtcore.metrics.differences import document_numbers

_EVEN_SAMPLES = 10  # In each run. They cost next to nothing, and steady the baseline.
_BY_SEGMENT = Design()


@dataclass(frozen=True)
class ReplayedRun:
    seen: np.ndarray  # The scores that the planner asked for, with NaN for the others.
    standing: Standing
    spent: float


@dataclass(frozen=True)
class ReplayOutcome:
    """Means over the runs."""

    planned: float
    uniform: float
    planned_error: float  # Standard errors.
    uniform_error: float
    spent: float  # The share of the whole campaign's cost that the planner used.
    decided: float  # The share of runs that it stopped early, with a verdict.
    on_this_test_set: float  # The share whose answer holds at least for these documents.
    confirmed: float  # The share whose answer holds for new ones.
    wmt26: float | None = None  # Its rule needs documents.
    wmt26_error: float | None = None
    # With metric scores: of the systems' means under even spending, and of their differences.
    squared_error: float | None = None
    squared_error_with_scores: float | None = None
    squared_error_of_differences: float | None = None
    squared_error_of_differences_with_scores: float | None = None


def replay(
    finished: Finished,
    goal: str,
    share: float,
    runs: int,
    seed: int = 1,
    design: Design = _BY_SEGMENT,
) -> ReplayOutcome:
    """The truth is the order of the means of all ratings. `share` of their cost is the budget."""
    layout = lay_out(finished, goal, share, design)
    found: dict[str, list[float]] = {}
    for number in range(runs):
        random = np.random.default_rng([seed, number])
        for name, value in _run(finished, layout, design, random).items():
            found.setdefault(name, []).append(value)
    errors = {
        f"{name}_error": float(np.std(found[name]) / runs**0.5)
        for name in found.keys() & {"planned", "uniform", "wmt26"}
    }
    return ReplayOutcome(**{name: fmean(values) for name, values in found.items()}, **errors)


def spend(
    problem: Problem, scores: np.ndarray, span: float, documents: Sequence[Hashable] = ()
) -> ReplayedRun:
    """Follow the planner round by round, until it has its answer or nothing more to ask.

    `scores` and `documents` have a row for each segment, in the order of the problem's units.
    """
    seen = np.full(scores.shape, np.nan)
    sizes = np.diff(problem.starts)
    unit_of = np.repeat(np.arange(len(sizes)), sizes)
    dealt, end, spent = 0, 0, 0.0
    standing = None
    while not (standing and standing.is_decided(problem.goal)):
        chosen = plan(problem, standing, dealt, spent).chosen
        if not len(chosen):
            break
        totals = spent + problem.costs(dealt, chosen).cumsum()
        count = min(int(np.searchsorted(totals, problem.next_round(spent))) + 1, len(chosen))
        rows = slice(end, problem.starts[dealt + count])
        seen[rows] = np.where(chosen[unit_of[rows] - dealt], scores[rows], np.nan)
        dealt, end, spent = dealt + count, rows.stop, float(totals[count - 1])
        pages = None if problem.sizes is None else Pages(unit_of[:end], int(sizes.max()))
        standing = assess(seen[:end], span, documents[:end], pages)
        if set(documents[end:]) - set(documents[:end]):
            standing = standing.with_documents_to_come()
    return ReplayedRun(seen[:end], standing or assess(seen[:0], span), spent)


def accuracy(goal: str, levels: np.ndarray, truth: np.ndarray) -> float:
    """A tie in `levels` counts as a coin toss, and a tie in `truth` as right either way."""
    # Where a long first page took more than the budget, nothing is rated, and all systems tie.
    levels, truth = np.nan_to_num(levels).round(9), truth.round(9)
    if goal != "ranking":
        return float((truth[levels == levels.max()] == truth.max()).mean())
    first, second = np.triu_indices(len(truth), 1)
    found, true = (np.sign(values[first] - values[second]) for values in (levels, truth))
    return float(np.where(true == 0, 1, (found * true + 1) / 2).mean())


def _run(
    finished: Finished, layout: Layout, design: Design, random: np.random.Generator
) -> dict[str, float]:
    """By the names of `ReplayOutcome`."""
    goal, truth = layout.problem.goal, finished.scores.mean(axis=0)
    texts = np.empty_like(finished.texts)
    texts[layout.rows] = layout.problem.texts.repeat(np.diff(layout.problem.starts), axis=0)
    scores = _as_rated(finished.scores, texts, random)
    dealt = layout.in_goals_order(finished, random)
    documents = [finished.documents[row] for row in dealt.rows]
    run = spend(dealt.problem, scores[dealt.rows], finished.span, documents)
    found = {
        "planned": accuracy(goal, run.standing.levels, truth),
        "spent": run.spent / layout.problem.even_cost(),
        "decided": run.standing.is_decided(goal),
        "on_this_test_set": run.standing.on_this_test_set.answers(goal),
        "confirmed": run.standing.confirmed.answers(goal),
    }
    samples = [layout.shuffled(random) for _ in range(_EVEN_SAMPLES)]
    even = [rivals.evenly(each.problem, scores[each.rows]) for each in samples]
    found["uniform"] = fmean(accuracy(goal, _means(seen), truth) for seen in even)
    first = samples[0]
    if design.stretch:
        seen = rivals.by_rank(first.problem, scores[first.rows], design.per_screen, random)
        found["wmt26"] = accuracy(goal, _means(seen), truth)
    if finished.metrics is not None and np.isfinite(even[0]).any():
        numbers = document_numbers(finished.documents)[first.rows]
        corrected = even[0] - corrections(even[0], finished.metrics[first.rows], numbers).held_out
        for ending, seen in (("", even[0]), ("_with_scores", corrected)):
            misses = _means(seen) - truth
            found[f"squared_error{ending}"] = float((misses**2).mean())
            found[f"squared_error_of_differences{ending}"] = float(2 * misses.var(ddof=1))
    return found


def _means(seen: np.ndarray) -> np.ndarray:
    return np.nansum(seen, axis=0) / np.maximum(np.isfinite(seen).sum(axis=0), 1)


def _as_rated(scores: np.ndarray, texts: np.ndarray, random: np.random.Generator) -> np.ndarray:
    """A text that is paid for once yields one of its recorded ratings, for all its systems."""
    rows = np.arange(len(scores))[:, None]
    shuffled = random.permuted(np.indices(scores.shape)[1], axis=1)
    donors = np.zeros(scores.shape, dtype=int)
    donors[rows, texts[rows, shuffled]] = shuffled
    return scores[rows, donors[rows, texts]]
