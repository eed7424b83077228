"""Google's MQM TSV: a row for each error, unquoted, with <v> marks in the source or the target."""

import json
import re
from collections import Counter
from collections.abc import Iterator
from itertools import islice

from campaigns.ratings.table import Rating
from campaigns.ratings.writers.base import Export, Writer
from evalsite.common.errors import InputError
from mtcore.files.spreadsheet import guard, in_chunks

_HEADER = "system doc doc_id seg_id rater source target category severity comment"
_BREAKS = re.compile(r"[\t\n\r\v\f\x1c-\x1e\x85\u2028\u2029]")
_MARK = re.compile("<(/?v)>")
# Scripts read this format, so a dash that opens a line of dialogue is left as it is.
_HARMLESS = re.compile(r"\s*[-+][^(|!]*")
_NO_ERROR = {"side": "target", "start": None, "category": "No-error", "severity": "No-error"}


def _write(export: Export) -> Iterator[bytes]:
    first = list(islice(export.counted(), 1000))
    if first and not any(rating.spans for rating in first):
        raise InputError("These ratings have penalties, but no errors to list.")
    return in_chunks(_lines(export))


def _lines(export: Export) -> Iterator[str]:
    yield _HEADER.replace(" ", "\t") + "\n"
    places = _places_in_documents(export)
    for rating in export.counted():
        if rating.kind == "system" and rating.spans:
            for cells in _rows(rating, places.get(rating.segment, rating.segment)):
                yield "\t".join(map(_cell, cells)) + "\n"


def _places_in_documents(export: Export) -> dict[int | str, int]:
    texts = export.texts()
    seen: Counter[str] = Counter()
    places: dict[int | str, int] = {}
    for number, place in enumerate(texts.places if texts else (), 1):
        seen[place.document] += 1
        places[number] = seen[place.document]
    return places


def _rows(rating: Rating, place: int | str) -> Iterator[list[object]]:
    for span in json.loads(rating.spans) or [_NO_ERROR]:
        # Each replacement here and in `_cell` keeps the length, and so the offsets.
        texts = {side: _MARK.sub(r"‹\1›", getattr(rating, side)) for side in ("source", "target")}
        side, start, end = span["side"], span["start"], span.get("end")
        if start is not None and (text := texts[side]):
            texts[side] = f"{text[:start]}<v>{text[start:end]}</v>{text[end:]}"
        where = [rating.system, rating.document, place, rating.segment, rating.rater]
        error = [span.get("category") or "Other", span["severity"].capitalize(), rating.comment]
        yield [*where, texts["source"], texts["target"], *error]


def _cell(value: object) -> str:
    text = _BREAKS.sub(" ", str(value))
    return text if _HARMLESS.fullmatch(text) else str(guard(text))


WRITER = Writer(
    "mqm.tsv",
    "MQM TSV",
    "Google’s format, with a row for each error.",
    "text/tab-separated-values; charset=utf-8",
    _write,
    order=40,
    fits=lambda protocol: protocol.weighs_errors,
)
