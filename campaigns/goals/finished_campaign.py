"""Makes a campaign that can be replayed out of a ratings table."""

import re
from collections.abc import Collection, Hashable, Iterable, Mapping, Sequence
from dataclasses import dataclass, replace
from statistics import fmean

import numpy as np

from campaigns.planning.prices import MOST_SYSTEMS, number_texts
from campaigns.ratings.table import Rating
from campaigns.results.segment_scores import SegmentScores
from campaigns.results.wording import listed
from evalsite.common.errors import InputError
from evalsite.common.scripts import words
from mtcore.scoring.score_files.reading import Scores
from mtcore.scoring.score_files.summary import summarise

_FEWEST_SEGMENTS = 10

_Cells = dict[int | str, dict[str, list[Rating]]]  # By segment, then system.


@dataclass(frozen=True)
class Finished:
    """A campaign in which every system was rated on every segment."""

    systems: Sequence[str]
    scores: np.ndarray
    texts: np.ndarray  # As in a `Problem`: systems with one number are rated once, together.
    documents: Sequence[Hashable]
    span: float
    segments: Sequence[int | str] = ()  # As the ratings name them.
    words: np.ndarray | None = None  # Of each segment's source, if all are known.
    metrics: np.ndarray | None = None  # (segment, system, metric). Higher is better, or NaN.


def finished_campaign(
    ratings: Iterable[Rating], sign: int, span: float, without: Collection[str] = ()
) -> tuple[Finished, list[str]]:
    """With warnings. A translation's ratings are averaged, and bought or left as one."""
    cells = _cells(ratings)
    systems = _systems(cells, without)
    rows = [
        [cell[name] for name in systems]
        for _, cell in sorted(cells.items(), key=lambda entry: _place(entry[0]))
        if cell.keys() >= set(systems)
    ]
    if len(rows) < _FEWEST_SEGMENTS:
        counts = {name: sum(name in cell for cell in cells.values()) for name in systems}
        rarest = min(counts, key=counts.__getitem__)
        raise InputError(
            f"A replay needs at least {_FEWEST_SEGMENTS} segments on which every system is rated, "
            f"but there are {len(rows)}. The least rated system is {rarest}, with "
            f"{counts[rarest]:,} of {len(cells):,} segments."
        )
    scores = [[fmean(r.score or 0 for r in cell) for cell in row] for row in rows]
    texts = number_texts([[_shown(cell) for cell in row] for row in rows])
    documents = [row[0][0].document for row in rows]
    warnings = []
    if lacking := len(cells) - len(rows):
        warnings.append(f"{lacking:,} of {len(cells):,} segments lack a system, and are left out.")
    segments = [row[0][0].segment for row in rows]
    finished = Finished(systems, sign * np.array(scores), texts, documents, span, segments)
    sources = {r.segment: r.source for row in rows for cell in row for r in cell if r.source}
    return with_sources(finished, sources), warnings


def with_sources(finished: Finished, sources: Mapping[int | str, str]) -> Finished:
    if not sources.keys() >= set(finished.segments):
        return finished
    counts = [max(len(words(sources[segment])), 1) for segment in finished.segments]
    return replace(finished, words=np.array(counts))


def with_metrics(finished: Finished, scored: SegmentScores, warnings: list[str]) -> Finished:
    """A metric's direction is told from its name and its scores, as in an import."""
    rows = scored.rows_of(finished.segments)
    metrics = np.where(rows[:, None, None] < 0, np.nan, scored.of(finished.systems)[rows])
    if not np.isfinite(metrics).any():
        raise InputError("The files of scores have none for the replayed systems and segments.")
    for index, name in enumerate(scored.metrics):
        total = {"all": Scores(overall=float(np.nansum(metrics[:, :, index])))}
        if summarise(name, total, None, None, warnings).lower_is_better:
            metrics[:, :, index] *= -1
    return replace(finished, metrics=metrics)


def _cells(ratings: Iterable[Rating]) -> _Cells:
    cells: _Cells = {}
    criteria = set()
    for rating in ratings:
        if rating.score is not None and rating.kind in ("system", "repeat"):
            cells.setdefault(rating.segment, {}).setdefault(rating.system, []).append(rating)
            criteria.add(rating.criterion)
    if len(criteria) > 1:
        raise InputError(f"A replay takes one criterion, but there are {listed(sorted(criteria))}.")
    return cells


def _place(segment: Hashable) -> list[str | int]:
    """The order of the text: `talk:9` comes before `talk:10`."""
    parts = re.split(r"(\d{1,18})", str(segment))
    return [int(part) if index % 2 else part for index, part in enumerate(parts)]


def _systems(cells: _Cells, without: Collection[str]) -> list[str]:
    rated = sorted({name for cell in cells.values() for name in cell})
    if unknown := [name for name in without if name not in rated]:
        raise InputError(f"No system is named {unknown[0]}. There are {listed(rated[:30])}.")
    systems = [name for name in rated if name not in without]
    if not 2 <= len(systems) <= MOST_SYSTEMS:
        raise InputError(f"A replay compares 2 to {MOST_SYSTEMS} systems, not {len(systems):,}.")
    return systems


def _shown(cell: list[Rating]) -> Hashable:
    """Systems share a rating only where the campaign itself rated their text once."""
    return frozenset(
        (r.rater, r.item, r.position) if r.item and r.position else r.system for r in cell
    )
