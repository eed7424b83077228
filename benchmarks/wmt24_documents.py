"""WMT24's documents, each with three systems and the marks and scores that its raters gave them."""

import csv
import json
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import Path
from random import Random
from typing import NamedTuple

_CODES = {"hi": "hin", "ja": "jpn"}
_STEP = 5  # Of Pearmut's slider for several translations.


class Mark(NamedTuple):
    start: int | None
    end: int | None
    severity: str


@dataclass
class Rated:
    text: str
    score: int
    marks: list[Mark]  # In UTF-16 units, as browsers count.
    words: list[list[int]] = field(default_factory=list)  # Where each starts and ends.


@dataclass
class Document:
    name: str
    language: str
    source: list[str]
    rows: list[dict[str, Rated]]  # For each segment, by system.


def rated_documents(folder: Path, language: str, random: Random) -> list[Document]:
    """The segments of each that all systems have a rating for, with three systems at random."""
    pair, texts = f"en-{language}", folder / "txt"
    source = _lines(texts / f"sources/{pair}.txt")
    outputs = {path.stem: _lines(path) for path in sorted(texts.glob(f"system-outputs/{pair}/*"))}
    ratings = _ratings(folder, language, outputs)
    segments = defaultdict(list)
    for number, line in enumerate(_lines(texts / f"documents/{pair}.docs")):
        if all((system, number) in ratings for system in outputs):
            segments[line.split("\t")[1]].append(number)
    documents = []
    for name, numbers in segments.items():
        systems = random.sample(list(outputs), 3)
        rows = [{system: ratings[system, number] for system in systems} for number in numbers]
        documents.append(Document(name, language, [source[number] for number in numbers], rows))
    return documents


def _lines(path: Path) -> list[str]:
    return [line.strip() for line in path.read_text("utf-8").removesuffix("\n").split("\n")]


def _ratings(
    folder: Path, language: str, outputs: dict[str, list[str]]
) -> dict[tuple[str, int], Rated]:
    """The last one of each translation."""
    ratings = {}
    for path in sorted(folder.glob("humeval/esa_*.csv")):
        with path.open(encoding="utf-8", newline="") as file:
            for _, system, line, kind, _, target, score, name, _, spans, *_ in csv.reader(file):
                if (
                    (kind, target) == ("TGT", _CODES[language])
                    and system in outputs
                    and "#" not in name
                ):
                    rounded = _STEP * round(int(score) / _STEP)
                    marks = [_mark(span) for span in json.loads(spans)]
                    ratings[system, int(line)] = Rated(outputs[system][int(line)], rounded, marks)
    return ratings


def _mark(span: dict) -> Mark:
    severity = "major" if span["severity"] == "major" else "minor"
    if span["start_i"] == "missing":
        return Mark(None, None, severity)
    return Mark(span["start_i"], span["end_i"] + 1, severity)
