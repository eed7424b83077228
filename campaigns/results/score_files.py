"""Reads files of metric scores beside files of ratings, where there is no test set to go by."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from campaigns.ratings.readers.base import Reading
from campaigns.ratings.readers.placing import place_ratings
from campaigns.results.segment_scores import SegmentScores
from evalsite.common.errors import InputError
from mtcore.files.input_file import InputFile
from mtcore.scoring.score_files.base import ScoreChoices, Series
from mtcore.scoring.score_files.reading import ScoreReading
from mtcore.scoring.score_files.table import open_sheet, read_sheet
from mtcore.scoring.score_files.tool_formats import read_tool_format
from mtcore.testsets.canary import without_canary
from mtcore.testsets.documents import read_documents
from mtcore.testsets.formats.base import Column, Place, Texts

_MOSTLY = 0.9


def scores_beside(
    reading: Reading, paths: Sequence[str], documents: str | None, encoding: str = ""
) -> SegmentScores | None:
    """For a command's `--scores` and `--documents`."""
    if not paths:
        return None
    files = [InputFile.open(path, encoding) for path in paths]
    listed = InputFile.open(documents, encoding) if documents else None
    return read_segment_scores(files, reading, listed)


def read_segment_scores(
    files: Sequence[InputFile], reading: Reading, documents: InputFile | None = None
) -> SegmentScores:
    """The segments are those of the list of `documents`, or else those that the files score.

    Warnings are added to the reading's.
    """
    systems = sorted({rating.system for rating in reading.ratings})
    if documents:
        texts, name = without_canary(Texts(read_documents(documents)), ""), documents.name
    else:
        texts, name = _scored_segments(files, reading, systems)
    # On a copy, since a rating that has no metric score still counts in the results.
    placed = replace(reading, warnings=[])
    indices = place_ratings(placed, texts, name)
    places = list(texts.places)
    outputs: dict[str, Column] = {system: [None] * len(places) for system in systems}
    for rating in placed.ratings:
        index = indices[rating.segment]
        places[index] = replace(places[index], document=places[index].document or rating.document)
        if rating.kind == "system":
            outputs[rating.system][index] = rating.target or None
    scored = ScoreReading(replace(texts, outputs=outputs), reading.formats[0][0], ScoreChoices())
    scored.read(files)
    reading.warnings += scored.warnings
    scores: dict[str, dict[str, np.ndarray]] = {}
    for metric, by_system in scored.metrics.items():
        for system, found in by_system.items():
            values = scores.setdefault(metric, {})[system] = np.full(len(places), np.nan)
            values[list(found.segments)] = list(found.segments.values())
    keys = {index: key for key, index in indices.items()}
    segments = [keys.get(index, f"unrated {index}") for index in range(len(places))]
    return SegmentScores(segments, [place.document for place in places], scores)


def _scored_segments(
    files: Sequence[InputFile], reading: Reading, systems: list[str]
) -> tuple[Texts, str]:
    """Those of the file that has the most, and its name."""
    blank = Texts([], None, {}, {s: [] for s in systems}, reading.source_lang, reading.target_lang)
    found = [(_places(_series(file, blank)), file.name) for file in files]
    places, name = max(found, key=lambda each: len(each[0]))
    if len(places) < 2:
        raise InputError(f"{name} has no scores for segments.")
    return replace(blank, places=places), name


def _series(file: InputFile, blank: Texts) -> list[Series]:
    found = read_tool_format(file, 0, [])
    return read_sheet(open_sheet(file, blank, {}), blank, []) if found is None else found


def _places(all_series: list[Series]) -> list[Place]:
    if all(series.keyed_by in ("order", "overall") for series in all_series):
        return [Place()] * max((len(series.rows) for series in all_series), default=0)
    addresses = (row.address for series in all_series for row in series.rows)
    places = list(dict.fromkeys(Place(address.document, address.id) for address in addresses))
    numbered = [place for place in places if place.id.isdecimal() and len(place.id) < 10]
    # Among numbers, a row such as “Total” is no segment. Left out here, it is refused by its name.
    if len({place.id for place in numbered}) == len(numbered) > _MOSTLY * len(places):
        return sorted(numbered, key=lambda place: int(place.id))
    return places
