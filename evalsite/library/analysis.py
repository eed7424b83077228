"""The results of ratings, from files, a DataFrame or a site."""

import os
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd

from campaigns.ratings.readers import read_ratings
from campaigns.ratings.readers.placing import add_documents
from campaigns.results.of_files import analyze_reading
from campaigns.results.score_files import scores_beside
from evalsite.library.shown import Shown
from mtcore.files.input_file import InputFile

File = str | os.PathLike[str]

_SHOWN = ("mean", "z", "domain_mean", "strength", "adjusted", "cluster", "n")


class Analysis(Shown):
    """`figures` is the JSON of the results. The tables have its keys as their columns."""

    def __init__(self, figures: dict[str, Any]) -> None:
        self.figures = figures
        self.conclusion: str = figures["conclusion"]
        self.warnings: list[str] = figures["warnings"]
        self.caveats: list[str] = figures["caveats"]
        self.methods: str = figures["methods"]
        self.systems = _by_name(figures["systems"], "system")
        self.raters = _by_name(figures["raters"], "rater")
        self.pairs = pd.DataFrame(figures["pairs"])

    def _parts(self) -> tuple[str, pd.DataFrame, list[str]]:
        has_scores = "cluster" in self.systems and self.figures.get("ranked_by")
        shown = self.systems.filter(_SHOWN) if has_scores else self.systems
        return self.conclusion, shown, self.caveats


def _by_name(rows: list[dict[str, Any]], what: str) -> pd.DataFrame:
    frame = pd.DataFrame(rows) if rows else pd.DataFrame(columns=["name"])
    return frame.set_index("name").rename_axis(what)


def analyze(
    ratings: pd.DataFrame | File | Iterable[File] | Iterable[Mapping[str, Any]],
    protocol: str,
    *,
    scale: str | tuple[int, int] = "",
    weights: str = "",
    part: str = "",
    columns: Mapping[str, str] | None = None,
    documents: File | None = None,
    only: str = "",
    rank_by: str = "",
    exclude: Iterable[str] = (),
    scores: File | Iterable[File] = (),
) -> Analysis:
    """As `evalsite analyze`, whose options these are. `columns` gives roles by heading."""
    reading = read_ratings(
        _files(ratings),
        protocol,
        scale=scale if isinstance(scale, str) else " to ".join(map(str, scale)),
        weights=weights,
        part=part,
        columns=columns,
        keep_excluded=True,
    )
    if documents:
        add_documents(reading, InputFile.open(os.fspath(documents)))
    excluded = [exclude] if isinstance(exclude, str) else list(exclude)
    paths = [scores] if isinstance(scores, str | os.PathLike) else scores
    listed = os.fspath(documents) if documents else None
    by_metrics = scores_beside(reading, [os.fspath(path) for path in paths], listed)
    return Analysis(analyze_reading(reading, only, rank_by, excluded, by_metrics).to_json())


def _files(ratings: Any) -> list[InputFile]:
    if not isinstance(ratings, pd.DataFrame):
        entries = [ratings] if isinstance(ratings, str | os.PathLike) else list(ratings)
        if entries and not isinstance(entries[0], Mapping):
            return [InputFile.open(os.fspath(path)) for path in entries]
        ratings = pd.DataFrame(entries)
    # A named index holds data, as it does after `groupby` or `pivot`.
    frame = ratings.reset_index() if any(ratings.index.names) else ratings
    frame = frame.convert_dtypes()  # Or a column of ids with a gap would be written as 1.0, 2.0.
    # As JSON Lines, a number is never taken for thousands, nor an apostrophe for Excel's guard.
    lines = frame.to_json(orient="records", lines=True, double_precision=15, date_format="iso")
    return [InputFile("The table", lines.encode())]
