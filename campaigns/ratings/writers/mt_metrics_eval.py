"""The folders that mt-metrics-eval reads, zipped."""

import re
import tempfile
import zipfile
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from statistics import fmean

from campaigns.ratings.writers.base import Export, Writer
from mtcore.files import limits
from mtcore.files.spreadsheet import file_chunks
from mtcore.testsets.formats.base import Texts

Key = int | str
Totals = dict[str, dict[str, dict[Key, tuple[float, int]]]]
"""The sum and the count of scores, by criterion, system and segment."""
Files = Iterator[tuple[str, Iterable[str]]]  # Each with its path and its lines.


def _write(export: Export) -> Iterator[bytes]:
    stream = tempfile.TemporaryFile()  # noqa: SIM115  `file_chunks` closes it.
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for path, lines in _files(export):
            with archive.open(f"{export.name}/{path}", "w") as member:
                for line in lines:
                    member.write(f"{line}\n".encode())
    return file_chunks(stream)


def _files(export: Export) -> Files:
    tags = (export.source_lang, export.target_lang)
    pair = "-".join(tag.replace("-", "_") or "und" for tag in tags)
    totals, texts = _totals(export), export.texts()
    rated = {system for systems in totals.values() for system in systems}
    names = _safe_names([*sorted(rated), *(texts.references if texts else ())], r"[^\w.+-]|^\.")
    segments = range(1, len(texts.places) + 1) if texts else _segments(totals)
    if texts:
        yield from _text_files(texts, pair, {name: names[name] for name in sorted(rated)})
    else:
        yield "segments.txt", map(_one_line, map(str, segments))
    for criterion, name in _safe_names(totals, r"\W").items():
        path = f"human-scores/{pair}.{name if criterion else export.protocol.key}"
        systems = sorted(totals[criterion].items())
        by_segment = (
            f"{names[system]}\t{_mean(found[key]) if key in found else None}"
            for system, found in systems
            for key in segments
        )
        yield f"{path}.seg.score", by_segment
        means = {names[system]: fmean(map(_mean, found.values())) for system, found in systems}
        yield f"{path}.sys.score", (f"{system}\t{mean}" for system, mean in means.items())


def _totals(export: Export) -> Totals:
    sign = export.protocol.sign  # There, higher is always better.
    totals: Totals = defaultdict(lambda: defaultdict(dict))
    for rating in export.counted():
        if rating.kind in ("system", "repeat"):
            found = totals[rating.criterion][rating.system]
            total, count = found.get(rating.segment, (0.0, 0))
            found[rating.segment] = total + sign * (rating.score or 0), count + 1
    return totals


def _mean(total: tuple[float, int]) -> float:
    return total[0] / total[1]


def _segments(totals: Totals) -> Sequence[Key]:
    """Numbers keep their lines, so that the scores fit a test set that the user has."""
    keys = sorted({k for systems in totals.values() for found in systems.values() for k in found})
    if keys and isinstance(keys[-1], int) and keys[0] != 0 and keys[-1] <= limits.MOST_SEGMENTS:
        return range(1, keys[-1] + 1)
    return keys


def _text_files(texts: Texts, pair: str, rated: dict[str, str]) -> Files:
    yield f"sources/{pair}.txt", map(_one_line, texts.source or [])
    words = ((place.domain or "all", place.document or "all") for place in texts.places)
    yield f"documents/{pair}.docs", ("\t".join(re.sub(r"\s", "_", w) for w in row) for row in words)
    for name, safe in _safe_names(texts.references, r"[\W_]", instead="").items():
        yield f"references/{pair}.{safe}.txt", map(_one_line, texts.references[name])
    columns = texts.references | texts.outputs
    for name, safe in rated.items():
        if name in columns:
            yield f"system-outputs/{pair}/{safe}.txt", map(_one_line, columns[name])


def _safe_names(names: Iterable[str], unsafe: str, instead: str = "_") -> dict[str, str]:
    """Names become parts of paths, and fields of lines that are split at spaces."""
    found: dict[str, str] = {}
    for name in dict.fromkeys(names):
        safe = re.sub(unsafe, instead, name) or "ref"
        while safe in found.values():
            safe += str(len(found) + 1)
        found[name] = safe
    return found


def _one_line(text: str | None) -> str:
    return " ".join((text or "").splitlines())


WRITER = Writer(
    "mt-metrics-eval.zip",
    "mt-metrics-eval",
    "Mean scores by segment and by system, with the texts, for judging metrics.",
    "application/zip",
    _write,
    order=60,
    fits=lambda protocol: not protocol.edits_text,
)
